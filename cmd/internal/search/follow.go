package search

import (
	"cmp"
	"context"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/failure"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/state"
)

// follow searches for the culprit of one failure.
//
// Say that commits 10 to 18 fail with "no schema", and 21 and later with "wrong total".
// A probe of 16 says nothing about the total, so the search first locates where "wrong
// total" begins, taking all else for good. That is 21. What happens next depends on 20:
//
//   - It passes. Then 21 is the culprit.
//   - It fails in another way. The message may only have been reworded at 21, so the search
//     goes on down to where passing ends, and the result names both commits.
//   - It lacks the test. Then 21 added the test, unless older commits have it too.
//   - It fails before the test gets its turn. It is skipped, like code that does not build.
//
// Whatever was located, the proof is made with a question to which only a pass is good.
func (x *Search) follow(ctx context.Context, q inquiry) (outcome, error) {
	waiting, changedAt := x.doubtKind(q)
	if waiting != nil {
		return *waiting, nil
	}
	unproven := q
	unproven.strategy = bisect.Unproven(x.strategy)
	if hidden := x.followAsIs(unproven); hidden.is(bisect.Ambiguous) {
		hidden.inquiry.strategy = nil
		if o, err := x.repair(ctx, hidden); err != nil || !o.is(bisect.Ambiguous) {
			return o, err
		}
	}
	o := x.followAsIs(q)
	if o.is(bisect.Found) {
		o.changedAt = cmp.Or(o.changedAt, changedAt)
	}
	return o, nil
}

func (x *Search) followAsIs(q inquiry) outcome {
	isUnclear := func(r ledger.Run) bool { return r.Cause == state.Different || r.Cause == state.NotRun }
	if !x.runsOf(q).Any(isUnclear) {
		return x.ask(q)
	}
	if x.differsEveryTime(q) {
		x.note("The check fails in other words from run to run, so any failure counts.")
		return x.ask(q.with(othersFail))
	}
	located := x.locate(q)
	switch {
	case located.isOpen():
		located.inquiry = q // What is shown as it goes is that these runs did not count.
		return located
	case located.is(bisect.Ambiguous) && x.options.Flaky && x.runsOf(q).Any(isDifferent):
		return x.ask(q.with(othersFail))
	case !located.is(bisect.Found):
		return x.ask(q)
	}

	shows, before := x.sides(located.plan.Conclusion)
	runs, target := x.runsAt(q, before), ledger.NewTarget(x.session, *q.question)
	isAbsent := func(r ledger.Run) bool { return target.Sight(r.Facts) == ledger.Absent }
	switch earlier := x.earlierNames(q, shows, runs.Where(isAbsent)); {
	case x.isReworded(q, runs):
		return x.followDown(q.with(othersFail), located)
	case len(earlier) > 0:
		renamed := q.with(func(question *state.Question) { question.Tests = slices.Concat(question.Tests, earlier) })
		return x.followDown(renamed, located)
	case runs.Any(isAbsent) && !q.narrowest(runs).Any(ledger.Run.Decided):
		return x.followNewTest(q)
	}
	return x.ask(q)
}

func othersFail(question *state.Question) { question.Others = state.OthersFail }

func isDifferent(r ledger.Run) bool { return r.Cause == state.Different }

// locate finds where the failure first shows. A statistical search can do that with other
// failures skipped, and must: it would take an outage for a row of passes.
func (x *Search) locate(q inquiry) outcome {
	if x.options.Flaky && x.runsOf(q).Any(isDifferent) {
		return x.ask(q)
	}
	q = q.with(func(question *state.Question) { question.Others = state.OthersPass })
	q.locating = true
	return x.ask(q)
}

// sides returns which of a culprit and its parent shows the failure, and which does not.
func (x *Search) sides(c *bisect.Conclusion) (shows, other bisect.Target) {
	if x.options.FindFix {
		return c.Parent, c.Culprit
	}
	return c.Culprit, c.Parent
}

// differsEveryTime reports that the failure was never seen again, and that some commit has
// failed in two ways.
func (x *Search) differsEveryTime(q inquiry) bool {
	if len(q.question.Tests) > 0 || q.question.ByOutput {
		return false
	}
	target := ledger.NewTarget(x.session, *q.question)
	runs := x.runsOf(q).Counting()
	sighted := func(s ledger.Sighting) ledger.Runs {
		return runs.Where(func(r ledger.Run) bool { return target.Sight(r.Facts) == s })
	}
	shown, different := sighted(ledger.Shows), sighted(ledger.Different)
	if len(shown) > 1 {
		return false
	}
	failures := slices.Concat(shown, different)
	return different.Any(func(r ledger.Run) bool {
		return failures.Of(r.Commit, r.Facts.Onto).Any(func(other ledger.Run) bool {
			return other.Index != r.Index && !failure.Same(other.Facts.Evidence, r.Facts.Evidence, target.Passes())
		})
	})
}

// isReworded reports that another failure ends just where the one that is followed begins.
// before holds the runs on that side.
func (x *Search) isReworded(q inquiry, before ledger.Runs) bool {
	different := len(before.Where(isDifferent))
	if !x.options.Flaky {
		return different > 0 && !before.Any(ledger.Run.Decided)
	}
	// A failure that comes and goes on both sides is another matter.
	runs := x.runsOf(q).Counting()
	showing := runs.With(bisect.Bad)
	after := runs.Where(func(r ledger.Run) bool { return len(showing.On(r.Commit)) > 0 })
	return 3*len(after.Where(isDifferent))*len(before) < different*len(after)
}

// earlierNames returns what the followed test may have been called on a commit that lacks
// it: the tests of its suite, or of its name, that fail there and no longer do at shows.
func (x *Search) earlierNames(q inquiry, shows bisect.Target, lacking ledger.Runs) []state.Test {
	before, ok := lacking.Last()
	after, hasRun := x.runsAt(q, shows).With(bisect.Bad).Last()
	if !ok || !hasRun {
		return nil
	}
	followed := q.question.Tests[0]
	return slices.DeleteFunc(slices.Clone(before.Facts.Evidence.Failed), func(test state.Test) bool {
		isRelated := test.Runner == followed.Runner && (test.Suite == followed.Suite || test.Name == followed.Name)
		status := failure.StatusOf(after.Facts.Evidence, test)
		return !isRelated || status == failure.Failed || status == failure.Passed
	})
}

// followDown searches with a wider question, after the failure was located in its present form.
func (x *Search) followDown(wider inquiry, located outcome) outcome {
	o := x.ask(wider)
	if !o.isOpen() && o.plan.Conclusion.Culprit != located.plan.Conclusion.Culprit {
		o.changedAt = x.history.Hash(located.plan.Conclusion.Culprit.Commit)
	}
	return o
}

// followNewTest is for a test that is absent just before it fails. If an older commit has
// it, it was only switched off for a while, and those commits are skipped.
func (x *Search) followNewTest(q inquiry) outcome {
	runs := q.narrowest(x.runsOf(q).Counting())
	if end := x.passingEnd(); end != "" && len(runs.Of(end, "")) == 0 {
		probe := x.endProbe(end)
		probe.Purpose = q.narrowestPurpose()
		return x.wanting(probe, q)
	}
	if len(runs.With(bisect.Good)) > 0 {
		return x.ask(q)
	}
	o := x.ask(q.with(func(question *state.Question) { question.AbsentPasses = true }))
	o.addsTest = !x.options.FindFix
	return o
}
