package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

// leavesOutRun reports that the words are those of run without its name, as in
// `git culprit -- make test` and `git culprit v1.2.. -- make test`. name is the first word
// that is no flag, and others are the rest.
func (c *call) leavesOutRun(ctx context.Context, name string, others []string) bool {
	if _, known := findCommand(name); known {
		return false
	}
	line, err := split(runCommand(), others, func(string) bool { return false })
	hasCheck := line.hasCheckFlag() || slices.Contains(others, "--") && len(line.rest) > 0
	isRange := strings.Contains(name, "..") && !isPath(name)
	return err == nil && (name == "" && hasCheck || isRange || hasCheck && c.isRevision(ctx, name))
}

// unknownCommand suggests only what is near, and nothing that does harm if it is pasted by
// mistake: a verdict leads to a wrong culprit, and the others delete something.
func unknownCommand(name string, others []string) error {
	err := fmt.Errorf("unknown command %q", name)
	all := advice.TryShell("see them all with", "git culprit -h")
	guess := text.Nearest(name, commandNames())
	isVerdict := slices.ContainsFunc(markCommands(), func(c command) bool { return c.name == guess })
	switch {
	case isPath(name) || isProgram(name):
		search := advice.Command{Verb: "run", Check: append([]string{name}, others...)}
		return advice.Attach(err, advice.Try("to find what broke it", search))
	case isVerdict || slices.Contains([]string{"reset", "gc", "undo"}, guess) || !text.IsNear(name, guess):
		return advice.Attach(err, all)
	}
	return advice.Attach(err, advice.Say("did you mean %q?", guess), all)
}
