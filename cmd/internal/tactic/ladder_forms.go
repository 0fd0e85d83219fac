package tactic

import (
	"cmp"
	"context"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
)

const (
	// maxForms is how many ways in which one test has failed are told apart.
	maxForms = 3
	// otherWordings is how many runs with other values than today's make it worth finding where those begin.
	otherWordings = 3
)

// lookBetweenForms looks for a pass between the ways in which a test has failed, and returns
// the commit at which today's begins. It returns "" if the test has failed in only one way.
//
// Say that a test fails before commit 100 because its feature is missing, passes from there
// on, and is broken at 200. Probes of 50 and 250 both fail, and suggest that it never passed.
// But they fail differently, so the search finds where today's form begins. That is 200, and
// 199 passes. Had 199 failed in yet another way, that form would be next.
func lookBetweenForms(ctx context.Context, l *lab.Lab, c Case, next Solver) (changedAt string, err error) {
	if len(c.Question.Tests) != 1 || c.isFlaky() || c.settings().FindFix {
		return "", nil
	}
	changedAt, err = lookBetween(ctx, l, c.inFormOfTop(l), next)
	// Other values are another form too, once they seem to be all that old commits give.
	exact := c.asking(sameWords)
	if err != nil || c.hasPassed(l) || len(exact.runs(l).Where(saw(ledger.Different))) < otherWordings {
		return changedAt, err
	}
	exactlyAt, err := lookBetween(ctx, l, exact, next)
	return cmp.Or(exactlyAt, changedAt), err
}

// inFormOfTop returns the case that asks for its test's failure as the new end has it. In a search that
// goes on below some commit, that need not be today's.
func (c Case) inFormOfTop(l *lab.Lab) Case {
	form := c.asking(sameKind)
	onTop := form.runs(l).On(c.Commits.New())
	top, isOther := onTop.Where(saw(ledger.Different)).Last()
	if !isOther || onTop.Any(saw(ledger.Shows)) || len(top.Failing(c.namedTests())) == 0 {
		return form
	}
	return form.about(top.Failing(c.namedTests())...)
}

func lookBetween(ctx context.Context, l *lab.Lab, form Case, next Solver) (changedAt string, err error) {
	tests := form.Question.Tests
	for range maxForms {
		if !form.runs(l).Any(saw(ledger.Different)) {
			break
		}
		begins, err := next(ctx, form.asking(othersPass))
		if err != nil || !begins.Is(bisect.Found) {
			return changedAt, err
		}
		shows, other := begins.Sides()
		older, failedOtherwise := form.runsAt(l, other).Where(saw(ledger.Different)).Last()
		// A form that was seen only once may be new in every run.
		isSteady := len(form.runs(l).Where(saw(ledger.Shows))) > 1
		if !failedOtherwise || !isSteady || shows.Onto != bisect.None {
			break
		}
		if changedAt == "" {
			changedAt = begins.culprit()
		}
		form = form.about(older.Failing(tests)...).in(form.Commits.Below(older.Commit))
		// Values change too often to follow them all.
		if form.Question.SameWords || form.Commits.New() == form.Commits.Old() || !hasOlderForm(l, form) {
			break
		}
	}
	return changedAt, nil
}

// hasOlderForm reports that the test fails in another way below the case's new end.
func hasOlderForm(l *lab.Lab, c Case) bool {
	return c.runs(l).Where(saw(ledger.Different)).Any(func(r ledger.Run) bool {
		return c.number(r.Commit) < c.Commits.Options().New
	})
}
