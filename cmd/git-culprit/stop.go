package main

import "context"

func stopCommand() command {
	return command{
		name: "stop", summary: "pause a session that another process is running", flags: sessionFlags(),
		action: inRepository(func(ctx context.Context, c *call) error {
			r, err := c.engine.Stop(ctx, c.session())
			if err != nil {
				return err
			}
			return c.report(r, c.style(c.out).Result(r))
		}),
	}
}
