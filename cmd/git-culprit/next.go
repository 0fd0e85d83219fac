package main

import "context"

func nextCommand() command {
	return command{
		name: "next", summary: "show the commit to test by hand again, and put it in place", flags: sessionFlags(),
		action: inRepository(func(ctx context.Context, c *call) error {
			return c.result(c.engine.Next(ctx, c.session()))
		}),
	}
}
