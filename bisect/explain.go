package bisect

import (
	"cmp"
	"math"
	"slices"
)

// ExplainOptions describe the narrowing of a culprit to its hunks.
type ExplainOptions struct {
	// Options are those of the search. New, FindFix, Confirm, Confidence and MaxRuns
	// count here, the last for the explanation's own runs.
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
// [Unstable] if the base or the hunks do not behave as the search saw.
func NewExplanation(opt ExplainOptions) Strategy {
	x := &explainer{opt: opt, revert: Target{Commit: opt.New, Revert: opt.Found.Culprit.Commit}}
	for file, hunks := range opt.Files {
		x.file = append(x.file, slices.Repeat([]int{file}, hunks)...)
	}
	for _, tie := range opt.Ties {
		x.ties = append(x.ties, union(tie))
	}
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

func (x *explainer) Plan(seen []Observation, slots []Slot) Plan {
	q := x.newRound(seen, slots, false)
	r := q.reduce(nil)
	if q.contradicted(r) && !x.repeats() {
		// Stale files or other probes may be to blame.
		q = x.newRound(runs(seen).where(isolated), slots, true)
		r = q.reduce(nil)
	}

	best := q.smallest(r)
	plan := Plan{Candidates: len(x.file), Remaining: len(best)}
	c := &Conclusion{Explanation: &Explanation{Hunks: best}}
	if _, open := q.nextRevert(); !open {
		c.Explanation.Revert = q.verdicts[x.revert]
	}
	want := q.wanted(r)
	left := x.opt.MaxRuns - len(seen)
	switch {
	case q.contradicted(r):
		c.Ending, c.Explanation = Unstable, &Explanation{Hunks: x.whole()}
	case len(want) == 0:
		c.Ending, c.Explanation.Props = Found, r.props
	case left <= 0:
		c.Ending = Ambiguous
	}
	if c.Ending != "" {
		plan.Conclusion, want = c, nil
	}

	for _, s := range slots {
		if s.Running == nil {
			continue
		}
		if i := slices.IndexFunc(want, func(p Probe) bool { return p.Target == s.Running.Target }); i >= 0 {
			want, left = slices.Delete(want, i, i+1), left-1
		} else {
			plan.Cancel = append(plan.Cancel, s.ID)
		}
	}
	plan.Start = want[:max(0, min(len(want), idleCount(slots), left))]
	return plan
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

// contradicted reports that the verdicts cannot all be right, with the search's.
func (q *explainRound) contradicted(r *reduction) bool {
	base, result := q.opt.Base, q.target(r.set.name())
	if v := q.verdicts[base]; r.refuted || v == Bad || v == Skip {
		return true
	}
	if v := q.verdicts[result]; result != base && (v == Good || v == Skip) {
		return true
	}
	if q.repeats() {
		return false
	}
	for _, of := range q.runs {
		if of.disputed() {
			return true
		}
	}
	return len(q.runs[base].with(Skip))+len(q.runs[result].with(Skip)) >= confirmSkips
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
