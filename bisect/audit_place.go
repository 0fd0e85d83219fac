package bisect

import "slices"

// placeRuns is how many runs in another place must agree.
const placeRuns = 2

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
func (x *bayes) blameWorktree(l searchState, inside, outside runs) finding {
	end, pass := l.target(l.from), Good
	if x.opt.FindFix && !x.opt.Metric {
		end, pass = x.mainline.tip, Bad
	}
	passes := len(outside.with(pass))
	next := Probe{Target: end, Purpose: Endpoint, Clean: true, Alone: true}
	switch {
	case curedByCleaning(inside, pass):
		return remedied(RunClean)
	case l.ending() == "" || inside.has(pass) || end.Commit == None:
		return finding{kind: noObjection}
	case !slices.ContainsFunc(inside, func(o Observation) bool { return o.Target == end && o.Clean }):
		return wanting(next)
	case !x.opt.CanMove || len(outside)-passes >= placeRuns:
		return finding{kind: noObjection}
	case passes >= placeRuns:
		return remedied(RunElsewhere)
	}
	next.Elsewhere = true
	return wanting(next)
}
