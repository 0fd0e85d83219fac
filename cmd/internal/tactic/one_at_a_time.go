package tactic

import (
	"context"
	"fmt"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

// maxOneAtATime is how many carried tests are tried one at a time.
const maxOneAtATime = 8

// oneAtATime is for several carried tests, of which one hides how another does.
//
// Say that the user has added two tests, one of the bug and one of a wish. The second fails on every
// commit, or does not build, and the runner names neither. So once the commit before the oldest
// failure tells nothing, it gets one test at a time. The first that it passes is carried alone.
func oneAtATime(ctx context.Context, l *lab.Lab, c Case, next Solver) (Finding, error) {
	carried := c.Commits.Edits(state.TestsEdit)
	if len(carried) == 0 || c.Shown == nil || c.isFlaky() {
		return next(ctx, c)
	}
	all := carried[0]
	before, isHidden := hiddenBeforeFailure(l, c.withQuestion(), all)
	change, err := c.Source.Tests(ctx, all.From, all.To, all.Tests, all.Reach)
	if err != nil {
		return Finding{}, fmt.Errorf("look for a new test: %w", err)
	}
	if !isHidden || change == nil || len(change.Titles) < 2 {
		return next(ctx, c)
	}
	for _, title := range change.Titles[:min(len(change.Titles), maxOneAtATime)] {
		one, err := c.Source.Tests(ctx, all.From, all.To, []state.Test{{Name: title}}, all.Reach)
		if err != nil {
			return Finding{}, fmt.Errorf("look for a new test: %w", err)
		}
		if one == nil {
			continue
		}
		alone, err := ifItPasses(l, c.in(c.Commits.With(one.Edit)), before)
		if err != nil {
			return Finding{Case: c.withQuestion()}, err
		}
		if alone == nil {
			continue
		}
		l.Note(fmt.Sprintf("Your other new tests hide that %s passes %s, so that one is carried alone.", text.Short(before), text.Line(title)))
		if found, err := next(ctx, *alone); err != nil || found.IsProven {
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
	for _, r := range runs.With(bisect.Bad) {
		oldest = min(oldest, c.number(r.Commit))
	}
	parents := c.Commits.History().Graph.Parents(oldest)
	if len(parents) == 0 || len(runs.With(bisect.Good)) > 0 {
		return "", false
	}
	commit = c.hash(parents[0])
	return commit, runs.On(commit).Any(saw(ledger.Different, ledger.Untestable))
}

// ifItPasses returns the case about how its carried test fails on the bad end. It returns nil
// unless it does, and an older commit is seen to pass it.
func ifItPasses(l *lab.Lab, c Case, older string) (*Case, error) {
	run, err := l.Try(c.Commits.At(older), c.withQuestion().Question, bisect.Search)
	if err != nil || saw(ledger.Shows, ledger.Different, ledger.Untestable)(run) {
		return nil, err
	}
	today, err := l.Try(c.Commits.At(c.Commits.New()), nil, bisect.Endpoint)
	if err != nil {
		return nil, err
	}
	alone := c.ShownBy(ledger.Runs{today}).limitedTo(c.Tests)
	if alone.Shown == nil || alone.Shown.Facts.Evidence.Unbuilt || !alone.withQuestion().hasPassed(l) {
		return nil, nil
	}
	return &alone, nil
}
