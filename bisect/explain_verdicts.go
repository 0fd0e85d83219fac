package bisect

import (
	"maps"
	"math"
	"slices"
)

const (
	// leastPairs is how many pairs of measurements a verdict takes, so that no
	// outlier makes one.
	leastPairs = 3
	// patience is how many runs may leave a subset undecided before it counts as
	// unresolved. A flaky check gets as many more as its search took.
	patience = 60
)

// verdictRule returns what sums up the runs of a target: Bad if it behaves like the
// culprit, Good if like its parent, and no verdict while more runs are needed.
func (q *explainRound) verdictRule(seen []Observation) func(Target) Verdict {
	switch found := q.opt.Found; {
	case found.Shift != nil:
		return q.byValues(seen)
	case found.Rates != nil:
		return q.byRates()
	case q.opt.FindFix:
		return func(t Target) Verdict { return q.runs[t].verdict().opposite() }
	default:
		return func(t Target) Verdict { return q.runs[t].verdict() }
	}
}

// decide turns the log odds of Bad, after some runs of t, into a verdict.
func (q *explainRound) decide(t Target, odds float64, limit int) Verdict {
	all := q.runs[t]
	switch skips := len(all.with(Skip)); {
	case odds >= q.bar:
		return Bad
	case odds <= -q.bar:
		return Good
	case skips == len(all) && skips >= 2, len(all) >= limit:
		return Skip
	default:
		return ""
	}
}

// byRates starts from the rates that the search saw on either side. Those may rest
// on few runs, so each target is judged again with the runs of the others added.
func (q *explainRound) byRates() func(Target) Verdict {
	add := func(r *Rates, t Target, sign int) {
		verdict := q.byRate(t, *q.opt.Found.Rates)
		if t == q.revert || verdict != Good && verdict != Bad {
			return
		}
		side := &r.Before
		if verdict == Bad {
			side = &r.After
		}
		side.Failures += sign * len(q.runs[t].with(Bad))
		side.Runs += sign * len(q.runs[t].where(hasVerdict))
	}
	pooled := *q.opt.Found.Rates
	for t := range q.runs {
		add(&pooled, t, 1)
	}
	return func(t Target) Verdict {
		others := pooled
		add(&others, t, -1)
		return q.byRate(t, others)
	}
}

// byRate weighs a target's failures against two rates, allowing for how few runs
// those rest on.
func (q *explainRound) byRate(t Target, r Rates) Verdict {
	failed, passed := float64(len(q.runs[t].with(Bad))), float64(len(q.runs[t].with(Good)))
	chance := func(r Rate) float64 {
		a, b := float64(r.Failures)+0.5, float64(r.Runs-r.Failures)+0.5
		return logBeta(a+failed, b+passed) - logBeta(a, b)
	}
	searched := q.opt.Found.Rates.Before.Runs + q.opt.Found.Rates.After.Runs
	odds, limit := chance(r.After)-chance(r.Before), patience+searched
	if failed+passed >= float64(limit) && math.Abs(odds) >= q.bar/3 {
		// The counts behind the rates bound the odds, so more runs would not lift them.
		odds = math.Copysign(q.bar, odds)
	}
	return q.decide(t, odds, limit)
}

func logBeta(a, b float64) float64 {
	logGamma := func(x float64) float64 { y, _ := math.Lgamma(x); return y }
	return logGamma(a) + logGamma(b) - logGamma(a+b)
}

// control returns what a target's values are compared with.
func (q *explainRound) control(t Target) Target {
	if t == q.revert {
		return Target{Commit: t.Commit}
	}
	return q.opt.Base
}

// byValues asks whether a target makes at least half of the culprit's shift. Each
// value is compared with that of the control just before it in the same slot,
// because the machine need not be as fast as it was during the search.
func (q *explainRound) byValues(seen []Observation) func(Target) Verdict {
	shift := q.opt.Found.Shift.After - q.opt.Found.Shift.Before
	shares := map[Target][]float64{}
	last := map[int]Observation{}
	for _, o := range runs(seen).inOrder() {
		if c := last[o.Slot]; passed(o) && passed(c) && c.Target == q.control(o.Target) && c.Target != o.Target {
			share := (o.Value - c.Value) / shift
			if o.Target == q.revert {
				share++
			}
			shares[o.Target] = append(shares[o.Target], share)
		}
		last[o.Slot] = o
	}
	var steps []float64
	for list := range maps.Values(shares) {
		for i := 1; i < len(list); i++ {
			steps = append(steps, math.Abs(list[i]-list[i-1]))
		}
	}
	// Few steps may be small by chance.
	var noise float64
	if len(steps) > 0 {
		noise = median(steps) / medianStep * (1 + 3/float64(len(steps)))
	}

	return func(t Target) Verdict {
		if t == q.opt.Base && q.runs[t].has(Good) {
			return Good
		}
		var odds float64
		limit := q.bar / (leastPairs - 0.5)
		for _, share := range shares[t] {
			odds += min(max((share-0.5+1e-6)/max(noise*noise, leastScatter), -limit), limit)
		}
		if control := q.runs[q.control(t)]; t == q.revert && len(control) >= 2 && !control.has(Good) {
			return Skip
		}
		return q.decide(t, odds, patience)
	}
}

// repeat asks every slot for a run of t. For a metric, each takes turns between t
// and its control.
func (q *explainRound) repeat(t Target) []Probe {
	if q.opt.Found.Shift == nil || len(q.slots) == 0 {
		return slices.Repeat([]Probe{{Target: t, Purpose: Explain}}, max(1, len(q.slots)))
	}
	last := map[int]Observation{}
	for _, o := range slices.Concat(slices.Collect(maps.Values(q.runs))...).inOrder() {
		last[o.Slot] = o
	}
	// Probes that are running come first, so that each is matched with its own.
	var running, idle []Probe
	for _, s := range q.slots {
		p := Probe{Target: q.control(t), Purpose: Explain, Slot: s.ID}
		if last[s.ID].Target == p.Target {
			p.Target = t
		}
		if s.Running == nil {
			idle = append(idle, p)
		} else if s.Running.Target == p.Target {
			running = append(running, p)
		}
	}
	// A slot whose probe is about to be cancelled has work to do after that.
	return append(append(running, idle...), Probe{Target: q.control(t), Purpose: Explain})
}
