package main

import (
	"context"
	"fmt"
	"os"

	"github.com/git-culprit/git-culprit/cmd/internal/result"
)

func outputCommand() command {
	type document struct {
		Version int          `json:"version"`
		Probe   result.Probe `json:"probe"`
		Text    string       `json:"text"`
	}
	return command{
		name: "output", usage: "[<rev>]", summary: "print what the check printed on the culprit, or on a commit",
		flags: sessionFlags(), maxArgs: 1, completes: "rev",
		action: inRepository(func(ctx context.Context, c *call) error {
			probe, err := c.engine.Output(ctx, c.session(), c.arg())
			if err != nil {
				return err
			}
			output, err := os.ReadFile(probe.Output)
			if err != nil {
				return fmt.Errorf("read the output: %w", err)
			}
			return c.report(document{result.Version, probe, string(output)}, string(output))
		}),
	}
}
