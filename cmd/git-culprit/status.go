package main

import "context"

func statusCommand() command {
	return command{
		name: "status", summary: "show a session and its probes", flags: sessionFlags(),
		action: inRepository(func(ctx context.Context, c *call) error {
			r, err := c.engine.Status(ctx, c.session())
			if err != nil {
				return err
			}
			return c.conclude(r, c.style(c.out).Status(r))
		}),
	}
}
