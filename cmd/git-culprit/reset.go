package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/engine"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
)

func resetCommand() command {
	type document struct {
		Version int      `json:"version"`
		Deleted []string `json:"deleted"`
	}
	return command{
		name: "reset", usage: "[<commit>]", summary: "delete a session with its worktrees, output and refs",
		maxArgs: 1, completes: "rev",
		flags: sessionFlags(flag{name: "all", usage: "delete every session of this repository"}),
		action: inRepository(func(ctx context.Context, c *call) error {
			// git bisect reset takes the commit to go back to.
			target := c.arg()
			if target != "" && !c.isRevision(ctx, target) {
				return advice.With(
					fmt.Errorf("unknown revision %q", target),
					"to delete a session by its id, give --session",
				)
			}
			deleted, err := reset(ctx, c)
			if err != nil {
				return err
			}
			words := "There is no session to delete.\n"
			if len(deleted) > 0 {
				words = "Deleted session " + strings.Join(deleted, ".\nDeleted session ") + ".\n"
			}
			if target != "" {
				words += "Your checkout was never moved, so nothing needs moving back.\n"
			}
			return c.report(document{result.Version, deleted}, words)
		}),
	}
}

func reset(ctx context.Context, c *call) ([]string, error) {
	if c.value("all") == "true" {
		if c.session() != "" {
			return nil, errors.New("--all and --session cannot be used together")
		}
		return c.engine.ResetAll(ctx)
	}
	id, err := c.engine.Reset(ctx, c.session())
	if errors.Is(err, engine.ErrNoSession) {
		return []string{}, nil // Scripts call git bisect reset just in case.
	}
	return []string{id}, err
}
