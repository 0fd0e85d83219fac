package tactic

import (
	"context"
	"fmt"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
)

// rebase is for a good end that is the bad end's branch before a rebase. Upstream's commits
// lack the branch's work, so they are searched with that work on top.
func rebase(ctx context.Context, l *lab.Lab, c Case, next Solver) (Finding, error) {
	s := c.Session
	hasGivenEnds := len(s.Old) == 1 && c.Commits.New() == s.New.Commit && len(c.Commits.Options().Old) == 2
	if !c.looksBack() || s.Settings.NoRebase || !hasGivenEnds || c.Commits.Old() == s.Old[0].Commit {
		return next(ctx, c)
	}
	moved, err := c.Source.Rebase(ctx, s.Old[0], c.Commits.New())
	if err != nil {
		return Finding{}, fmt.Errorf("look for a rebase: %w", err)
	}
	if moved == nil || c.number(moved.Base) == bisect.None || c.number(moved.Upstream) == bisect.None {
		return next(ctx, c)
	}
	l.Note("The bad end is the good one, rebased. Trying upstream's commits with the branch's work on top; " +
		"--no-rebase turns this off.")
	for _, way := range moved.Ways {
		upstream := c.in(c.Commits.With(way).Above(moved.Base).Below(moved.Upstream))
		l.Expect(upstream.Commits, upstream.Question)
		run, err := upstream.try(l, moved.Upstream, bisect.Endpoint)
		switch {
		case err != nil:
			return Finding{Case: upstream}, err
		case run.Verdict == bisect.Good:
			return afterRebase(ctx, l, c, moved.After, next)
		case run.Verdict == bisect.Bad:
			found, err := next(ctx, upstream)
			if err != nil || !found.Is(bisect.GoodIsBad) {
				return found, err
			}
			return next(ctx, c)
		}
	}
	return next(ctx, c)
}

// afterRebase is for a branch that works on the new upstream. Then either a commit was added
// to it since, or the rebase changed one.
func afterRebase(ctx context.Context, l *lab.Lab, c Case, rebased string, next Solver) (Finding, error) {
	run, err := c.try(l, rebased, bisect.Search)
	switch {
	case err != nil:
		return Finding{}, err
	case run.Verdict == bisect.Good:
		return next(ctx, c.in(c.Commits.Above(rebased)))
	}
	return next(ctx, c)
}
