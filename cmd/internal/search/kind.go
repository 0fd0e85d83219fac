package search

import (
	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/failure"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/state"
)

// doubtKind holds back a culprit on which the test fails quite differently from today.
//
// Say that a test cannot pass on today's Python before commit 100, passes from there on, and
// is broken at 200. The commit that added it at 50 fails, and its parent does not. So the
// search first goes up to where today's kind of failure begins. Any pass on the way moves it
// on. If there is none the culprit stands, and changedAt is that place.
func (x *Search) doubtKind(q inquiry) (waiting *outcome, changedAt string) {
	if len(q.question.Tests) != 1 || x.options.Flaky || x.options.FindFix {
		return nil, ""
	}
	isAlike := func(r ledger.Run) bool {
		return r.Facts.Evidence == nil || failure.FailsAlike(r.Facts.Evidence, q.question.Tests[0])
	}
	failures := x.runsOf(q).Counting().With(bisect.Bad)
	if len(failures.Where(isAlike)) == len(failures) {
		return nil, ""
	}
	found := x.locate(q)
	if !found.is(bisect.Found) || x.runsAt(q, found.plan.Conclusion.Culprit).With(bisect.Bad).Any(isAlike) {
		return nil, ""
	}

	today := x.locate(q.with(func(question *state.Question) { question.SameKind = true }))
	switch {
	case today.isOpen() && today.plan.Remedy == 0:
		today.inquiry = q
		return &today, ""
	case today.is(bisect.Found) && len(failures.Where(isAlike)) > 1:
		// A kind that was seen only once may be new in every run.
		return nil, x.history.Hash(today.plan.Conclusion.Culprit.Commit)
	}
	return nil, ""
}
