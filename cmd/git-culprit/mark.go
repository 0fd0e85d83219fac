package main

import (
	"context"
	"slices"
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
		action: inRepository(func(ctx context.Context, c *call) error {
			return c.result(c.engine.Mark(ctx, c.session(), term, slices.Concat(c.args, c.rest)))
		}),
	}
}
