package main

import "context"

// shownSuspects is how many the command lists.
const shownSuspects = 20

func suspectsCommand() command {
	return command{
		name: "suspects", summary: "show the commits that are probed first, and why", flags: sessionFlags(),
		action: inRepository(func(ctx context.Context, c *call) error {
			ranking, err := c.engine.Suspects(ctx, c.session(), shownSuspects)
			if err != nil {
				return err
			}
			return c.report(ranking, c.style(c.out).Ranking(ranking))
		}),
	}
}
