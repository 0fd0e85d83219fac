package bisect

import (
	"math"
	"slices"
)

const (
	// retestOdds is how much better controlled runs must fit the change than its absence
	// to bear it out, or the reverse to overturn it.
	retestOdds = 100
	// A metric's retest stays on one side until that has retestLead values more than
	// the other, as each switch may cost a clean run. It gives up at retestPairs of each.
	retestLead  = 2
	retestPairs = 64
)

// A retester is a statistical strategy's way to compare the runs of two targets.
type retester func(culprit, parent sideRuns) retest

// sideRuns are the controlled runs of one side of a change, in the order of time.
type sideRuns struct {
	target Target
	runs   runs
}

// A retest is Wald's sequential test of a change.
type retest struct {
	// odds are those of the change being real, and next is what to run if they are close.
	odds float64
	next Target
	// runs are those that the odds rest on.
	runs runs
}

// proveByRetest wants the change to show in runs that are free of every factor that the
// search has met. Stale files or a broken machine can shift a value for good, and verdicts
// that they or neighbours cause come and go with the order of the probes, like flaky ones.
func (a *audit) proveByRetest() finding {
	ran, pure := asCleanRuns(a.ran)
	var met []*factor
	for _, f := range []*factor{leftovers, neighbours, machine} {
		if !ran.every(a.freeOf(f)) {
			met = append(met, f)
		}
	}
	if len(met) == 0 {
		return accepted()
	}

	_, passing := a.sides()
	side := func(t Target) sideRuns {
		factors := met
		if t == passing && !a.opt.Metric {
			// Neighbours cannot make a check pass.
			factors = slices.DeleteFunc(slices.Clone(met), func(f *factor) bool { return f == neighbours })
		}
		return sideRuns{t, ran.of(t).where(a.freeOf(factors...))}
	}
	r := a.claim.retest(side(a.claim.culprit), side(a.claim.parent))
	switch {
	case r.odds >= retestOdds:
		return accepted()
	case r.odds <= 1.0/retestOdds || len(r.runs.with(Skip)) >= confirmSkips+len(r.runs)/2:
		// The runs that made the culprit look changed are the wrong ones.
		misleading := ran.of(a.claim.culprit, a.claim.parent).where(func(o Observation) bool {
			return o.Verdict == Bad || a.opt.Metric
		})
		if f := a.blame(misleading, met...); f.remedy != RunFlaky {
			return f
		}
		return remedied(met[0].remedy)
	}

	next := a.control(r.next, met...)
	for _, s := range a.slots {
		switch {
		case s.Running != nil && s.Running.Purpose == a.purpose:
			return wanting(*s.Running)
		case a.opt.ManyMachines && s.ID != next.Slot:
		case s.At == r.next && pure[s.ID] == r.next:
			next.Slot = s.ID
			next.Clean = false
			return wanting(next)
		case a.opt.Metric && len(r.runs) > 0 && s.ID == r.runs[len(r.runs)-1].Slot:
			// Slots may be on machines of different speeds.
			next.Slot = s.ID
		}
	}
	return wanting(next)
}

// asCleanRuns also counts as clean the runs that met no files but those of their own
// target. It returns the target of each slot whose last run was such a one.
func asCleanRuns(ordered runs) (marked runs, pure map[int]Target) {
	pure = map[int]Target{}
	for _, o := range ordered {
		o.Clean = o.Clean || pure[o.Slot] == o.Target
		delete(pure, o.Slot)
		if o.Clean {
			pure[o.Slot] = o.Target
		}
		marked = append(marked, o)
	}
	return marked, pure
}

// retestRates tests the culprit's rate of failures, and then its parent's.
func retestRates(rates *Rates) retester {
	test := func(side sideRuns, rate, rival float64) retest {
		logOdds := math.Log(rate/rival) * float64(len(side.runs.with(Bad)))
		logOdds += math.Log((1-rate)/(1-rival)) * float64(len(side.runs.with(Good)))
		return retest{odds: math.Exp(logOdds), next: side.target, runs: side.runs}
	}
	return func(culprit, parent sideRuns) retest {
		before, after := rates.Before.chance(), rates.After.chance()
		if r := test(culprit, after, before); r.odds < retestOdds {
			return r
		}
		return test(parent, before, after)
	}
}

// chance is that of a failure, and is never quite 0 or 1.
func (r Rate) chance() float64 { return (float64(r.Failures) + 0.5) / float64(r.Runs+1) }

// retestShift tests the difference between pairs of new values, which a drifting machine
// moves little. signal is the square of the shift, in standard deviations of the noise.
func retestShift(shift *Shift, signal float64) retester {
	return func(culprit, parent sideRuns) retest {
		r := retest{next: culprit.target, runs: slices.Concat(culprit.runs, parent.runs).where(confirms).inOrder()}
		values := map[Target][]float64{}
		for i, o := range r.runs {
			r.next = o.Target
			// The first run after a switch only warms the worktree up.
			if i > 0 && r.runs[i-1].Target == o.Target && o.Verdict == Good {
				values[o.Target] = append(values[o.Target], o.Value)
			}
		}
		after, before := values[culprit.target], values[parent.target]
		if ahead := len(after) - len(before); ahead >= retestLead {
			r.next = parent.target
		} else if ahead <= -retestLead {
			r.next = culprit.target
		}

		// No one pair decides, as it may hold an outlier.
		most := 0.6 * math.Log(retestOdds)
		pairs := min(len(after), len(before))
		var logOdds float64
		for i := range pairs {
			share := (after[i] - before[i]) / (shift.After - shift.Before)
			logOdds += min(max((share-0.5)*signal/2, -most), most)
		}
		r.odds = math.Exp(logOdds)
		if pairs >= retestPairs && !(r.odds >= retestOdds) {
			r.odds = 0
		}
		return r
	}
}

// withoutRetest leaves out the values of [retestShift] where they are no sample of the
// rest: a clean worktree may be slower or hold less, and a run that is alone is faster.
func withoutRetest(seen runs) runs {
	ran, _ := asCleanRuns(seen.where(not(byHand)).inOrder())
	if ran.every(func(o Observation) bool { return o.Clean && o.Alone }) {
		return seen
	}
	searched := gather(seen.with(Good).where(not(confirms))).here
	return seen.where(func(o Observation) bool { return !confirms(o) || len(searched[o.Target]) == 0 })
}
