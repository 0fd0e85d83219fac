package bisect

import (
	"cmp"
	"slices"
)

// An explainRound is how an explanation stands, by the runs that it believes.
type explainRound struct {
	*explainer
	slots    []Slot
	runs     map[Target]runs
	verdicts map[Target]Verdict
	// strict says that only isolated runs are believed.
	strict bool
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

func (x *explainer) newRound(seen []Observation, slots []Slot, strict bool) *explainRound {
	q := &explainRound{explainer: x, slots: slots, strict: strict}
	q.runs = map[Target]runs{}
	q.verdicts = map[Target]Verdict{}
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
	r := &reduction{set: q.whole(), file: q.file, ties: q.ties, verdict: func(s Subset) Verdict {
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
