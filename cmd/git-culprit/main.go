// Command git-culprit finds the commit that broke a check, and leaves the checkout
// alone. `git culprit help` shows the manual.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// echoTime is how long after a Ctrl-C another SIGINT is taken for the same one. The terminal
// sends it to git and to us, and git passes its own on.
const echoTime = 500 * time.Millisecond

// A signalled is the signal that stopped the program.
type signalled syscall.Signal

func (s signalled) Error() string { return "stopped by signal: " + syscall.Signal(s).String() }

func main() {
	c := newCall(os.Args[1:], streams{in: os.Stdin, out: os.Stdout, err: os.Stderr})
	ctx, stop := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	// A closed output is then an error from Write, and not the end of the process.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	go func() {
		first, _ := (<-signals).(syscall.Signal)
		stop(signalled(first))
		began := time.Now()
		for <-signals != syscall.SIGINT || time.Since(began) < echoTime {
			continue
		}
		// Nothing is lost by not waiting: the keepers end the checks.
		c.abandon(signalled(first))
		os.Exit(exitSignal + int(first))
	}()
	os.Exit(c.execute(ctx))
}
