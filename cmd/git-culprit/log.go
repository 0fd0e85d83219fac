package main

import (
	"context"

	"github.com/git-culprit/git-culprit/cmd/internal/result"
)

func logCommand() command {
	type document struct {
		Version int    `json:"version"`
		Log     string `json:"log"`
	}
	return command{
		name: "log", summary: "print the verdicts as git bisect log does", flags: sessionFlags(),
		action: inRepository(func(ctx context.Context, c *call) error {
			log, err := c.engine.Log(ctx, c.session())
			if err != nil {
				return err
			}
			return c.report(document{result.Version, log}, log)
		}),
	}
}
