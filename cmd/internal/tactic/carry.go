package tactic

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/edits"
	"github.com/git-culprit/git-culprit/cmd/internal/failure"
	"github.com/git-culprit/git-culprit/cmd/internal/inputs/newtest"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

// carry goes on past a culprit that only brought the failing test.
//
// If the culprit changes that test, its parent is tried with the change. Should the parent
// still pass, the culprit's own code is to blame. Should it fail, the bug is older, and the
// search goes on below with the test carried to every commit.
func carry(ctx context.Context, l *lab.Lab, c Case, next Solver) (Finding, error) {
	found, err := next(ctx, c)
	if err != nil || !found.Is(bisect.Found) || !mayCarry(c) {
		return found, err
	}
	carried := c.Commits.Edits(state.TestsEdit)
	if len(carried) > 0 && carried[0].Reach == state.AllHunks {
		return found, nil
	}
	own, err := hunksOfTest(ctx, l, found)
	if own == nil || len(carried) == 0 && isUsedByReproducer(found.Case, own) {
		return found, err
	}
	// Of a test that older commits have too, only the new lines were carried. The commit that
	// was found with them may have added others.
	change, isFirst := own, len(carried) == 0
	if !isFirst {
		if change, err = changeToTests(ctx, found, carried[0].To, cmp.Or(carried[0].Reach, own.Edit.Reach)); change == nil {
			return found, err
		}
	} else {
		l.Note(fmt.Sprintf("%s changes %s. Trying that test on older commits; --no-carry-tests turns this off.",
			text.Short(found.culprit()), text.List(change.Paths)))
	}

	for _, top := range topsBelow(found) {
		older := found.Case.in(found.Case.Commits.With(change.Edit).Below(top)).withoutAbsentPasses()
		run, err := older.try(l, top, bisect.Search)
		if parent := found.Plan.Conclusion.Parent; err == nil && parent.Onto != bisect.None && isUnclear(run) {
			// The branch hides the test as it is, so it is asked as the culprit was found: merged.
			older = older.in(found.Case.Commits.With(change.Edit))
			run, err = l.Try(older.Commits.Trial(parent), older.Question, bisect.Search)
		}
		if err != nil {
			return Finding{Case: older}, err
		}
		if run.Verdict == bisect.Good {
			found.isNewTest = false
			continue
		}
		if isFirst {
			switch asked, err := withParentAsked(ctx, l, c, found); {
			case err != nil:
				return found, err
			case asked != nil:
				return carry(ctx, l, *asked, next)
			}
			if found.isNewTest, err = bringsTheFailure(ctx, l, found, own, older, top); err != nil {
				return found, err
			}
		}
		if run.Verdict == bisect.Skip {
			continue
		}
		if !isFirst {
			if isOther, err := failsWithoutCarried(ctx, l, found, change.Edit.Reach, top); isOther || err != nil {
				return found, err
			}
		}

		deeper, err := carry(ctx, l, older, next)
		switch {
		case err != nil:
			return deeper, err
		case deeper.isNewTest && !found.isNewTest:
			return found, nil // The older commit only brought a test that this change breaks.
		case deeper.Is(bisect.Found):
			return olderUnlessMeant(ctx, found, own, deeper)
		case deeper.Case.hasPassed(l):
			return deeper, nil
		case !isFirst && older.showsAlike(l, run):
			return deeper, nil // The parent has the failure, and only passed as its test did not look for it.
		case isFirst:
			again := func(ctx context.Context, c Case) (Finding, error) { return carry(ctx, l, c, next) }
			earlier, err := inEarlierLife(ctx, l, found.Case.withoutAbsentPasses(), deeper.Case, found.isNewTest, again)
			if err != nil || earlier.Is(bisect.Found) {
				return earlier, err
			}
			oldest, _ := deeper.Case.oldestFailure(l)
			found.TestFailsSince = oldest.Commit
		}
		return found, nil
	}
	return found, nil
}

// isUsedByReproducer reports that the check is a program of the user's own, in the language of some changed files
// that no output points at. What it calls is the product, also if that is a tool for tests and named so.
func isUsedByReproducer(c Case, change *edits.TestChange) bool {
	programs := slices.DeleteFunc(slices.Clone(c.Session.Carried.Copy), func(name string) bool {
		return slices.Contains(c.settings().Copy, name) || path.Ext(name) == ".sh"
	})
	return change.IsUnnamed && len(c.namedTests()) == 0 && sharesLanguage(programs, slices.DeleteFunc(slices.Clone(change.Paths), newtest.IsData))
}

// failsWithoutCarried is for a culprit that was found with a carried test, and has changed that test too. It reports
// that the test fails on top as it was before the carried change. Other lines then fail there, which may test
// what has been mended since, and tell of no older bug.
func failsWithoutCarried(ctx context.Context, l *lab.Lab, found Finding, reach state.Reach, top string) (bool, error) {
	others, err := changeToTests(ctx, found, found.Case.carried().From, reach)
	if others == nil {
		return false, err
	}
	run, err := found.Case.in(found.Case.Commits.With(others.Edit)).try(l, top, bisect.Search)
	return run.Verdict == bisect.Bad, err
}

// inEarlierLife is for a carried test that passes nowhere. Older commits may have had it themselves,
// before it was deleted. If one of them fails its own in the same way, the search goes on from there.
func inEarlierLife(ctx context.Context, l *lab.Lab, plain, carried Case, isNew bool, next Solver) (Finding, error) {
	if len(plain.namedTests()) == 0 || plain.isFlaky() {
		return Finding{}, nil
	}
	failures := carried.runs(l).With(bisect.Bad).Where(func(r ledger.Run) bool { return plain.number(r.Commit) < plain.Commits.Options().New })
	slices.SortStableFunc(failures, func(a, b ledger.Run) int { return cmp.Compare(plain.number(a.Commit), plain.number(b.Commit)) })
	for _, failed := range failures {
		trial := plain.Commits.Selecting(carried.Commits.Selection()).At(failed.Commit)
		run, err := l.Try(trial, plain.asking(sameKind).Question, bisect.Search)
		switch {
		case err != nil:
			return Finding{Case: plain}, err
		case run.Sighting == ledger.Shows:
			return next(ctx, plain.in(plain.Commits.Below(run.Commit)))
		case !isNew || !run.ListsPass(plain.namedTests()):
			return Finding{}, nil
		}
	}
	return Finding{}, nil
}

// mayCarry reports that a failure can be a test's. Code that does not build is broken by
// the change that made it so.
func mayCarry(c Case) bool {
	isUnbuilt := c.Question != nil && len(c.Question.Tests) == 0 && c.Old == nil && c.Shown.Facts.Evidence.Unbuilt
	return c.looksBack() && !c.settings().NoCarryTests && !isUnbuilt
}

// hunksOfTest returns those of the culprit that change the failing test, or nil. If the parent lacks
// the test, they are the fewest with which it has it, whatever their files are called.
func hunksOfTest(ctx context.Context, l *lab.Lab, found Finding) (*edits.TestChange, error) {
	likely, err := changeToTests(ctx, found, found.culprit(), state.TestHunks)
	mayBeNewRow := likely == nil && slices.ContainsFunc(found.Case.namedTests(), failure.IsSubtest) && !isListedOnParent(l, found)
	if err != nil || !found.AddsTest && !mayBeNewRow {
		return likely, err
	}
	reaches := []state.Reach{state.TestHunks, state.DataHunks, state.AllHunks}
	if !found.AddsTest {
		reaches = []state.Reach{state.DataHunks}
	}
	top := topsBelow(found)[0]
	for _, reach := range reaches {
		change, err := changeToTests(ctx, found, found.culprit(), reach)
		switch {
		case err != nil:
			return nil, err
		case change == nil:
			continue
		case !found.AddsTest:
			if isNew, err := isGone(ctx, l, found.Case, found.Plan.Conclusion.Parent); !isNew {
				return nil, err
			}
		}
		run, err := l.Try(found.Case.Commits.With(change.Edit).At(top), found.Case.Question, bisect.Search)
		if err != nil {
			return nil, err
		}
		if run.Sighting != ledger.Absent {
			return change, nil
		}
	}
	return likely, nil
}

// withParentAsked is for a parent whose pass no run lists. If the test turns out to be absent when
// it is run alone there, it returns the case in which that run counts. The test may have another name.
func withParentAsked(ctx context.Context, l *lab.Lab, c Case, found Finding) (*Case, error) {
	tests, parent := found.Case.namedTests(), found.Plan.Conclusion.Parent
	if found.AddsTest || len(tests) == 0 || isListedOnParent(l, found) {
		return nil, nil
	}
	only, err := c.Source.Select(ctx, tests)
	trial := found.Case.Commits.Selecting(only).Trial(parent)
	if only == nil || found.Case.Commits.Counts(trial) {
		return nil, err
	}
	run, err := l.Try(trial, found.Case.Question, bisect.Search)
	if run.Sighting != ledger.Absent {
		return nil, err
	}
	return new(c.in(c.Commits.Selecting(only).Selecting(c.Commits.Selection()))), nil
}

func isListedOnParent(l *lab.Lab, found Finding) bool {
	return found.Case.runsAt(l, found.Plan.Conclusion.Parent).Any(func(r ledger.Run) bool { return r.ListsPass(found.Case.namedTests()) })
}

// clues returns the failing tests. If none is named, the lines that tell of the failure stand in.
func (c Case) clues() []state.Test {
	tests := c.Tests
	if c.Question != nil {
		tests = c.Question.Tests
	}
	if len(tests) > 0 {
		return tests
	}
	return c.linesAsClues()
}

// linesAsClues returns those that tell of the failure, as they may have a test's title.
func (c Case) linesAsClues() (clues []state.Test) {
	if c.Shown == nil {
		return nil
	}
	lines := c.newLines()
	if len(lines) == 0 {
		lines = failure.Alarms(c.Shown.Facts.Evidence)
	}
	for _, line := range lines {
		clues = append(clues, state.Test{Name: line})
	}
	return clues
}

// testChange returns what was done to the failing tests from one commit to another, or nil. A test
// that has not changed may run others, which only its output names.
func (c Case) testChange(ctx context.Context, from, to string, reach state.Reach) (*edits.TestChange, error) {
	clues := c.clues()
	change, err := c.Source.Tests(ctx, from, to, clues, reach)
	if change != nil || err != nil || reach != state.TestHunks || len(clues) == 0 || clues[0].Runner == "" {
		return change, err
	}
	others := slices.DeleteFunc(c.linesAsClues(), func(line state.Test) bool {
		return slices.ContainsFunc(c.Shown.Facts.Evidence.Failed, func(t state.Test) bool { return text.Mentions(line.Name, t.Name) })
	})
	if len(others) == 0 {
		return nil, nil
	}
	return c.Source.Tests(ctx, from, to, slices.Concat(clues, others), reach)
}

// changeToTests returns what was done to the failing tests from the culprit's parent to a
// commit, or nil.
func changeToTests(ctx context.Context, found Finding, to string, reach state.Reach) (*edits.TestChange, error) {
	tops := topsBelow(found)
	change, err := found.Case.testChange(ctx, tops[len(tops)-1], to, reach)
	if err != nil {
		return nil, fmt.Errorf("look for a new test: %w", err)
	}
	return change, nil
}

// topsBelow returns the commits from which to go on below a culprit, its parent last. A test
// from a branch may reveal a bug of the line that it was merged into, or of the branch.
func topsBelow(found Finding) []string {
	c, located := found.Case, found.Plan.Conclusion
	if located.Culprit.Onto == bisect.None {
		return []string{c.hash(located.Parent.Commit)}
	}
	tops := []string{c.hash(located.Culprit.Onto)}
	if parents := c.Commits.History().Graph.Parents(located.Culprit.Commit); len(parents) > 0 {
		tops = append(tops, c.hash(parents[0]))
	}
	return slices.Compact(tops)
}

func (c Case) withoutAbsentPasses() Case {
	if c.Question == nil {
		return c
	}
	return c.asking(func(q *state.Question) {
		q.AbsentPasses = false
		q.SeenOnly = false
	})
}

// bringsTheFailure reports that what fails is a test, or a part of one, that the culprit added.
// It is asked of a test that does not pass when it is carried to top.
func bringsTheFailure(ctx context.Context, l *lab.Lab, found Finding, own *edits.TestChange, older Case, top string) (bool, error) {
	switch {
	case found.AddsTest:
		return true, nil
	case len(own.Removed) > 0 || older.Question == nil:
		return false, nil
	}
	alike := older.asking(func(q *state.Question) { q.SameKind = len(q.Tests) == 1 })
	if alike.runs(l).Of(top, "").Any(saw(ledger.Shows)) {
		return true, nil
	}
	if len(older.Question.Tests) == 0 {
		return false, nil
	}
	return isGone(ctx, l, found.Case, found.Plan.Conclusion.Parent)
}

// olderUnlessMeant picks between the commit that changed a test, and the older one from which
// the changed test fails. If the older one changed the same expectation, that was meant.
func olderUnlessMeant(ctx context.Context, newer Finding, change *edits.TestChange, older Finding) (Finding, error) {
	own, err := changeToTests(ctx, older, older.culprit(), change.Edit.Reach)
	if own == nil && err == nil {
		// The test may have had another title then.
		tops := topsBelow(older)
		own, err = older.Case.Source.Tests(ctx, tops[len(tops)-1], older.culprit(), nil, state.TestHunks)
	}
	if own != nil && change.Rewrites(own) {
		newer.isNewTest = false
		return newer, nil
	}
	return older, err
}
