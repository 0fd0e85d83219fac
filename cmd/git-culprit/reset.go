package main

import (
	"context"
	"errors"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/engine"
)

func resetCommand() command {
	type document struct {
		Version int      `json:"version"`
		Deleted []string `json:"deleted"`
	}
	return command{
		name: "reset", summary: "delete a session with its worktrees, output and refs",
		flags: sessionFlags(flag{name: "all", usage: "delete every session of this repository"}),
		action: inRepository(func(ctx context.Context, c *call) error {
			deleted, err := reset(ctx, c)
			if err != nil {
				return err
			}
			words := "There is no session to delete.\n"
			if len(deleted) > 0 {
				words = "Deleted session " + strings.Join(deleted, ".\nDeleted session ") + ".\n"
			}
			return c.report(document{engine.Version, deleted}, words)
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
