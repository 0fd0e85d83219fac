package tactic

import (
	"context"
	"fmt"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/inputs/newtest"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

const (
	// maxRepairs is how many broken builds, one within another, are repaired.
	maxRepairs = 3
	// repairTries is how many probes a repair gets to make one commit testable.
	repairTries = 2
)

// repair searches on when commits that do not build hide the culprit. The first commit after
// them mended the build, so some or all of it is applied to them. If no repair gives an
// answer, the finding stays as it was.
func repair(ctx context.Context, l *lab.Lab, c Case, next Solver) (Finding, error) {
	hidden, err := next(ctx, c)
	// Whatever a test needs to get as far as its own build error brings that error too.
	testIsUnbuilt := len(c.Commits.Edits(state.TestsEdit)) > 0 && len(c.Tests) == 0 && c.Shown.Facts.Evidence.Unbuilt
	isWish := c.isSideline && hidden.Is(bisect.NoGoodCommit)
	if err != nil || c.settings().NoRepair || testIsUnbuilt || isWish {
		return hidden, err
	}
	return repairHidden(ctx, l, c, hidden, next)
}

func repairHidden(ctx context.Context, l *lab.Lab, c Case, hidden Finding, next Solver) (Finding, error) {
	broken, fixer := brokenStretch(l, hidden)
	errorFiles, isUnbuilt := errorFilesOf(l, hidden.Case, broken)
	if !isUnbuilt || len(c.Commits.Edits(state.RepairEdit)) == maxRepairs {
		return hidden, nil
	}
	newest := c.hash(broken[len(broken)-1])
	if c.runs(l).On(newest).Any(hasBuilt) {
		return hidden, nil // The commit after it had no build to mend.
	}
	repairs, err := c.Source.Repairs(ctx, c.hash(broken[0]), c.hash(fixer), errorFiles)
	if err != nil {
		return hidden, fmt.Errorf("read the repair of the build: %w", err)
	}
	for _, edit := range repairs {
		patched := c.in(c.Commits.WithOn(edit, broken))
		if helpsNowhere(l, patched, edit, newest) {
			continue
		}
		l.Note(fmt.Sprintf("Commits that do not build hide the culprit. Trying them with the repair from %s; "+
			"--no-repair turns that off.", text.Short(c.hash(fixer))))
		// The newest of them is the one that the repair was made for.
		if _, err := patched.try(l, newest, bisect.Search); err != nil {
			return Finding{Case: patched}, err
		}
		found, err := next(ctx, patched)
		if stillBroken, _ := brokenStretch(l, found); err == nil && len(stillBroken) < len(broken) {
			found, err = repairHidden(ctx, l, patched, found, next)
		}
		if err == nil && found.Is(bisect.Found) {
			found, err = withParentPatched(ctx, l, found, next)
		}
		// A repair of tests cannot have brought the bug, so it shows how far back that is seen.
		if err != nil || found.Is(bisect.Found) || found.Is(bisect.NoGoodCommit) && !changesProduct(edit) {
			return found, err
		}
	}
	return hidden, nil
}

// hasBuilt reports that a run got as far as a failing test.
func hasBuilt(r ledger.Run) bool {
	e := r.Facts.Evidence
	return e != nil && !e.Unbuilt && len(e.Failed) > 0
}

func changesProduct(repair state.Edit) bool {
	return len(repair.Paths) == 0 || slices.ContainsFunc(repair.Paths, func(name string) bool { return !newtest.IsForTests(name) })
}

// brokenStretch returns the commits that hide the answer, ascending, and the one after them.
func brokenStretch(l *lab.Lab, f Finding) (broken []bisect.Commit, fixer bisect.Commit) {
	switch {
	case f.Is(bisect.Ambiguous) && len(f.Plan.Conclusion.Suspects) > 1:
		suspects := f.Plan.Conclusion.Suspects
		broken, fixer = suspects[:len(suspects)-1], suspects[len(suspects)-1]
	case f.Is(bisect.NoGoodCommit) && !f.Case.settings().FindFix:
		fixer = firstOnMainline(l, f.Case)
		broken = slices.DeleteFunc(f.Case.Commits.Below(f.Case.hash(fixer)).Candidates(), func(c bisect.Commit) bool { return c == fixer })
	}
	if !f.Case.runs(l).On(f.Case.hash(fixer)).Any(ledger.Run.Decided) {
		return nil, bisect.None
	}
	return broken, fixer
}

// errorFilesOf returns the files that the build errors of some commits name, and whether
// there were such errors.
func errorFilesOf(l *lab.Lab, c Case, commits []bisect.Commit) (files []string, isUnbuilt bool) {
	for _, r := range c.runs(l).With(bisect.Skip) {
		_, isAmong := slices.BinarySearch(commits, c.number(r.Commit))
		if e := r.Facts.Evidence; isAmong && r.Facts.ExitCode != nil && e != nil && e.Unbuilt {
			files = append(files, e.ErrorFiles...)
			isUnbuilt = true
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(files))), isUnbuilt
}

// helpsNowhere reports that a repair has been tried enough, and has made no commit testable.
func helpsNowhere(l *lab.Lab, patched Case, edit state.Edit, newest string) bool {
	runs := patched.runs(l).Where(func(r ledger.Run) bool { return r.Facts.Has(edit) })
	return runs.OnlySkips() && (len(runs) >= repairTries || runs[0].Commit == newest && runs[0].Cause == state.Conflict)
}

// withParentPatched is the control for a repair. The commit that it is from may also be the
// one that brought the bug, and would then bring it to every commit that is patched. So a
// patched commit is only blamed if its parent passes with the same patch. Otherwise the
// finding that is returned has no conclusion.
func withParentPatched(ctx context.Context, l *lab.Lab, found Finding, next Solver) (Finding, error) {
	located := found.Plan.Conclusion
	both := found.Case.in(found.Case.Commits.Extended(located.Culprit.Commit, located.Parent.Commit))
	run, err := l.Try(both.Commits.Trial(located.Parent), both.Question, bisect.Search)
	if err != nil || run.Verdict != ledger.DirectionOf(both.Session).Old {
		return Finding{Case: both}, err
	}
	again, err := next(ctx, both)
	if err == nil && (!again.Is(bisect.Found) || again.Plan.Conclusion.Culprit != located.Culprit) {
		return Finding{Case: both}, nil
	}
	return again, err
}
