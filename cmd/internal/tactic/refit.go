package tactic

import (
	"context"
	"fmt"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/edits"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

// maxOneAtATime is how many carried tests are tried without the others.
const maxOneAtATime = 8

// A fit is one way to carry the user's tests.
type fit struct {
	change *edits.TestChange
	// what says what an old commit then has.
	what string
}

// refit carries the user's tests in another way, once the commit before the oldest failure neither
// passes nor fails with them. The first way in which that commit does either is taken.
//
// Say that they have added a test of the bug and one of a wish, which fails on every commit, and the
// runner names neither. Then one test is carried at a time. Or say that a new row needs a table's
// form of today. Then the whole file is.
func refit(ctx context.Context, l *lab.Lab, c Case, next Solver) (Finding, error) {
	carried := c.Commits.Edits(state.TestsEdit)
	if len(carried) == 0 || c.Shown == nil || c.Old != nil || c.isFlaky() {
		return next(ctx, c)
	}
	before, isHidden := hiddenBeforeFailure(l, c.withQuestion(), carried[0])
	if !isHidden {
		return next(ctx, c)
	}
	fits, err := otherFits(ctx, c, carried[0])
	if err != nil {
		return Finding{}, fmt.Errorf("look for a new test: %w", err)
	}
	for _, f := range fits {
		refitted, err := ifItTells(l, c.in(c.Commits.With(f.change.Edit)), before)
		if err != nil {
			return Finding{Case: c.withQuestion()}, err
		}
		if refitted == nil {
			continue
		}
		refitted.Titles = f.change.Names()
		l.Note(fmt.Sprintf("%s can be tested with %s, so that is carried instead.", text.Short(before), f.what))
		if found, err := next(ctx, *refitted); err != nil || found.IsProven {
			return found, err
		}
	}
	return next(ctx, c)
}

// hiddenBeforeFailure returns the commit before the oldest that fails with some tests, if that
// neither passes nor fails with them, and no other passes.
func hiddenBeforeFailure(l *lab.Lab, c Case, tests state.Edit) (commit string, isHidden bool) {
	runs := l.All(c.Question).Counting().Where(func(r ledger.Run) bool { return r.Facts.Has(tests) })
	oldest := c.Commits.Options().New
	for _, r := range runs.Where(func(r ledger.Run) bool { return r.Verdict == bisect.Bad || c.isEarlierForm(l, r) }) {
		oldest = min(oldest, c.number(r.Commit))
	}
	parents := c.Commits.History().Graph.Parents(oldest)
	if len(parents) == 0 || len(runs.With(bisect.Good)) > 0 {
		return "", false
	}
	commit = c.hash(parents[0])
	return commit, runs.On(commit).Any(saw(ledger.Different, ledger.Untestable))
}

// otherFits returns each of some carried tests alone, if they are several, and then their whole files.
func otherFits(ctx context.Context, c Case, tests state.Edit) (fits []fit, err error) {
	all, err := c.Source.Tests(ctx, tests.From, tests.To, tests.Tests, tests.Reach)
	if all == nil {
		return nil, err
	}
	for _, title := range all.Titles[:min(len(all.Titles), maxOneAtATime)] {
		one, err := c.Source.Tests(ctx, tests.From, tests.To, []state.Test{{Name: title}}, tests.Reach)
		if err != nil {
			return nil, err
		}
		if one != nil && len(all.Titles) > 1 {
			fits = append(fits, fit{one, "only the test " + text.Line(title)})
		}
	}
	whole, err := c.Source.Tests(ctx, tests.From, tests.To, tests.Tests, state.WholeFiles)
	if whole != nil {
		fits = append(fits, fit{whole, "all of your " + text.List(whole.Paths)})
	}
	return fits, err
}

// ifItTells returns the case about how its carried tests fail on the bad end. It returns nil
// unless they do, and an older commit passes or fails them.
func ifItTells(l *lab.Lab, c Case, older string) (*Case, error) {
	run, err := l.Try(c.Commits.At(older), c.withQuestion().Question, bisect.Search)
	if err != nil || !saw(ledger.Shows, ledger.Clear, ledger.Inferred)(run) {
		return nil, err
	}
	today, err := l.Try(c.Commits.At(c.Commits.New()), nil, bisect.Endpoint)
	if err != nil {
		return nil, err
	}
	refitted := c.ShownBy(ledger.Runs{today}).limitedTo(c.Tests)
	if refitted.Shown == nil || refitted.Shown.Facts.Evidence.Unbuilt {
		return nil, nil
	}
	return &refitted, nil
}
