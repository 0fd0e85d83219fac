package main

import "context"

func pathCommand() command {
	return command{
		name: "path", summary: "print the worktree that holds the next commit to test", flags: sessionFlags(),
		action: inRepository(func(ctx context.Context, c *call) error {
			r, err := c.engine.Path(ctx, c.session())
			if err != nil {
				return err
			}
			return c.report(r, r.Next.Path+"\n")
		}),
	}
}
