package main

import (
	"context"

	"github.com/git-culprit/git-culprit/cmd/internal/config"
)

func stepCommand() command {
	return command{
		name: "step", summary: "run one probe", flags: sessionFlags(optionFlags(config.Search)...), searches: true,
		action: func(ctx context.Context, c *call) error {
			req, err := c.request(ctx)
			if err != nil {
				return err
			}
			return c.result(c.engine.Step(ctx, req))
		},
	}
}
