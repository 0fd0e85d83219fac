package search

import (
	"context"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/inputs"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/revgraph"
)

// A workCache holds what is costly to find out again each time that the script is played.
type workCache struct {
	uncommitted *inputs.Work
	tests       map[string]*carried
	rebase      *rebase
	// parts holds searches by their ends. They hold until the options change.
	parts map[[2]string]*Search
}

func newWorkCache() *workCache {
	return &workCache{tests: map[string]*carried{}, parts: map[[2]string]*Search{}}
}

// withWork wraps the search for one failure in the steps that bring the user's own work
// along: a rebased branch before it, and a new test after it.
func (x *Search) withWork(ctx context.Context, q inquiry, search func() (outcome, error)) (outcome, error) {
	if x.options.FindFix || x.session.Settings.NoCheckout {
		return search()
	}
	if o, applies, err := x.followRebase(ctx, q); applies || err != nil {
		return o, err
	}
	o, err := search()
	if err != nil || !o.is(bisect.Found) {
		return o, err
	}
	culprit := x.history.Hash(o.plan.Conclusion.Culprit.Commit)
	return x.behindTest(ctx, q, o, testSource{commit: culprit, name: culprit})
}

// part returns a search of the same history between other ends. With no old one, it has
// those of this search.
func (x *Search) part(old, next string) *Search {
	key := [2]string{old, next}
	part := x.work.parts[key]
	if part == nil {
		part = new(*x)
		part.bounds = revgraph.Bounds{Old: x.bounds.Old, New: next}
		part.options.New = x.history.Commit(next)
		if old != "" {
			part.bounds.Old = []string{old}
			part.bases = part.bounds.Old
			part.options.Old = x.history.Commits(part.bases)
		}
		part.locator = nil
		part.strategy = bisect.New(&x.history.Graph, part.options)
		x.work.parts[key] = part
	}
	part.slots = x.slots
	return part
}

// followHere searches for an inquiry's failure, or for any if it has no question.
func (x *Search) followHere(ctx context.Context, q inquiry) (outcome, error) {
	if q.question == nil {
		return x.ask(q), nil
	}
	return x.follow(ctx, q)
}

// try returns the run that tells how one commit does: a failure, if it has had one. Until
// that is known, it returns the outcome that waits for it.
func (x *Search) try(q inquiry, commit string, purpose bisect.Purpose) (ledger.Run, *outcome) {
	probe := bisect.Probe{Target: bisect.Target{Commit: x.history.Commit(commit)}, Purpose: purpose}
	runs := x.runsAt(q, probe.Target)
	if failures := runs.With(bisect.Bad); len(failures) > 0 {
		return failures[0], nil
	}
	last, hasRun := runs.Last()
	mayFailYet := x.options.Flaky && last.Decided() && len(runs) < min(flakyEndRuns, x.options.MaxRuns/4)
	if hasRun && !mayFailYet {
		return last, nil
	}
	o := x.wanting(probe, q)
	// What else is worth probing depends on the answer.
	o.plan.Start = slices.DeleteFunc(o.plan.Start, func(other bisect.Probe) bool { return other != probe })
	return ledger.Run{}, &o
}

func everyProbe(string, bisect.Purpose) bool { return true }
