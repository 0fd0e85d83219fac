package bisect

import "math"

const (
	// leftoverOdds is how much better runs without leftovers must fit the change than
	// its absence to bear it out, or the reverse to overturn it.
	leftoverOdds = 100
	// A metric's retest stays on one side until that has retestLead values more than
	// the other, as each switch costs a clean run. It gives up at retestPairs of each.
	retestLead, retestPairs = 2, 64
)

// A cleanRetest is Wald's sequential test of a culprit, on runs without leftovers.
type cleanRetest struct {
	// odds are those of the change being real, and next is what to run if they are close.
	odds float64
	next Target
	// runs are those that the odds rest on.
	runs runs
}

// ruleOutLeftovers holds back a culprit until it and its parent have shown the change
// among no files but their own. Stale files can shift a value for good, and verdicts
// that they make come and go with the order of the probes, just like flaky ones.
func (x *bayes) ruleOutLeftovers(l searchState, seen runs, slots []Slot) finding {
	if l.kind != changeFound || x.opt.Confirm == 0 || !seen.cleanIsCheap() {
		return finding{kind: noObjection}
	}
	// A skip by hand ran in no worktree, and stays when the others are dropped.
	seen = seen.where(ranHere)
	own, pure := withoutLeftovers(seen)
	if len(own) == len(seen) {
		return finding{kind: noObjection}
	}
	var c Conclusion
	l.describe(l.likeliest(), &c)
	top := l.cells[l.likeliest()]
	var r cleanRetest
	if culprit, parent := l.target(top.hi), l.target(top.lo); x.opt.Metric {
		r = retestShift(own, culprit, parent, c.Shift, top)
	} else {
		r = retestRates(own, culprit, parent, c.Rates)
	}
	switch {
	case r.odds >= leftoverOdds:
		return finding{kind: noObjection}
	case r.odds <= 1.0/leftoverOdds || len(r.runs.with(Skip)) >= confirmSkips+len(r.runs)/2:
		return remedied(RunClean)
	}
	next := Probe{Target: r.next, Purpose: Confirm, Clean: true}
	for _, s := range slots {
		switch {
		case s.Running != nil && s.Running.Purpose == Confirm:
			return wanting(*s.Running)
		case s.At == r.next && pure[s.ID] == r.next:
			next.Slot, next.Clean = s.ID, false
		case x.opt.Metric && next.Clean && len(r.runs) > 0 && s.ID == r.runs[len(r.runs)-1].Slot:
			// Slots may be on machines of different speeds.
			next.Slot = s.ID
		}
	}
	return wanting(next)
}

// retestRates tests the culprit's rate of failures, and then its parent's.
func retestRates(own runs, culprit, parent Target, rates *Rates) cleanRetest {
	test := func(t Target, rate, rival float64) cleanRetest {
		here := own.where(func(o Observation) bool { return o.Target == t })
		return cleanRetest{next: t, runs: here, odds: math.Exp(math.Log(rate/rival)*float64(len(here.with(Bad))) +
			math.Log((1-rate)/(1-rival))*float64(len(here.with(Good))))}
	}
	before, after := rates.Before.chance(), rates.After.chance()
	if r := test(culprit, after, before); r.odds < leftoverOdds {
		return r
	}
	return test(parent, before, after)
}

// retestShift tests the difference between pairs of new values, which a drifting
// machine moves little. The first run after a switch only warms the worktree up.
func retestShift(own runs, culprit, parent Target, shift *Shift, top cell) cleanRetest {
	r := cleanRetest{next: culprit, runs: own.where(func(o Observation) bool {
		return o.Purpose == Confirm && (o.Target == culprit || o.Target == parent)
	})}
	values := map[Target][]float64{}
	for i, o := range r.runs {
		if r.next = o.Target; i > 0 && r.runs[i-1].Target == o.Target && o.Verdict == Good {
			values[o.Target] = append(values[o.Target], o.Value)
		}
	}
	after, before := values[culprit], values[parent]
	if ahead := len(after) - len(before); ahead >= retestLead {
		r.next = parent
	} else if ahead <= -retestLead {
		r.next = culprit
	}

	size := top.after.mean - top.before.mean
	signal := size * size / top.before.variance()
	// No one pair decides, as it may hold an outlier.
	most := 0.6 * math.Log(leftoverOdds)
	pairs, sum := min(len(after), len(before)), 0.0
	for i := range pairs {
		share := (after[i] - before[i]) / (shift.After - shift.Before)
		sum += min(max((share-0.5)*signal/2, -most), most)
	}
	if r.odds = math.Exp(sum); pairs >= retestPairs && !(r.odds >= leftoverOdds) {
		r.odds = 0
	}
	return r
}

// withoutRetest leaves out the values of [retestShift]. They are no sample of the
// rest, as a clean worktree may be slower or hold less.
func withoutRetest(seen runs) runs {
	ran := seen.where(ranHere)
	own, _ := withoutLeftovers(ran)
	if len(own) == len(ran) {
		return seen
	}
	retried := map[int]bool{}
	for _, o := range own {
		retried[o.Serial] = o.Purpose == Confirm
	}
	return seen.where(func(o Observation) bool { return !retried[o.Serial] })
}

func ranHere(o Observation) bool { return !byHand(o) }

// chance is that of a failure, and is never quite 0 or 1.
func (r Rate) chance() float64 { return (float64(r.Failures) + 0.5) / float64(r.Runs+1) }

// withoutLeftovers returns the runs that met no files but those of their own target,
// and the target of each slot whose last run was one of them.
func withoutLeftovers(seen runs) (own runs, pure map[int]Target) {
	pure = map[int]Target{}
	for _, o := range seen.inOrder() {
		if o.Clean || pure[o.Slot] == o.Target {
			own, pure[o.Slot] = append(own, o), o.Target
		} else {
			delete(pure, o.Slot)
		}
	}
	return own, pure
}
