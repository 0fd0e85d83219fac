package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/bisectlog"
	"github.com/git-culprit/git-culprit/cmd/internal/engine"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

func replay(ctx context.Context, c *call, req engine.Request) error {
	name := c.arg()
	switch name {
	case "":
		return advice.With(errors.New("no log was given"), "write one with: git bisect log > <file>")
	case "-":
		name = "standard input"
	}
	data, err := c.readLog(ctx)
	if err != nil {
		return err
	}
	log, err := bisectlog.Parse(data)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if unread := log.Unread; len(unread) > 0 {
		c.warn(fmt.Sprintf("%s: left out %s that only mentioned a verdict, first line %d", name, text.Count(len(unread), "line"), unread[0]))
	}
	r, err := c.engine.Replay(ctx, req, log)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return c.result(r, nil)
}

// readLog reads the file that the argument names, or standard input for "-".
func (c *call) readLog(ctx context.Context) ([]byte, error) {
	if c.arg() != "-" {
		path, err := c.engine.UserPath(c.arg())
		if err != nil {
			return nil, err
		}
		return text.ReadFile(path, bisectlog.MaxSize)
	}
	// Reading through a pipe of our own lets Ctrl-C end the wait for a paste.
	from, to := io.Pipe()
	defer context.AfterFunc(ctx, func() { to.CloseWithError(context.Cause(ctx)) })()
	go func() {
		_, err := io.Copy(to, io.LimitReader(c.in, bisectlog.MaxSize+1))
		to.CloseWithError(err)
	}()
	data, err := io.ReadAll(from)
	if len(data) > bisectlog.MaxSize {
		return nil, fmt.Errorf("standard input is larger than the limit of %d MiB", bisectlog.MaxSize>>20)
	}
	return data, err
}
