package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/git-culprit/git-culprit/cmd/internal/bisectlog"
	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/cmd/internal/hint"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

func replayCommand() command {
	return command{
		name: "replay", usage: "<file>", summary: "start a session from a log of git culprit or git bisect",
		flags: reportFlags(optionFlags(config.Search)...), maxArgs: 1, completes: "file",
		action: func(ctx context.Context, c *call) error {
			if c.arg() == "" {
				return hint.With(errors.New("no log was given"), "write one with: git bisect log > <file>")
			}
			req, err := c.request(ctx)
			if err != nil {
				return err
			}
			path, err := c.engine.UserPath(c.arg())
			if err != nil {
				return err
			}
			data, err := text.ReadFile(path, bisectlog.MaxSize)
			if err != nil {
				return err
			}
			log, err := bisectlog.Parse(data)
			if err != nil {
				return fmt.Errorf("%s: %w", c.arg(), err)
			}
			r, err := c.engine.Replay(ctx, req, log)
			if err != nil {
				return fmt.Errorf("%s: %w", c.arg(), err)
			}
			return c.result(r, nil)
		},
	}
}
