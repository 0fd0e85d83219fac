package main

import (
	"context"
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/config"
)

func explainCommand() command {
	// These decide which commit is found, and that is over.
	searchOnly := []string{"explain", "find-fix", "first-parent", "path", "term-old", "term-new"}
	flags := slices.DeleteFunc(
		optionFlags(config.Search),
		func(f flag) bool { return slices.Contains(searchOnly, f.name) },
	)
	return command{
		name: "explain", summary: "narrow the culprit to hunks, and try reverting it", flags: sessionFlags(flags...),
		searches: true,
		action: func(ctx context.Context, c *call) error {
			req, err := c.request(ctx)
			if err != nil {
				return err
			}
			return c.result(c.engine.Explain(ctx, req))
		},
	}
}
