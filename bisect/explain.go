package bisect

import (
	"math"
	"slices"
)

// ExplainOptions describe the narrowing of a culprit to its hunks.
type ExplainOptions struct {
	// Options are those of the search. New, FindFix, Confirm, CanPause, ManyMachines,
	// Confidence and MaxRuns count here, the last for the explanation's own runs.
	Options
	// Found is how the search ended. Its Rates or Shift make probes repeat.
	Found Conclusion
	// Base is what the hunks apply to.
	Base Target
	// Files holds how many hunks each file has. Hunks count on from file to file.
	Files []int
	// Ties holds groups of hunks, counted from 0, that may only build together,
	// the likeliest first. They are hints.
	Ties [][]int
}

// An Explanation is the part of a culprit that matters.
type Explanation struct {
	// Hunks, counted from 0, make the base behave like the culprit. They are all of
	// them if nothing smaller was seen to.
	Hunks []int
	// Props are those of Hunks without which the check gives no verdict, where
	// without any other it gives the old one.
	Props []int
	// Revert is the verdict on the new end without the culprit: Good if that behaves
	// like the old end, also for a fix or a metric. It is empty if runs ran out.
	Revert Verdict
}

// NewExplanation returns a strategy that narrows a culprit to hunks of which none
// can be dropped, and tries reverting it. It must see only its own probes.
//
// It ends as [Found], as [Ambiguous] with its best so far at MaxRuns, or as
// [Unstable] if the base or the hunks do not behave as the search saw. The only remedy
// that it asks for is [Pause].
func NewExplanation(opt ExplainOptions) Strategy {
	opt.Options = opt.withDefaults()
	x := &explainer{opt: opt, revert: Target{Commit: opt.New, Revert: opt.Found.Culprit.Commit}}
	for file, hunks := range opt.Files {
		x.file = append(x.file, slices.Repeat([]int{file}, hunks)...)
	}
	for _, tie := range opt.Ties {
		x.ties = append(x.ties, union(tie))
	}
	// The place has served the search, and the ends of a patch need no further runs.
	x.opt.Places = 0
	x.opt.GrowProof = false
	x.opt.InForce = nil
	x.opt.Metric = opt.Found.Shift != nil
	// The doubt that is allowed is shared among the verdicts on the way.
	doubt := 1 - min(opt.Confidence, maxConfidence)
	x.bar = math.Log((2 + math.Log2(float64(len(x.file)+1))) / doubt)
	return x
}

type explainer struct {
	opt    ExplainOptions
	revert Target
	file   []int
	ties   []hunkSet
	// bar is the log odds at which repeated runs make a verdict.
	bar float64
}

func (x *explainer) repeats() bool { return x.opt.Found.Rates != nil || x.opt.Found.Shift != nil }

func (x *explainer) target(s Subset) Target {
	t := x.opt.Base
	t.Hunks = s
	return t
}

// Plan applies the audit's remedies itself, as they concern only its own few runs: it goes
// on with isolated probes, and believes no others.
func (x *explainer) Plan(seen []Observation, slots []Slot) Plan {
	left := x.opt.MaxRuns - len(seen)
	plan, a := x.audited(x.newRound(seen, slots, false), seen, left)
	needsRemedy := func(p Plan) bool { return p.Remedy != 0 && p.Remedy != Pause }
	if needsRemedy(plan) {
		plan = x.planIsolated(a, seen, left)
	}
	if needsRemedy(plan) || plan.Conclusion != nil && plan.Conclusion.Ending == Unstable {
		plan.Remedy = 0
		plan.Conclusion = &Conclusion{Ending: Unstable, Explanation: &Explanation{Hunks: x.whole()}}
	}
	return plan
}

// planIsolated plans with only the runs that the audit has no doubt of, and asks for more such.
func (x *explainer) planIsolated(a *audit, seen runs, left int) Plan {
	seen = seen.where(a.freeOf(surroundings...))
	plan, _ := x.audited(x.newRound(seen, a.slots, true), seen, left)
	for i := range plan.Start {
		for _, f := range surroundings {
			f.control(a, &plan.Start[i])
		}
	}
	// A probe that was changed in this way no longer looks like the one that is wanted.
	for _, s := range a.slots {
		if s.Running != nil && s.Running.Alone && s.Running.Clean {
			plan.Cancel = slices.DeleteFunc(plan.Cancel, func(id int) bool { return id == s.ID })
		}
	}
	return plan
}

// audited returns the plan of a round once the audit has reviewed it.
func (x *explainer) audited(q *explainRound, seen runs, left int) (Plan, *audit) {
	r := q.reduce(nil)
	plan, c := q.plan(r, left)
	a := newAudit(x.opt.Options, c, seen, q.slots)
	a.purpose = Explain
	return a.review(plan), a
}

func (x *explainer) whole() hunkSet {
	all := make(hunkSet, len(x.file))
	for h := range all {
		all[h] = h
	}
	return all
}
