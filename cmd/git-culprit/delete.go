package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/cmd/internal/engine"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

var (
	allFlag       = flag{name: "all", usage: "delete every session of this repository"}
	olderThanFlag = flag{name: "older-than", arg: "duration", usage: "only sessions that finished this long ago, such as 12h or 30d"}
)

func reset(ctx context.Context, c *call) error {
	type document struct {
		Version int      `json:"version"`
		Deleted []string `json:"deleted"`
	}
	// git bisect reset takes the commit to go back to.
	target := c.arg()
	if target != "" && !c.isRevision(ctx, target) {
		return advice.With(fmt.Errorf("unknown revision %q", target), "to delete a session by its id, give --session")
	}
	deleted, err := deleteSessions(ctx, c)
	if err != nil {
		return err
	}
	words := "There is no session to delete.\n"
	if len(deleted) > 0 {
		words = "Deleted session " + strings.Join(deleted, ".\nDeleted session ") + ".\n"
	}
	if target != "" {
		words += "Your checkout was never moved, so nothing needs moving back.\n"
	}
	return c.report(document{result.Version, deleted}, words)
}

func deleteSessions(ctx context.Context, c *call) ([]string, error) {
	switch all := c.value(allFlag.name) == "true"; {
	case all && c.session() != "":
		return nil, errors.New("--all and --session cannot be used together")
	case all:
		return c.engine.ResetAll(ctx)
	}
	id, err := c.engine.Reset(ctx, c.session())
	if errors.Is(err, engine.ErrNoSession) {
		return []string{}, nil // Scripts call git bisect reset just in case.
	}
	return []string{id}, err
}

func collect(ctx context.Context, c *call) (err error) {
	var minAge time.Duration
	if _, given := c.values[olderThanFlag.name]; given {
		if minAge, err = config.ParseDuration(c.value(olderThanFlag.name)); err != nil {
			return fmt.Errorf("--older-than: bad value %q: %w", c.value(olderThanFlag.name), err)
		}
	}
	collected, err := c.engine.GC(ctx, minAge)
	if err != nil {
		return err
	}
	words := "There is nothing to delete.\n"
	if n := len(collected.Sessions); n > 0 {
		words = fmt.Sprintf("Freed %s from %s. The results are kept.\n", text.Size(collected.Bytes), text.Count(n, "session"))
	} else if collected.Leftovers > 0 {
		words = fmt.Sprintf("Deleted %s.\n", text.Count(collected.Leftovers, "leftover"))
	}
	return c.report(collected, words)
}
