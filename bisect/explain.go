package bisect

import (
	"cmp"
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
	x := &explainer{opt: opt, revert: Target{Commit: opt.New, Revert: opt.Found.Culprit.Commit}}
	for file, hunks := range opt.Files {
		x.file = append(x.file, slices.Repeat([]int{file}, hunks)...)
	}
	for _, tie := range opt.Ties {
		x.ties = append(x.ties, union(tie))
	}
	// The place has served the search, and the ends of a patch need no further runs.
	x.opt.CanMove = false
	x.opt.GrowProof = false
	x.opt.InForce = nil
	x.opt.Metric = opt.Found.Shift != nil
	if opt.MaxRuns <= 0 {
		x.opt.MaxRuns = defaultMaxRuns
	}
	// The doubt that is allowed is shared among the verdicts on the way.
	doubt := 1 - min(cmp.Or(max(opt.Confidence, 0), defaultConfidence), maxConfidence)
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

// An explainRound is how an explanation stands, by the runs that it believes.
type explainRound struct {
	*explainer
	slots    []Slot
	runs     map[Target]runs
	verdicts map[Target]Verdict
	// strict says that only isolated runs are believed.
	strict bool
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
	seen = slices.Clone(seen)
	for i, o := range seen {
		if x.opt.Metric && !measures(o) {
			seen[i].Verdict = Skip
		}
	}
	left := x.opt.MaxRuns - len(seen)
	plan, a := x.audited(x.newRound(seen, slots, false), seen, left)
	if plan.Remedy != 0 && plan.Remedy != Pause {
		seen = runs(seen).where(a.freeOf(surroundings...))
		plan, _ = x.audited(x.newRound(seen, slots, true), seen, left)
		for i, p := range plan.Start {
			plan.Start[i] = a.control(p.Target, surroundings...)
			plan.Start[i].Slot = cmp.Or(plan.Start[i].Slot, p.Slot)
		}
		// The probe that is running was changed in the same way.
		plan.Cancel = slices.DeleteFunc(plan.Cancel, func(id int) bool {
			return slices.ContainsFunc(slots, func(s Slot) bool { return s.ID == id && s.Running.Alone && s.Running.Clean })
		})
	}
	if plan.Remedy != 0 && plan.Remedy != Pause || plan.Conclusion != nil && plan.Conclusion.Ending == Unstable {
		plan.Remedy = 0
		plan.Conclusion = &Conclusion{Ending: Unstable, Explanation: &Explanation{Hunks: x.whole()}}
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

// plan takes the runs at their word. left is how many more may follow.
func (q *explainRound) plan(r *reduction, left int) (Plan, claim) {
	best := q.smallest(r)
	plan := Plan{Candidates: len(q.file), Remaining: len(best)}
	explanation := Explanation{Hunks: best}
	if _, open := q.nextRevert(); !open {
		explanation.Revert = q.verdicts[q.revert]
	}
	result := q.target(r.set.name())
	c := claim{noisy: q.repeats(), old: q.opt.Base, new: q.target(q.whole().name())}
	if left <= 0 {
		c.outOfRuns = &Conclusion{Ending: Ambiguous, Explanation: &explanation}
	}

	want := q.wanted(r)
	wrong := q.wrongEnds(r)
	switch {
	case len(wrong) > 0:
		plan.Conclusion = &Conclusion{Ending: Unstable}
		if !q.repeats() {
			c.wrongEnds = wrong
		}
	case len(want) == 0:
		minimal := explanation
		minimal.Props = r.props
		plan.Conclusion = &Conclusion{Ending: Found, Explanation: &minimal}
		if !q.repeats() && len(r.set) > 0 {
			c.culprit = result
			c.parent = q.opt.Base
			c.shaky = q.keptByFailures(r.set)
		}
	default:
		plan.Conclusion = c.outOfRuns
	}
	if plan.Conclusion != nil {
		want = nil
	}

	for _, s := range q.slots {
		if s.Running == nil {
			continue
		}
		if i := slices.IndexFunc(want, func(p Probe) bool { return p.Target == s.Running.Target }); i >= 0 {
			want = slices.Delete(want, i, i+1)
			left--
		} else {
			plan.Cancel = append(plan.Cancel, s.ID)
		}
	}
	plan.Start = want[:max(0, min(len(want), idleCount(q.slots), left))]
	return plan, c
}

func (x *explainer) whole() hunkSet {
	all := make(hunkSet, len(x.file))
	for h := range all {
		all[h] = h
	}
	return all
}

func (x *explainer) newRound(seen []Observation, slots []Slot, strict bool) *explainRound {
	q := &explainRound{explainer: x, slots: slots, runs: map[Target]runs{}, verdicts: map[Target]Verdict{}, strict: strict}
	for _, o := range seen {
		q.runs[o.Target] = append(q.runs[o.Target], o)
	}
	judge := q.verdictRule(seen)
	for t := range q.runs {
		q.verdicts[t] = judge(t)
	}
	return q
}

// reduce plays the reduction, with some verdicts assumed.
func (q *explainRound) reduce(assumed map[Subset]Verdict) *reduction {
	r := &reduction{file: q.file, ties: q.ties, verdict: func(s Subset) Verdict {
		return cmp.Or(q.verdicts[q.target(s)], assumed[s])
	}}
	r.named = func(s Subset) (named hunkSet) {
		for _, o := range q.runs[q.target(s)] {
			hunks, _ := o.Named.Indexes(len(q.file)) // A hint that is wrong is none.
			named = union(named, hunks)
		}
		return named
	}
	r.run()
	return r
}

// wrongEnds returns the base and the result if they do not behave as the search saw.
func (q *explainRound) wrongEnds(r *reduction) []Target {
	var wrong []Target
	base, result := q.opt.Base, q.target(r.set.name())
	if v := q.verdicts[base]; v == Bad || v == Skip {
		wrong = append(wrong, base)
	}
	if v := q.verdicts[result]; result != base && (v == Good || v == Skip) {
		wrong = append(wrong, result)
	}
	return wrong
}

// keptByFailures lists the subsets that keep a hunk in the set by never having passed.
func (q *explainRound) keptByFailures(set hunkSet) []Target {
	var targets []Target
	for _, h := range set {
		t := q.target(set.without(hunkSet{h}).name())
		if q.opt.Confirm > 0 && t != q.opt.Base && crowdedOut(q.runs[t]) {
			targets = append(targets, t)
		}
	}
	return targets
}

// smallest returns the best result so far. Probes that ran ahead count too, until
// the reduction is through.
func (q *explainRound) smallest(r *reduction) hunkSet {
	best := r.set
	for t, v := range q.verdicts {
		if v != Bad || t.Hunks == "" || !r.halted {
			continue
		}
		set, err := t.Hunks.Indexes(len(q.file))
		if err == nil && cmp.Or(cmp.Compare(len(set), len(best)), slices.Compare(set, best)) < 0 {
			best = set
		}
	}
	return best
}
