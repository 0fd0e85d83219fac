//go:build unix

package proc

import (
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func shell() string { return "/bin/sh" }

// outputGrace is how long output is read after its keeper has ended. Only a process that
// the keeper could not end still has it open.
const outputGrace = 5 * time.Second

// A Runner runs commands, one at a time. It must be closed.
type Runner struct {
	// Hold, if set, stays open in each command and all that it starts.
	Hold *os.File
	// InView says that the commands will come with a [View].
	InView bool

	spare *keeper
}

// Warm starts the next command's keeper, which then gets ready while the caller does
// other work, in the namespaces for a view too. If that fails, Run tries again and says why.
func (r *Runner) Warm() {
	if r.spare == nil {
		r.spare, _ = startKeeper(r.Hold, r.InView)
	}
}

// Run runs the command under a keeper, and returns once every process that it
// started has ended.
func (r *Runner) Run(ctx context.Context, c Command) (Exit, error) {
	if k := r.spare; k != nil && (c.View != nil) == r.InView {
		r.spare = nil
		return k.run(ctx, c)
	}
	k, err := startKeeper(r.Hold, c.View != nil)
	if err != nil {
		return Exit{}, fmt.Errorf("start command: %w", err)
	}
	return k.run(ctx, c)
}

// Close ends the keeper that Warm started, if no command has used it.
func (r *Runner) Close() {
	if k := r.spare; k != nil {
		r.spare = nil
		k.close()
		// It has run nothing, so there is nothing to end or to hear of.
		_ = k.process.Process.Kill()
		_ = k.process.Wait()
	}
}

// A keeper is the caller's side of a process that waits for its one command.
type keeper struct {
	process *exec.Cmd
	line    *os.File
	orders  *gob.Encoder
	output  *os.File
}

func startKeeper(hold *os.File, inView bool) (*keeper, error) {
	self, err := executable()
	if err != nil {
		return nil, fmt.Errorf("find own program: %w", err)
	}
	line, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer line[1].Close()
	output, input, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, line[0].Close())
	}
	defer input.Close()

	cmd := &exec.Cmd{
		Path: self, Args: []string{keeperName}, Env: os.Environ(),
		Stdout: input, Stderr: input, ExtraFiles: []*os.File{line[1], hold},
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if inView {
		err = unshare(cmd.SysProcAttr)
	}
	if err == nil {
		err = cmd.Start()
	}
	k := &keeper{process: cmd, line: line[0], orders: gob.NewEncoder(line[0]), output: output}
	if err != nil {
		k.close()
		return nil, err
	}
	return k, nil
}

func (k *keeper) close() {
	k.line.Close()
	k.output.Close()
}

// send drops an order that cannot be sent, as that is for a keeper that has ended.
func (k *keeper) send(o order) { _ = k.orders.Encode(o) }

func (k *keeper) run(ctx context.Context, c Command) (Exit, error) {
	defer k.close()
	start := c
	start.Output = nil // That stays on this side.
	k.send(order{Start: start, Unprivileged: !mayMount()})
	defer context.AfterFunc(ctx, func() { k.send(order{End: true}) })()
	copied := make(chan error, 1)
	go func() { copied <- k.copyOutput(c) }()

	var r report
	unread := gob.NewDecoder(k.line).Decode(&r)
	_ = k.process.Wait() // The report tells all, or else its lack does.
	_ = k.output.SetReadDeadline(time.Now().Add(outputGrace))
	err := <-copied
	switch {
	case ctx.Err() != nil:
		return Exit{}, context.Cause(ctx)
	case unread != nil || r.Interrupted:
		return Exit{}, ErrInterrupted
	case r.Trouble != "":
		return Exit{}, fmt.Errorf("start command: %s", r.Trouble)
	case err != nil && !errors.Is(err, os.ErrDeadlineExceeded):
		return Exit{}, fmt.Errorf("keep the output: %w", err)
	}
	return trust(r.Exit)
}

// copyOutput closes the pipe when it is done, so that no command waits on one that
// nobody reads.
func (k *keeper) copyOutput(c Command) error {
	defer k.output.Close()
	stalls := func(stalled bool) { k.send(order{Stalled: stalled}) }
	var out io.Writer = &stallWriter{out: cmp.Or(c.Output, io.Discard), report: stalls}
	if c.Limit.Longest+c.Limit.Idle > 0 {
		out = &tellingWriter{out: out, tell: func() { k.send(order{Printed: true}) }}
	}
	_, err := io.Copy(out, k.output)
	return err
}

func socketPair() ([2]*os.File, error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return [2]*os.File{}, fmt.Errorf("make socket pair: %w", err)
	}
	var files [2]*os.File
	for i, fd := range fds {
		syscall.CloseOnExec(fd)
		files[i] = os.NewFile(uintptr(fd), "keeper")
	}
	return files, nil
}

// Tame prepares a helper command. It inherits hold, which may be nil, and is asked
// to end when its context does. A sheltered one has no terminal, nor its signals.
func Tame(cmd *exec.Cmd, hold *os.File, sheltered bool) {
	if hold != nil {
		cmd.ExtraFiles = []*os.File{hold}
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: sheltered}
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
}

// Detach starts this program again under another name, and leaves it to itself.
func Detach(name string, args ...string) error {
	self, err := executable()
	if err != nil {
		return err
	}
	cmd := &exec.Cmd{Path: self, Args: append([]string{name}, args...), Dir: "/"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	go cmd.Wait() //nolint:errcheck // This only keeps a server from collecting zombies.
	return nil
}

// SignalOf names the signal n for an exit code of 128+n, and is "" for any other.
func SignalOf(code int) string {
	if code <= 128 {
		return ""
	}
	return unix.SignalName(syscall.Signal(code - 128))
}
