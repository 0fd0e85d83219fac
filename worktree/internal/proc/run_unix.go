//go:build unix

package proc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
)

func shell() string { return "/bin/sh" }

// Run runs the command under a keeper, and returns once every process that it
// started has ended.
func Run(ctx context.Context, c Command) (Exit, error) {
	self, err := executable()
	if err != nil {
		return Exit{}, fmt.Errorf("find own program: %w", err)
	}
	pair, err := socketPair()
	if err != nil {
		return Exit{}, err
	}
	ours := pair[0]
	theirs := pair[1]
	defer ours.Close()

	// An order that cannot be sent is for a keeper that has ended.
	send := func(o order) { _ = json.NewEncoder(ours).Encode(o) }
	send(order{Timeout: c.Timeout})
	output := &stallWriter{out: c.Output, report: func(stalled bool) { send(order{Stalled: stalled}) }}
	if c.Output == nil {
		output.out = io.Discard
	}

	cmd := &exec.Cmd{
		Path: self, Args: append([]string{keeperName}, c.Args...), Dir: c.Dir, Env: c.Env,
		Stdout: output, Stderr: output, ExtraFiles: []*os.File{theirs, c.Hold},
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
		// Only a process that the keeper could not end still has the output open.
		WaitDelay: 5 * time.Second,
	}
	if c.View != nil {
		cmd.Env, err = askForView(c.View, cmd.SysProcAttr, cmd.Env)
	}
	if err == nil {
		err = cmd.Start()
	}
	theirs.Close()
	if err != nil {
		return Exit{}, fmt.Errorf("start command: %w", err)
	}

	defer context.AfterFunc(ctx, func() { send(order{End: true}) })()

	var r report
	unread := json.NewDecoder(ours).Decode(&r)
	err = cmd.Wait()
	switch {
	case ctx.Err() != nil:
		return Exit{}, context.Cause(ctx)
	case unread != nil || r.Interrupted:
		return Exit{}, ErrInterrupted
	case r.Trouble != "":
		return Exit{}, fmt.Errorf("start command: %s", r.Trouble)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return Exit{}, fmt.Errorf("keep the output: %w", err)
	}
	return trust(r.Exit)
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
