package tactic

import (
	"context"
	"fmt"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/edits"
	"github.com/git-culprit/git-culprit/cmd/internal/failure"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

// work tries the user's uncommitted changes, if the bad end alone does not show what they saw and no
// reference tells: it passes, or may fail only because the check names a test that is not committed yet.
func work(ctx context.Context, l *lab.Lab, c Case, next Solver) (Finding, error) {
	changes, err := workToTry(ctx, c)
	if err != nil {
		return Finding{}, fmt.Errorf("read the uncommitted changes: %w", err)
	}
	if changes == nil {
		return next(ctx, c)
	}
	if c.Shown == nil {
		l.Note("The check does not fail on HEAD. Trying your uncommitted changes too; --no-uncommitted turns this off.")
	} else {
		l.Note("HEAD may only lack the test. Trying your uncommitted changes too; --no-uncommitted turns this off.")
	}
	head := c.Commits.New()
	run, err := l.Try(c.Commits.With(*changes).At(head), nil, bisect.Endpoint)
	if err != nil {
		return Finding{}, err
	}
	return withWork(ctx, l, c, *changes, c.ShownBy(ledger.Runs{run}.With(bisect.Bad)), next)
}

// withWork follows the failure that the changes have shown, which seen is about. If they have not,
// or only in the way that HEAD has shown c, it goes on without them.
func withWork(ctx context.Context, l *lab.Lab, c Case, changes state.Edit, seen Case, next Solver) (Finding, error) {
	if seen.Shown == nil || c.Shown != nil && len(seen.Tests) == 0 {
		return next(ctx, c)
	}
	tests, err := seen.testChange(ctx, c.Commits.New(), state.NotCommitted, state.TestHunks)
	if err != nil {
		return Finding{}, fmt.Errorf("look for a new test: %w", err)
	}
	if tests == nil && c.Shown != nil {
		return next(ctx, c)
	}

	found, err := causeOrReveal(ctx, l, seen, changes, next)
	if err == nil && found.Uncommitted != nil && c.isFlaky() {
		return next(ctx, c) // One failure of a flaky check proves nothing against the changes.
	}
	if found.Failure == nil {
		found.Failure = &state.Failure{Run: seen.Shown.Facts.Output, Tests: NamesOf(seen.Tests), Lines: seen.newLines(), BeginsAt: found.ChangedAt}
	}
	return found, err
}

// workToTry returns nil unless there are changes that may make the difference.
func workToTry(ctx context.Context, c Case) (*state.Edit, error) {
	t, head := c.settings(), c.Session.New.Commit
	namesTests := c.Shown != nil && len(c.Shown.Facts.Evidence.Failed) > 0
	if t.NoUncommitted || t.FindFix || t.OutputChanges || c.Commits.New() != head || namesTests {
		return nil, nil
	}
	changes, err := c.Source.Work(ctx)
	if changes == nil || c.Shown == nil {
		return changes, err
	}
	tests, err := c.Source.Tests(ctx, head, state.NotCommitted, nil, state.TestHunks)
	if tests == nil {
		return nil, err
	}
	return changes, nil
}

// causeOrReveal finds out whether the changes cause the failure, or only reveal it. The fewest of
// their hunks that make it appear on HEAD are tried on older commits. Those of product code count
// only if HEAD lacks the test, or they bring the failure's very words. A bug in the changes may well pass
// where its code was not in use.
func causeOrReveal(ctx context.Context, l *lab.Lab, c Case, changes state.Edit, next Solver) (Finding, error) {
	asked, head := c.withQuestion(), c.Commits.New()
	onHead := asked.runsAt(l, bisect.Target{Commit: c.number(head)})
	headPassed := len(RunsOfEnd(l, c).With(bisect.Good)) > 0 || onHead.Any(saw(ledger.Clear, ledger.Inferred))
	blamed := blameWork(l, asked, state.Uncommitted{NoBaseline: !headPassed})
	lacksTest := onHead.Any(saw(ledger.Absent))
	for _, reach := range []state.Reach{state.TestHunks, state.DataHunks, state.AllHunks} {
		if !asked.looksBack() || c.settings().NoCarryTests {
			break
		}
		tests, err := asked.testChange(ctx, head, state.NotCommitted, reach)
		// A new test or sample that does not compile may show just that: an interface has changed.
		if tests != nil && reach != state.TestHunks && !mayCarry(asked) && !tests.IsInput {
			break
		}
		if tests != nil && reach == state.AllHunks && !lacksTest && !tests.Prints(c.tellingLines(l)) {
			break
		}
		if tests != nil && reach == state.TestHunks && isCutBadly(l, asked, tests.Edit) {
			tests, err = asked.testChange(ctx, head, state.NotCommitted, state.FileHunks)
		}
		if err != nil {
			return Finding{}, fmt.Errorf("look for a new test: %w", err)
		}
		if tests == nil {
			continue
		}
		l.Note("Trying your changes to " + text.List(tests.Paths) +
			" without the rest, and on older commits; --no-carry-tests turns this off.")
		carried := c.Commits.With(tests.Edit)
		if tests.IsAllOfWork {
			carried = c.Commits.WithTwin(tests.Edit, changes)
		}
		l.Expect(carried, asked.Question)
		alone := *c.Shown // The search itself tries HEAD, perhaps with fewer tests.
		if !tests.IsInAllFiles {
			alone, err = l.Try(carried.At(head), asked.Question, bisect.Endpoint)
		}
		switch {
		case err != nil:
			return Finding{Case: asked}, err
		case alone.Sighting == ledger.Absent:
			continue
		case alone.Verdict == bisect.Skip:
			return blamed, nil
		case alone.Verdict == bisect.Good:
			lacksTest = false
			if reach == state.TestHunks {
				blamed = blameOthers(l, asked, tests)
			}
			continue
		}

		c.Titles = tests.Titles
		found, err := next(ctx, c.in(carried))
		switch {
		case err != nil:
			return found, err
		case found.Is(bisect.BadIsGood):
			return blameOthers(l, asked, tests), nil
		case reach != state.TestHunks && !lacksTest:
			return unlessOnlySetting(ctx, found, tests, blamed)
		case found.isNewTest || found.TestAddedBy != "": // That commit only brought a test that the hunks break.
		case found.IsProven || found.Case.hasPassed(l):
			return found, nil
		}
		if earlier, err := inEarlierLife(ctx, l, asked, found.Case, lacksTest, next); err != nil || earlier.IsProven {
			return earlier, err
		}
		oldest, hasFailed := found.Case.oldestFailure(l)
		nowhere := blameWork(l, asked, state.Uncommitted{FailsSince: oldest.Commit, NoBaseline: !hasFailed && !headPassed})
		nowhere.ChangedAt = found.ChangedAt
		return nowhere, nil
	}
	return blamed, nil
}

func (c Case) tellingLines(l *lab.Lab) []string {
	return failure.Telling(c.Shown.Facts.Evidence, l.All(nil).With(bisect.Good).Evidence())
}

// isCutBadly is the control for the guess at which lines make up a test: with those alone, HEAD
// did not show the failure, or not in the form that the user saw.
func isCutBadly(l *lab.Lab, c Case, tests state.Edit) bool {
	if len(c.namedTests()) == 1 && !c.isFlaky() {
		c = c.asking(sameKind)
	}
	runs := l.All(c.Question).Counting().OfTrial(c.Commits.With(tests).At(c.Commits.New()))
	return len(runs) > 0 && len(runs.With(bisect.Bad)) == 0 && !l.MayFailYet(runs)
}

// unlessOnlySetting is for changed data that may be a test's, or a setting of the product. The
// changes are to blame unless a commit was proven to break them, and not by bringing that data.
func unlessOnlySetting(ctx context.Context, found Finding, data *edits.TestChange, blamed Finding) (Finding, error) {
	if !found.IsProven {
		return blamed, nil
	}
	own, err := changeToTests(ctx, found, found.culprit(), state.DataHunks)
	if own != nil && slices.ContainsFunc(own.Paths, func(name string) bool { return slices.Contains(data.Paths, name) }) {
		return blamed, nil
	}
	return found, err
}

// blameOthers is for a test that passes on HEAD. It stays while the other changes are narrowed.
func blameOthers(l *lab.Lab, c Case, tests *edits.TestChange) Finding {
	withTests := c.in(c.Commits.WithOn(tests.Edit, []bisect.Commit{c.Commits.Options().New}))
	return blameWork(l, withTests, state.Uncommitted{Tests: tests.Paths})
}

// blameWork ends the search, as no commit is to blame.
func blameWork(l *lab.Lab, c Case, why state.Uncommitted) Finding {
	if len(c.Tests) > 0 {
		c = c.about(c.Tests[0])
	}
	found := ruled(l, c, bisect.BadIsGood, c.Commits.New())
	found.Uncommitted = &why
	return found
}
