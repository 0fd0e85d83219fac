package main

import (
	"context"
	"errors"
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/engine"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
)

func markCommands() []command {
	return []command{
		markCommand("good", "say that commits pass"),
		markCommand("bad", "say that commits fail"),
		markCommand("old", "say that commits are from before the change"),
		markCommand("new", "say that commits are from after the change"),
		markCommand("skip", "say that commits, or ranges, cannot be tested"),
	}
}

func markCommand(term, summary string) command {
	return command{
		name: term, usage: "[<rev>...]", summary: summary, flags: sessionFlags(), maxArgs: -1, completes: "range",
		action: func(ctx context.Context, c *call) error {
			req, configErr, err := c.prepare(ctx)
			if err != nil {
				return err
			}
			revs := slices.Concat(c.args, c.rest)
			r, err := mark(ctx, c, term, revs)
			if !errors.Is(err, engine.ErrNoSession) {
				c.warnOf(configErr)
				return c.result(r, err)
			}
			if configErr != nil {
				return configErr
			}
			return c.result(c.engine.StartWith(ctx, req, term, revs))
		},
	}
}

func mark(ctx context.Context, c *call, term string, revs []string) (*result.Result, error) {
	if len(revs) > 0 {
		return c.engine.Mark(ctx, c.session(), term, revs)
	}
	meant, err := c.engine.Meant(ctx, c.session(), term)
	if err != nil {
		return nil, err
	}
	return c.engine.Mark(ctx, c.session(), term, meant)
}
