package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/git-culprit/git-culprit/completions"
)

func completionCommand() command {
	return command{
		name:      "completion",
		usage:     "<shell>",
		summary:   "print the completion script for a shell",
		maxArgs:   1,
		completes: "shell",
		action: func(_ context.Context, c *call) error {
			script, ok := completions.Script(c.arg())
			if !ok {
				return fmt.Errorf(
					"no completion for the shell %q; there is for %s",
					c.arg(),
					strings.Join(completions.Shells(), ", "),
				)
			}
			return c.print(script)
		},
	}
}
