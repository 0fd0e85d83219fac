package bisect

import (
	"math"
	"slices"
)

// leftoverOdds is how much better runs without leftovers must fit one rate than the
// other, to bear out the rest or to overturn them.
const leftoverOdds = 100

// ruleOutLeftovers holds back a flaky search's culprit until it and its parent have
// shown their rates among no files but their own. Verdicts that stale files make come
// and go with the order of the probes, and so look just like flaky ones.
func (x *statistical) ruleOutLeftovers(l lead, seen runs, slots []Slot) (finding, bool) {
	if l.ending != Found || x.opt.Metric || x.opt.Confirm == 0 || !seen.cleanIsCheap() {
		return finding{}, false
	}
	own, pure := withoutLeftovers(seen)
	if len(own) == len(seen) {
		return finding{}, false
	}
	var c Conclusion
	l.describe(l.likeliest(), &c)
	top, before, after := l.cells[l.likeliest()], c.Rates.Before.chance(), c.Rates.After.chance()
	for _, side := range []struct {
		Target
		rate, rival float64
	}{{l.target(top.hi), after, before}, {l.target(top.lo), before, after}} {
		here := own.where(func(o Observation) bool { return o.Target == side.Target })
		// This is Wald's sequential test.
		odds := math.Exp(math.Log(side.rate/side.rival)*float64(len(here.with(Bad))) +
			math.Log((1-side.rate)/(1-side.rival))*float64(len(here.with(Good))))
		switch {
		case odds >= leftoverOdds:
			continue
		case odds <= 1.0/leftoverOdds || len(here.with(Skip)) >= confirmSkips+len(here)/2:
			return finding{remedy: RunClean}, true
		}
		next := Probe{Target: side.Target, Purpose: Confirm, Clean: true}
		for _, s := range slots {
			if s.At == side.Target && pure[s.ID] == side.Target {
				next.Slot, next.Clean = s.ID, false
			}
		}
		return wanting(next), true
	}
	return finding{}, false
}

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

// curedByCleaning reports that the check first passed when it was run clean and
// alone, on a target where it had not among leftovers.
func curedByCleaning(seen runs, pass Verdict) bool {
	seen = seen.inOrder()
	first := slices.IndexFunc(seen, func(o Observation) bool { return o.Verdict == pass })
	return first > 0 && isolated(seen[first]) && slices.ContainsFunc(seen[:first], func(o Observation) bool {
		return o.Target == seen[first].Target && !o.Clean
	})
}

// blameWorktree tries the end that should pass clean, and then in another place,
// before a search ends without having seen the check pass at all.
func (x *statistical) blameWorktree(l lead, inside, outside runs) finding {
	end, pass := l.target(l.from), Good
	if x.opt.FindFix && !x.opt.Metric {
		end, pass = x.mainline.tip, Bad
	}
	passes := len(outside.with(pass))
	next := Probe{Target: end, Purpose: Endpoint, Clean: true, Alone: true}
	switch {
	case curedByCleaning(inside, pass):
		return finding{remedy: RunClean}
	case l.ending == "" || inside.has(pass) || end.Commit == None:
		return finding{}
	case !slices.ContainsFunc(inside, func(o Observation) bool { return o.Target == end && o.Clean }):
		return wanting(next)
	case !x.opt.CanMove || len(outside)-passes >= placeRuns:
		return finding{}
	case passes >= placeRuns:
		return finding{remedy: RunElsewhere}
	}
	next.Elsewhere = true
	return wanting(next)
}
