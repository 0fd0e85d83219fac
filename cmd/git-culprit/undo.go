package main

import "context"

func undoCommand() command {
	return command{
		name: "undo", usage: "[<rev>]", summary: "take the last verdict back, or one given by hand",
		flags: sessionFlags(), maxArgs: 1, completes: "rev",
		action: inRepository(func(ctx context.Context, c *call) error {
			return c.result(c.engine.Undo(ctx, c.session(), c.arg()))
		}),
	}
}
