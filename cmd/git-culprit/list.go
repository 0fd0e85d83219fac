package main

import (
	"context"
	"fmt"
)

func listCommand() command {
	return command{
		name: "list", summary: "list the sessions of this repository", flags: reportFlags(),
		action: inRepository(func(_ context.Context, c *call) error {
			list, err := c.engine.List()
			if err != nil {
				return err
			}
			for _, problem := range list.Unreadable {
				fmt.Fprint(c.err, c.style(c.err).Warning(problem))
			}
			if len(list.Sessions) == 0 && !c.json {
				c.progress.Noted("There are no sessions.")
			}
			return c.report(list, c.style(c.out).List(list))
		}),
	}
}
