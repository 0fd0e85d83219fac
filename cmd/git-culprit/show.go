package main

import (
	"context"

	"github.com/git-culprit/git-culprit/cmd/internal/result"
)

// This file has the commands that only show something of a session.

// shownSuspects is how many the command lists.
const shownSuspects = 20

func status(ctx context.Context, c *call) error {
	r, err := c.engine.Status(ctx, c.session())
	if err != nil {
		return err
	}
	return c.conclude(r, c.style(c.out).Status(r))
}

func list(_ context.Context, c *call) error {
	list, err := c.engine.List()
	if err != nil {
		return err
	}
	c.warn(list.Unreadable...)
	if len(list.Sessions) == 0 && !c.json {
		c.progress.Noted("There are no sessions.")
	}
	return c.report(list, c.style(c.out).List(list))
}

func output(ctx context.Context, c *call) error {
	type document struct {
		Version int          `json:"version"`
		Probe   result.Probe `json:"probe"`
		Text    string       `json:"text"`
	}
	probe, printed, err := c.engine.Output(ctx, c.session(), c.arg())
	if err != nil {
		return err
	}
	return c.report(document{result.Version, probe, string(printed)}, string(printed))
}

func suspects(ctx context.Context, c *call) error {
	ranking, err := c.engine.Suspects(ctx, c.session(), shownSuspects)
	if err != nil {
		return err
	}
	return c.report(ranking, c.style(c.out).Ranking(ranking))
}

func printLog(ctx context.Context, c *call) error {
	type document struct {
		Version int    `json:"version"`
		Log     string `json:"log"`
	}
	log, err := c.engine.Log(ctx, c.session())
	if err != nil {
		return err
	}
	return c.report(document{result.Version, log}, log)
}
