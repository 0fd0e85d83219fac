package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
)

func visualizeCommand(name string) command {
	return command{
		name: name, usage: "[gitk|tig] [<git log options>]", summary: "show the commits that are left, with git log or gitk",
		flags: []flag{sessionFlag}, maxArgs: -1, passesOn: true,
		action: inRepository(func(ctx context.Context, c *call) error {
			revisions, err := c.engine.Remaining(ctx, c.session())
			if err != nil {
				return err
			}
			viewer, options := c.viewer()
			// It has the terminal to itself, Ctrl-C included.
			cmd := exec.Command(viewer[0], slices.Concat(viewer[1:], revisions, options)...)
			cmd.Stdin = c.in
			cmd.Stdout = c.out
			cmd.Stderr = c.err
			c.endProgress()
			if err := cmd.Run(); err != nil && !lostItsReader(err) {
				return fmt.Errorf("%s: %w", strings.Join(viewer, " "), err)
			}
			return nil
		}),
	}
}

// viewer chooses the program as git bisect does, and returns the arguments that are for it.
func (c *call) viewer() (program, options []string) {
	hasDesktop := os.Getenv("DISPLAY") != "" && c.style(c.out).Width > 0
	switch {
	case len(c.rest) == 0 && hasDesktop && isProgram("gitk"):
		return []string{"gitk"}, nil
	case len(c.rest) == 0 || strings.HasPrefix(c.rest[0], "-"):
		return []string{"git", "log"}, c.rest
	case c.rest[0] == "tig" || c.rest[0] == "gitk":
		return c.rest[:1], c.rest[1:]
	case c.rest[0] == "log" || c.rest[0] == "shortlog":
		return []string{"git", c.rest[0]}, c.rest[1:]
	}
	return []string{"git", "log"}, c.rest
}

// lostItsReader reports that a pager was closed before the end.
func lostItsReader(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok {
		return false
	}
	status, ok := exit.Sys().(syscall.WaitStatus)
	return ok && status.Signal() == syscall.SIGPIPE
}
