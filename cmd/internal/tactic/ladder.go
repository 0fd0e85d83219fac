package tactic

import (
	"context"
	"fmt"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/state"
)

// isUnclear picks the runs that neither show the failure nor were seen to be free of it.
var isUnclear = saw(ledger.Inferred, ledger.NoTurn, ledger.Absent, ledger.Different)

// ladder deals with runs that say nothing for certain about the failure.
//
// Say that commits 10 to 18 fail with "no schema", and 21 and later with "wrong total". A probe
// of 16 says nothing about the total. So the search first finds where "wrong total" first
// shows, taking all else for good. That is 21. Then it asks of 20, until one answer is yes:
//
//  1. Was it seen to pass? Then 21 is the culprit.
//  2. Does it fail with only some of today's lines? Then the search follows those.
//  3. Can the test be run alone, to see? Then the search goes on in that way.
//  4. Does the test fail there under an earlier name? Then the search goes on with both.
//  5. Does it lack the test? Then 21 added it, and [carry] takes over.
//  6. Does some run show the test failing beside all that fail there? Then those do not hide it.
//
// If none is, 20 may hide the failure, and the answer is the stretch from the last pass to 21.
func ladder(ctx context.Context, l *lab.Lab, c Case, next Solver) (Finding, error) {
	if c.Question == nil || c.Question.Others != "" {
		return next(ctx, c)
	}
	if c.isFlaky() && c.runs(l).Any(saw(ledger.Different)) {
		return amongOtherFailures(ctx, l, c, next)
	}
	changedAt, err := lookBetweenForms(ctx, l, c, next)
	if err != nil {
		return Finding{}, err
	}
	found, err := climb(ctx, l, c, next)
	if err == nil && found.Is(bisect.Found) && hasUnclearBranch(l, found) {
		found, err = climb(ctx, l, c.asking(seenOnly), next)
	}
	if changedAt != "" && (!found.Is(bisect.Found) || found.culprit() != changedAt) {
		found.ChangedAt = changedAt
	}
	return found, err
}

func climb(ctx context.Context, l *lab.Lab, c Case, next Solver) (Finding, error) {
	if !c.runs(l).Any(isUnclear) {
		return next(ctx, c)
	}
	first, err := next(ctx, c.asking(othersPass))
	switch {
	case err != nil:
		return Finding{}, err
	case !first.Is(bisect.Found):
		return next(ctx, c)
	}
	shows, other := first.Sides()
	before := c.runsAt(l, other)
	isAbsent := before.Any(saw(ledger.Absent))
	wasSeenToPass := before.Any(saw(ledger.Clear)) && !isAbsent || c.isFlaky() && before.Any(saw(ledger.Inferred))
	if wasSeenToPass && !hidesProof(l, c, shows, other) {
		return next(ctx, c)
	}

	if part, isPart := partOfFailure(l, c, before); isPart {
		return followPart(ctx, l, c, part, first, next)
	}
	if moved := otherNumbers(l, c, shows); len(moved) > 0 {
		return climb(ctx, l, c.asking(func(q *state.Question) { q.Tests = slices.Concat(q.Tests, moved) }), next)
	}
	if !isAbsent {
		alone, err := selectTests(ctx, l, c, shows)
		switch {
		case err != nil:
			return Finding{}, err
		case alone != nil:
			if _, err := l.Try(alone.Commits.Trial(other), c.Question, bisect.Search); err != nil {
				return Finding{Case: *alone}, err
			}
			return climb(ctx, l, *alone, next)
		}
	}

	earlier, err := earlierNames(ctx, l, c, shows, other)
	switch {
	case err != nil:
		return Finding{}, err
	case len(earlier) > 0:
		found, err := climb(ctx, l, c.alsoCalled(earlier), next)
		return found.changedAt(first), err
	case isAbsent:
		found, err := next(ctx, c.asking(func(q *state.Question) { q.AbsentPasses = true }))
		found.AddsTest = !c.settings().FindFix
		found.isNewTest = found.AddsTest
		return found, err
	case before.Where(saw(ledger.Inferred)).Any(func(r ledger.Run) bool { return failsOnlyBeside(l, c, r) }):
		return next(ctx, c)
	}
	return stretch(ctx, l, c, first, next)
}

// failsOnlyBeside reports that one run has the failure along with every test that fails in another. A test
// that has moved does not count, as it runs in another order.
func failsOnlyBeside(l *lab.Lab, c Case, other ledger.Run) bool {
	failed := other.Facts.Evidence.Failed
	return len(failed) > 0 && l.All(c.Question).Where(saw(ledger.Shows)).Any(func(r ledger.Run) bool {
		isMissing := func(test state.Test) bool { return !r.Names(test) }
		return slices.ContainsFunc(c.Question.Tests, r.Names) && !slices.ContainsFunc(failed, isMissing)
	})
}

// hidesProof reports that the runs of a proof would not reach the test, although others have.
func hidesProof(l *lab.Lab, c Case, sides ...bisect.Target) bool {
	return slices.ContainsFunc(sides, func(t bisect.Target) bool {
		return c.runsAt(l, t).OfTrial(c.Commits.Trial(t)).Any(saw(ledger.NoTurn))
	})
}

// selectTests returns the case that runs the question's tests alone. It returns nil if the
// case does so already, if the check cannot, or if they then no longer fail, at shows or elsewhere.
func selectTests(ctx context.Context, l *lab.Lab, c Case, shows bisect.Target) (*Case, error) {
	if len(c.Question.Tests) == 0 || c.isFlaky() {
		return nil, nil
	}
	only, err := c.Source.Select(ctx, c.Question.Tests)
	if err != nil {
		return nil, fmt.Errorf("run the test alone: %w", err)
	}
	if only == nil || only.Is(c.Commits.Selection()) {
		return nil, nil
	}
	alone := c.in(c.Commits.Selecting(only))
	if disagrees(l, alone.about(c.Question.Tests...)) {
		return nil, nil
	}
	l.Expect(alone.Commits, alone.Question)
	// The test may fail in other words there than today, so that is the form to expect.
	shown, _ := c.runsAt(l, shows).Where(saw(ledger.Shows)).Last()
	_, failsAlone, err := tryAlone(l, alone.about(shown.Failing(c.Question.Tests)...), shows)
	if !failsAlone {
		return nil, err
	}
	return &alone, nil
}

// maxOtherFailures is how many runs may fail in another way before no pass is looked for any more.
const maxOtherFailures = 12

// stretch is for a failure whose first sighting follows a commit that may hide it. Only a
// pass that was seen is good here, so the strategy ends with the commits in between.
func stretch(ctx context.Context, l *lab.Lab, c Case, first Finding, next Solver) (Finding, error) {
	if len(c.Question.Tests) == 0 && !c.Question.ByOutput && len(c.runs(l).Where(saw(ledger.Shows))) == 1 {
		// The words that were never seen again may be new in every run.
		again, err := l.Repeat(c.Shown.Facts.Trial, c.Question, 2)
		if err != nil {
			return Finding{}, err
		}
		if again.Any(saw(ledger.Different)) {
			l.Note("The check fails in other words from run to run, so any failure counts.")
			return next(ctx, c.asking(othersFail))
		}
	}
	end := c.Commits.PassingEnd()
	if end == "" && !c.hasPassed(l) && len(c.runs(l).Where(saw(ledger.Different))) >= maxOtherFailures {
		oldest, _ := c.asking(othersFail).oldestFailure(l)
		found, err := giveUp(l, c, oldest.Commit)
		if err == nil {
			found.Case = c.asking(othersFail)
		}
		return found.changedAt(first), err
	}
	found, err := next(ctx, c.asking(seenOnly))
	if err == nil && found.Is(bisect.Ambiguous) && !c.hasPassed(l) && c.runs(l).Of(end, "").Any(saw(ledger.Different)) {
		found = ruled(l, c.asking(othersFail), bisect.GoodIsBad, end)
	}
	return found.changedAt(first), err
}

// changedAt notes where the failure takes today's form, if the finding is not that very place.
func (f Finding) changedAt(first Finding) Finding {
	isSame := f.Is(bisect.Found) && f.Plan.Conclusion.Culprit == first.Plan.Conclusion.Culprit
	if f.Plan.Conclusion != nil && !isSame {
		f.ChangedAt = first.culprit()
	}
	return f
}
