package tactic

import (
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/edits"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/state"
)

// This file has the control for a check that tests some other code than the probe's.
//
// Say that the tests import a copy of the project that was installed from today's code. Then every
// commit fails that has the test, and the one that added it would be blamed, with a proof. So the
// probe's own sources are overwritten with nonsense, and the check is run again. A failure that
// stays as it was did not come from them. The audit has tried the other places by then.

// culpritIsTested runs the control if the culprit may only have made the check look.
func culpritIsTested(ctx context.Context, l *lab.Lab, c Case, next Solver) (Finding, error) {
	found, err := next(ctx, c)
	if err != nil || !found.Is(bisect.Found) || !mayControl(c) {
		return found, err
	}
	culprit, _ := found.Sides()
	changed, err := found.changedFiles(ctx)
	if err != nil {
		return found, fmt.Errorf("list what the culprit changes: %w", err)
	}
	spoiling, err := c.Checkout.Spoil(ctx, found.culprit(), nil)
	if spoiling == nil {
		return found, err
	}
	switch {
	case startsToRead(l, found):
		// Whatever has it read the user's files must go on doing so.
		if spoiling, err = c.Checkout.Spoil(ctx, found.culprit(), changed); spoiling == nil {
			return found, err
		}
	case spoiling.Escapes && slices.ContainsFunc(changed, func(name string) bool { return !isAmong(spoiling.Sources)(name) }):
		// It may have written that script.
	case !found.isNewTest && found.TestFailsSince == "" && !changesOnlyHarness(c, changed, spoiling):
		return found, nil
	}
	return spoil(l, found, culprit, spoiling, changed)
}

// anyIsTested runs the control if no commit has passed.
func anyIsTested(ctx context.Context, l *lab.Lab, c Case, next Solver) (Finding, error) {
	found, err := next(ctx, c)
	neverPassed := found.Is(bisect.GoodIsBad) || found.Is(bisect.NoGoodCommit)
	if err != nil || !neverPassed || len(found.AllCauses()) > 0 || !mayControl(c) {
		return found, err
	}
	if found.TestAddedBy == "" && found.Case.hasPassed(l) {
		return found, nil
	}
	spoiling, err := c.Checkout.Spoil(ctx, c.Commits.New(), nil)
	if spoiling == nil {
		return found, err
	}
	found.Case.Commits = found.Case.Commits.Below(c.Commits.New())
	return spoil(l, found, bisect.Target{Commit: c.Commits.Options().New}, spoiling, nil)
}

func mayControl(c Case) bool {
	return c.Checkout != nil && c.looksBack() && !c.isFlaky() && c.Shown.Facts.ExitCode != nil && !c.Shown.CannotStart()
}

// startsToRead reports that the culprit reads an untracked file of the user's, and its parent not.
func startsToRead(l *lab.Lab, found Finding) bool {
	culprit, parent := found.Sides()
	var before []string
	for _, r := range found.Case.runsAt(l, parent) {
		before = append(before, r.Facts.Use.Read...)
	}
	first := found.Case.runsAt(l, culprit)
	return len(first) > 0 && slices.ContainsFunc(first[0].Facts.Use.Read, func(name string) bool { return !slices.Contains(before, name) })
}

// changesOnlyHarness reports that a culprit changes none of the sources that the check reads, but
// a script or a test in the language of some.
func changesOnlyHarness(c Case, changed []string, spoiling *edits.Spoiling) bool {
	changed = slices.Clone(changed)
	if read := c.Shown.Facts.Read; read != nil {
		changed = slices.DeleteFunc(changed, func(name string) bool { return !slices.Contains(read.Paths, name) })
	}
	isCode := func(name string) bool {
		return isAmong(spoiling.Sources)(name) || slices.Contains(spoiling.Programs, name)
	}
	return !slices.ContainsFunc(changed, isCode) && sharesLanguage(changed, spoiling.Sources)
}

func isAmong(sorted []string) func(string) bool {
	return func(name string) bool {
		_, found := slices.BinarySearch(sorted, name)
		return found
	}
}

func sharesLanguage(some, others []string) bool {
	extensions := map[string]bool{}
	for _, name := range some {
		extensions[path.Ext(name)] = true
	}
	return slices.ContainsFunc(others, func(name string) bool { return path.Ext(name) != "" && extensions[path.Ext(name)] })
}

// spoil returns the finding as it is, unless the failure at a target outlasts its sources.
// changed holds the files of the culprit, if there is one.
func spoil(l *lab.Lab, found Finding, at bisect.Target, spoiling *edits.Spoiling, changed []string) (Finding, error) {
	c := found.Case
	before, hasFailed := c.runsAt(l, at).With(bisect.Bad).Last()
	if !hasFailed || before.Facts.Evidence == nil {
		return found, nil
	}
	after, err := trySpoiled(l, c, before, before.Facts.Trial, spoiling)
	if err != nil {
		return Finding{Case: c, Failure: found.Failure}, err
	}
	if after.Sighting != ledger.Shows || !testsOtherCode(after, spoiling, changed) {
		return found, nil
	}
	untested := ruled(l, c, state.NotTested, after.Commit)
	untested.Failure = found.Failure
	return untested, nil
}

// trySpoiled asks whether a trial with spoiled sources fails as a run did before.
func trySpoiled(l *lab.Lab, c Case, before ledger.Run, trial state.Trial, spoiling *edits.Spoiling) (ledger.Run, error) {
	alike := &state.Question{Failures: []string{before.Facts.Output}, Tests: before.Failing(c.namedTests()), SameKind: true}
	trial = trial.Then(spoiling.Edit)
	if after, hasRun := l.All(alike).As(ledger.Comparing).OfTrial(trial).Last(); hasRun {
		return after, nil
	}
	return ledger.Run{}, l.Want(trial, bisect.Probe{Purpose: bisect.Endpoint})
}

// testsOtherCode judges a run that fails as before, although its sources are spoiled. If it read
// one, it may just say the same of any fault. And a script may well be all the code there is.
func testsOtherCode(run ledger.Run, spoiling *edits.Spoiling, changed []string) bool {
	read := run.Facts.Read
	switch {
	case read == nil:
		// The disk does not tell what was read, but a culprit's files were.
		mayTestOther := len(changed) == 0 || len(run.Facts.Use.Read) > 0 || sharesLanguage(changed, spoiling.Sources)
		return spoiling.Escapes || mayTestOther && len(run.Facts.Evidence.Lines) > 0
	case slices.ContainsFunc(read.Paths, isAmong(spoiling.Sources)):
		return false
	}
	return spoiling.Escapes || len(read.Paths) == 0 || len(run.Facts.Use.Read) > 0 || sharesLanguage(read.Paths, spoiling.Sources)
}
