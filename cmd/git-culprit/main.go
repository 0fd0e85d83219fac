// Command git-culprit finds the commit that broke a check, and leaves the checkout
// alone. `git culprit help` shows the manual.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// A signalled is the signal that stopped the program.
type signalled syscall.Signal

func (s signalled) Error() string { return "stopped by signal: " + syscall.Signal(s).String() }

func main() {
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
		// Nothing is lost by not waiting: the keepers end the checks.
		for <-signals != syscall.SIGINT {
			continue
		}
		os.Exit(exitSignal + int(first))
	}()
	os.Exit(execute(ctx, os.Args[1:], streams{in: os.Stdin, out: os.Stdout, err: os.Stderr}))
}
