package main

import "context"

func undoCommand() command {
	return command{
		name: "undo", summary: "take the last verdict back", flags: sessionFlags(),
		action: inRepository(func(ctx context.Context, c *call) error { return c.result(c.engine.Undo(ctx, c.session())) }),
	}
}
