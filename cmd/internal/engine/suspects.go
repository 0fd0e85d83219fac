package engine

import (
	"context"

	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/revgraph"
	"github.com/git-culprit/git-culprit/cmd/internal/search"
	"github.com/git-culprit/git-culprit/cmd/internal/suspects"
	"github.com/git-culprit/git-culprit/state"
)

// Suspects shows the first of the commits that a session suspected before it probed them.
func (e *Engine) Suspects(ctx context.Context, id string, limit int) (*result.Ranking, error) {
	s, err := e.load(id)
	if err != nil {
		return nil, err
	}
	s.Probes = nil // Verdicts by hand would move the ends.
	x, err := search.New(ctx, search.Config{Repo: e.repo, Session: s, Cache: &revgraph.Cache{}, Note: func(string) {}})
	if err != nil {
		return nil, err
	}
	ranking := &result.Ranking{
		Version:    result.Version,
		Session:    s.ID,
		Candidates: x.Scope().Count,
		Pending:    suspects.AwaitsGuess(s) && s.Standing.Status == state.Open,
	}
	return ranking, ranking.Fill(ctx, e.repo, x.Ranking(), limit)
}
