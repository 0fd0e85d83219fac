package main

import (
	"context"

	"github.com/git-culprit/git-culprit/cmd/internal/config"
)

func startCommand() command {
	return command{
		name: "start", usage: "[<bad> [<good>...]] [-- <pathspec>...]", summary: "open a session, to search by hand or to run later",
		flags: reportFlags(optionFlags(config.Ends, config.Search)...), maxArgs: -1, completes: "range",
		action: func(ctx context.Context, c *call) error {
			for _, arg := range c.args {
				end := "good"
				if c.value("bad") == "" {
					end = "bad"
				}
				if err := c.addEnds(end, arg); err != nil {
					return err
				}
			}
			if len(c.rest) > 0 {
				c.values["path"] = append(c.values["path"], c.rest...)
			}
			req, err := c.request(ctx)
			if err != nil {
				return err
			}
			return c.result(c.engine.Start(ctx, req))
		},
	}
}
