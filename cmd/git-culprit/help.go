package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/hint"
	"github.com/git-culprit/git-culprit/man"
)

func helpCommand() command {
	return command{
		name: "help", usage: "[<topic>]", summary: "show the manual, or its page on a topic or command", maxArgs: 1, completes: "topic",
		action: func(ctx context.Context, c *call) error {
			topic := c.arg()
			if page, ok := man.Text(topic, min(cmp.Or(c.style(c.out).Width, 80), 100)); ok {
				return c.print(page)
			}
			if _, ok := findCommand(topic); ok {
				return c.app().RunContext(ctx, []string{"git-culprit", topic, "--help"})
			}
			return hint.With(fmt.Errorf("no help on %q", topic), "the topics are: "+strings.Join(man.Topics(), ", "))
		},
	}
}
