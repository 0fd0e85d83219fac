package tactic

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

// restOfFiles is the control for a test of the user's that passes nowhere. It may have been carried without something that it needs.
//
// Say that the user has added a route to the tests' server, and a test that asks for it. The bug gives "not found",
// and so does any commit that gets the test alone. So the oldest that fails, and some releases, get all the user's changes to tests.
func restOfFiles(ctx context.Context, l *lab.Lab, c Case, next Solver) (Finding, error) {
	found, err := next(ctx, c)
	carried := found.Case.Commits.At(c.Commits.New()).Find(state.TestsEdit)
	isCut := carried.To == state.NotCommitted && carried.Reach == state.TestHunks && len(carried.Without) == 0
	if err != nil || !isCut || c.isFlaky() || c.isSideline || found.Is(bisect.Found) || found.Case.hasPassed(l) {
		return found, err
	}
	rest, err := restOf(ctx, c, carried)
	oldest, hasFailed := c.oldestFailure(l)
	if rest == nil || !hasFailed {
		return found, err
	}
	fuller := c.in(c.Commits.With(*rest))
	for _, commit := range append(releasesToTry(c), oldest.Commit) {
		if len(c.runs(l).On(commit).With(bisect.Bad)) == 0 {
			continue
		}
		run, err := fuller.try(l, commit, bisect.Search)
		if err != nil {
			return Finding{}, err
		}
		if isPass(run) {
			l.Note(text.Short(commit) + " passes with more of " + text.List(rest.Paths) + ", so the search goes on that way.")
			return next(ctx, fuller)
		}
	}
	return found, nil
}

// restOf returns the edit with all changes to files of tests, or nil if some that are carried have them all.
func restOf(ctx context.Context, c Case, carried state.Edit) (*state.Edit, error) {
	cut, errCut := c.Source.Tests(ctx, carried.From, carried.To, carried.Tests, state.TestHunks)
	all, errAll := c.Source.Tests(ctx, carried.From, carried.To, carried.Tests, state.FileHunks)
	if err := cmp.Or(errCut, errAll); err != nil {
		return nil, fmt.Errorf("look for a new test: %w", err)
	}
	if cut == nil || all == nil || slices.Equal(cut.Added, all.Added) && slices.Equal(cut.Removed, all.Removed) {
		return nil, nil
	}
	return &all.Edit, nil
}
