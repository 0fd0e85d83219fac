package bisect

import "slices"

// lacksOldEnd reports that no good commit is known below the window.
func (r *round) lacksOldEnd(w window) bool {
	return w.target(w.lo).Commit == None && (!r.opt.Trusted || len(r.opt.Old) == 0)
}

// findOldEnd checks the new end and then steps back until a commit is good.
func (r *round) findOldEnd(w window) finding {
	if f, ok := r.leapBack(w); ok {
		return f
	}
	if r.verdict(w.tip) == "" && !r.opt.Trusted {
		return wanting(append([]Probe{endProbe(w.tip)}, w.probes(w.stepBack(r.width(w)-1))...)...)
	}
	steps := w.stepBack(r.width(w))
	if len(steps) == 0 {
		steps = w.pick(r.width(w), r.opt.Thorough)
	}
	if want := w.probes(steps); len(want) > 0 {
		return wanting(want...)
	}
	return ending(NoGoodCommit, w.steps[1])
}

// doubtedEnd returns an unprobed end that the verdicts so far all point at.
func (r *round) doubtedEnd() (Target, bool) {
	main := r.mainline
	steps := r.steps(main)
	good, bad := len(steps[Good]), len(steps[Bad])
	// That the new end is bad says nothing against the old one.
	searched := slices.DeleteFunc(steps[Bad], func(i int) bool { return i == main.last() })
	var end Target
	switch {
	case r.opt.Trusted:
	case good == 0 && len(searched) >= r.badsBeforeDoubt():
		end = main.base
	case bad == 0 && good >= doubtAfter:
		end = main.tip
	case good+bad == 0 && len(steps[Skip]) >= doubtAfterSkips:
		end = main.tip
		if r.verdict(end) == Skip {
			end = main.base
		}
	}
	return end, end.Commit != None && r.verdict(end) == ""
}

// untestable reports that both ends and all else were skipped, which points at
// the check and not at the commits.
func (r *round) untestable() bool {
	main := r.mainline
	steps := r.steps(main)
	return !r.opt.Thorough && !r.opt.Trusted && len(steps[Good])+len(steps[Bad]) == 0 &&
		len(steps[Skip]) >= doubtAfterSkips && r.verdict(main.base) == Skip && r.verdict(main.tip) == Skip
}

// wrongEnd deals with an end that gave the other end's verdict.
func (r *round) wrongEnd(w window) (finding, bool) {
	switch {
	case w.lo == 0 && r.verdict(w.base) == Bad:
		return ending(GoodIsBad, w.base.Commit), true
	case r.verdict(w.tip) == Good:
		return ending(BadIsGood, w.tip.Commit), true
	}
	for _, old := range r.opt.Old {
		if end := (Target{Commit: old}); end != w.base && r.verdict(end) == Bad {
			return ending(GoodIsBad, old), true
		}
	}
	return finding{}, false
}
