package main

import (
	"context"
	"fmt"
	"time"

	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

var olderThanFlag = flag{
	name: "older-than", arg: "duration", usage: "only sessions that finished this long ago, such as 12h or 30d",
}

func gcCommand() command {
	return command{
		name: "gc", summary: "delete the copied files and output of finished sessions, and keep their results",
		flags: reportFlags(olderThanFlag), action: inRepository(collect),
	}
}

func collect(ctx context.Context, c *call) error {
	var minAge time.Duration
	if _, given := c.values[olderThanFlag.name]; given {
		var err error
		minAge, err = config.ParseDuration(c.value(olderThanFlag.name))
		if err != nil {
			return fmt.Errorf("--older-than: bad value %q: %w", c.value(olderThanFlag.name), err)
		}
	}
	collected, err := c.engine.GC(ctx, minAge)
	if err != nil {
		return err
	}
	words := "There is nothing to delete.\n"
	if collected.Leftovers > 0 {
		words = fmt.Sprintf("Deleted %s.\n", text.Count(collected.Leftovers, "leftover"))
	}
	if n := len(collected.Sessions); n > 0 {
		freed := text.Size(collected.Bytes)
		words = fmt.Sprintf("Freed %s from %s. The results are kept.\n", freed, text.Count(n, "session"))
	}
	return c.report(collected, words)
}
