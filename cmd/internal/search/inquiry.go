package search

import (
	"context"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
)

// An inquiry is one search within the search: a question, asked of the runs of one variant.
type inquiry struct {
	// question is nil if any failure counts.
	question *state.Question
	// variant is nil if probes test commits as they are.
	variant *variant
	// narrow, if set, comes on top of that. It only imitates the check, whose own runs count
	// beside it.
	narrow *variant
	// locating inquiries only find a place. They prove nothing, and so take no runs for that.
	locating bool
	// strategy, if set, stands in for the session's own.
	strategy bisect.Strategy
}

// A variant changes what some probes run, as by a patch or another command.
type variant struct {
	// name is stored with its runs.
	name string
	// sameAs, if set, names a variant whose runs tested the same code, and so count too.
	sameAs string
	// subject, if set, is shown for them in place of the commit's.
	subject string
	// covers says which probes it changes. The others run as they are.
	covers func(commit string, purpose bisect.Purpose) bool
	alter  func(ctx context.Context, code *worktree.Probe) error
}

// variantsFor returns those that a probe has in this inquiry.
func (q inquiry) variantsFor(commit string, purpose bisect.Purpose) []*variant {
	return slices.DeleteFunc([]*variant{q.variant, q.narrow}, func(v *variant) bool {
		return v == nil || !v.covers(commit, purpose)
	})
}

// nameFor returns their names as one, which is "" for a commit as it is.
func (q inquiry) nameFor(commit string, purpose bisect.Purpose) string {
	var names []string
	for _, v := range q.variantsFor(commit, purpose) {
		names = append(names, v.name)
	}
	return strings.Join(names, ", ")
}

// whole returns the inquiry with the user's own check.
func (q inquiry) whole() inquiry {
	q.narrow = nil
	return q
}

// with returns the inquiry with a changed copy of its question.
func (q inquiry) with(change func(*state.Question)) inquiry {
	question := *q.question
	change(&question)
	q.question = &question
	return q
}

// An outcome is how an inquiry stands.
type outcome struct {
	inquiry inquiry
	plan    bisect.Plan

	// These add to a culprit what [state.Culprit] says of them.
	tests      []state.Test
	changedAt  string
	addsTest   bool
	repairedBy []string

	testAddedBy, testFailsSince, withBranch string
}

// isOpen reports that probes or a remedy must come before anything else is known.
func (o outcome) isOpen() bool { return o.plan.Conclusion == nil }

func (o outcome) is(e bisect.Ending) bool { return !o.isOpen() && o.plan.Conclusion.Ending == e }

// runsOf returns the runs that an inquiry goes by, with their answers to its question.
func (x *Search) runsOf(q inquiry) ledger.Runs {
	return ledger.Ask(x.session, ledger.Asking(x.session, q.question)).ForSearch().Where(q.sees)
}

func (q inquiry) sees(r ledger.Run) bool {
	name := r.Facts.Variant
	isTwin := q.variant != nil && q.variant.sameAs != "" && name == q.variant.sameAs
	isOwn := name == q.nameFor(r.Commit, r.Purpose) || name == q.whole().nameFor(r.Commit, r.Purpose)
	return r.Role == ledger.ByHand || isOwn || isTwin
}

// runsAt returns the runs of the check that an inquiry has for a target.
func (x *Search) runsAt(q inquiry, t bisect.Target) ledger.Runs {
	return x.runsOf(q).Counting().Of(x.history.Hash(t.Commit), x.history.Hash(t.Onto))
}

// ask has a strategy plan an inquiry.
func (x *Search) ask(q inquiry) outcome {
	question := ledger.Asking(x.session, q.question)
	all := ledger.Ask(x.session, question)
	var seen []bisect.Observation
	for _, r := range all.ForSearch().Where(q.sees) {
		target, inHistory := x.history.Target(r.Commit, r.Facts.Onto)
		if !inHistory {
			continue
		}
		o := r.Observation(target)
		if failure, ok := question.(*ledger.Target); ok && r.Role != ledger.ByHand {
			o.LikeBadEnd = failure.Sight(r.Facts) == ledger.Shows && x.isTelling(q.question, all)
		}
		seen = append(seen, o)
	}
	return outcome{inquiry: q, plan: x.strategyFor(q).Plan(seen, all.Slots(x.slots, x.session.Outside))}
}

// isTelling reports that a question's failure was seen in a clean worktree, and says enough
// to be recognised. Stale files can well end a check in silence.
func (x *Search) isTelling(question *state.Question, runs ledger.Runs) bool {
	end, ok := runs.Named(question.Failures[0])
	return ok && end.Facts.Clean && (len(question.Tests) > 0 || len(end.Facts.Evidence.Signature.Keys) > 0)
}

func (x *Search) strategyFor(q inquiry) bisect.Strategy {
	switch {
	case q.strategy != nil && !q.locating:
		return q.strategy
	case !q.locating:
		return x.strategy
	case x.locator == nil:
		options := x.options
		options.Confirm = 0
		options.GrowProof = false
		options.CanMove = false
		options.CanPause = false
		x.locator = bisect.New(&x.history.Graph, options)
	}
	return x.locator
}

// wanting returns an outcome that runs one probe before all else. Meanwhile, other slots
// go on with what the inquiry would do.
func (x *Search) wanting(p bisect.Probe, meanwhile inquiry) outcome {
	all := x.slots
	defer func() { x.slots = all }()
	isRunning := func(s bisect.Slot) bool { return s.Running != nil && *s.Running == p }
	own := slices.IndexFunc(all, isRunning)
	if own < 0 {
		own = slices.IndexFunc(all, func(s bisect.Slot) bool { return s.Running == nil })
	}
	if own >= 0 {
		x.slots = slices.Delete(slices.Clone(all), own, own+1)
	}

	o := x.ask(meanwhile)
	o.plan.Conclusion = nil
	o.plan.Remedy = 0
	// Nothing can be proven or doubted before p is known.
	o.plan.Start = slices.DeleteFunc(o.plan.Start, func(other bisect.Probe) bool {
		return other.Target == p.Target || other.Purpose != bisect.Search
	})
	if own >= 0 && !isRunning(all[own]) {
		o.plan.Start = slices.Insert(o.plan.Start, 0, p)
	}
	return o
}

// endProbe asks for a run of an end.
func (x *Search) endProbe(commit string) bisect.Probe {
	return bisect.Probe{Target: bisect.Target{Commit: x.history.Commit(commit)}, Purpose: bisect.Endpoint}
}

// ending returns an outcome that ends the search because of how one commit behaves.
func (x *Search) ending(q inquiry, e bisect.Ending, witness string) outcome {
	o := x.ask(q)
	o.plan.Start = nil
	o.plan.Remedy = 0
	o.plan.Conclusion = &bisect.Conclusion{Ending: e, Witness: x.history.Commit(witness)}
	return o
}
