package bisect

import "slices"

// stableRuns is how many clean runs must agree to call a check stable. One that
// fails half the time passes for stable one time in four, and is then caught by
// the proof of the search that follows.
const stableRuns = 3

// doubt investigates verdicts that cannot all be right.
func (r *round) doubt() (finding, bool) {
	for _, t := range r.targets {
		if r.here[t].disputed() {
			return r.settle(t), true
		}
	}
	if remedy := r.curedSkips(); remedy != 0 {
		return remedied(remedy), true
	}
	// A bad commit below a good one is possible, but from probes that ran together
	// it more likely shows that they share something.
	steps := r.steps(r.mainline)
	good, bad := steps[Good], steps[Bad]
	if len(good) > 0 && len(bad) > 0 && bad[0] < good[len(good)-1] {
		for _, i := range []int{bad[0], good[len(good)-1]} {
			if t := r.mainline.target(i); !slices.ContainsFunc(r.here[t], alone) {
				return wanting(Probe{Target: t, Purpose: Confirm, Alone: true}), true
			}
		}
	}
	return finding{}, false
}

// settle finds out why a target has two verdicts.
func (r *round) settle(t Target) finding {
	reference := r.here[t].where(isolated)
	if reference.disputed() {
		return remedied(RunFlaky)
	}
	if len(reference) < stableRuns {
		return wanting(Probe{Target: t, Purpose: Confirm, Clean: true, Alone: true})
	}
	if reference.verdict() == Skip {
		return ending(Unstable, t.Commit)
	}
	// A wrong verdict from a probe that ran alone leaves only its files to blame.
	// So does a wrong pass, as probes that collide make each other fail.
	wrong := reference.verdict().opposite()
	wrongPass := (wrong == Good) != r.opt.FindFix
	if slices.ContainsFunc(r.here[t].with(wrong), func(o Observation) bool { return !o.Clean && (o.Alone || wrongPass) }) {
		return remedied(RunClean)
	}
	return remedied(RunAlone)
}
