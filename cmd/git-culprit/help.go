package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/man"
)

func helpCommand() command {
	return command{
		name:      "help",
		usage:     "[<topic>]",
		summary:   "show the manual, or its page on a topic or command",
		maxArgs:   1,
		completes: "topic",
		action: func(_ context.Context, c *call) error {
			topic := c.arg()
			if page, ok := man.Text(topic, min(cmp.Or(c.style(c.out).Width, 80), 100)); ok {
				return c.print(page)
			}
			if cmd, ok := findCommand(topic); ok {
				return c.print(usage(cmd))
			}
			return advice.With(fmt.Errorf("no help on %q", topic), "the topics are: "+strings.Join(man.Topics(), ", "))
		},
	}
}
