package engine

import (
	"context"

	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/revgraph"
)

// Log returns the session's verdicts in the format of `git bisect log`.
func (e *Engine) Log(ctx context.Context, id string) (string, error) {
	s, err := e.load(id)
	if err != nil {
		return "", err
	}
	log, err := result.LogOf(ctx, e.repo, s)
	if err != nil {
		return "", revgraph.ExplainGone(ctx, e.repo, s, err)
	}
	return log.String(), nil
}

// Remaining returns the arguments with which git log lists the commits that are left.
func (e *Engine) Remaining(ctx context.Context, id string) ([]string, error) {
	s, err := e.load(id)
	if err != nil {
		return nil, err
	}
	return result.Remaining(ctx, e.repo, s)
}
