package tactic

import (
	"context"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/failure"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/state"
)

// badEnd runs the end that should fail before all else, to see how it does.
func badEnd(ctx context.Context, l *lab.Lab, c Case, next Solver) (Finding, error) {
	runs := RunsOfEnd(l, c)
	end := c.Commits.FailingEnd()
	if end != "" && (len(runs) == 0 || l.MayFailYet(runs) && !runs.Any(c.isAskedAbout)) {
		return Finding{}, l.Want(c.Commits.At(end), bisect.Probe{Purpose: bisect.Endpoint, Clean: len(runs) == 0 && c.Seen == nil})
	}
	return next(ctx, c.ShownBy(runs))
}

// RunsOfEnd returns the runs on the failing end, and on any commit that was that end before
// a verdict by hand moved it. With no such end, any run may stand in.
func RunsOfEnd(l *lab.Lab, c Case) ledger.Runs {
	all := l.All(nil)
	lent := c.Commits.At(c.Commits.New()).Find(state.InputsEdit)
	runs := all.Counting().Unaltered().Where(func(r ledger.Run) bool {
		own := r.Facts.Find(state.InputsEdit)
		return (lent.Kind == "" || own.Kind != "") && own.NoBuild == lent.NoBuild
	})
	if c.Commits.FailingEnd() == "" {
		return runs.Where(func(r ledger.Run) bool {
			return r.Facts.Evidence != nil && !r.Facts.Evidence.Unbuilt && r.Decided() && !r.CannotStart()
		})
	}
	ends := []string{c.Commits.FailingEnd()}
	if !c.settings().FindFix {
		ends = append(ends, c.Session.New.Commit)
		for _, r := range all.As(ledger.ByHand).With(bisect.Bad) {
			ends = append(ends, r.Commit)
		}
	}
	return runs.Where(func(r ledger.Run) bool { return r.Facts.Onto == "" && slices.Contains(ends, r.Commit) })
}

// ShownBy returns the case about the first of some runs that did what the user asks about,
// if any did. A flaky check may show the test that matters only later, so then the tests
// of all those runs are followed.
func (c Case) ShownBy(runs ledger.Runs) Case {
	shown := runs.Where(c.isAskedAbout)
	c.Shown = nil
	c.Tests = nil
	c.Old = nil
	if len(shown) == 0 {
		return c
	}
	c.Shown = &shown[0]
	if !c.isFlaky() {
		shown = shown[:1]
	}
	seen := map[string]bool{}
	for _, r := range shown {
		for _, test := range c.wantedTests(r) {
			if !seen[test.ID()] {
				c.Tests = append(c.Tests, test)
			}
			seen[test.ID()] = true
		}
	}
	return c
}

func (c Case) isAskedAbout(r ledger.Run) bool {
	switch t := c.settings(); {
	case r.Facts.Evidence == nil:
		return false
	case t.BadIf != "":
		return r.Verdict == bisect.Bad || r.Facts.Matched
	case r.Cause == state.Unrunnable:
		return true
	case t.OutputChanges:
		return r.Decided()
	case t.Test != "":
		return r.Verdict == bisect.Bad && len(c.wantedTests(r)) > 0
	}
	return r.Verdict == bisect.Bad
}

// wantedTests returns a run's failing tests, or those of them that the user has named.
func (c Case) wantedTests(r ledger.Run) []state.Test {
	name := c.settings().Test
	return slices.DeleteFunc(slices.Clone(r.Facts.Evidence.Failed), func(test state.Test) bool {
		return name != "" && !failure.Matches(test, name)
	})
}
