package bisect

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
	// Each failure may be the tip's, left in the worktree, or that of the place. The
	// oldest commits often fail for reasons of their own, so a newer one is tried too.
	if bad := r.steps(w.chain)[Bad]; len(bad) > 0 && !r.opt.Trusted {
		for _, i := range []int{bad[len(bad)/2], bad[0]} {
			if f := r.blameEnd(w.target(i), Bad, NoGoodCommit); f.waiting() {
				return f
			}
		}
	}
	return ending(NoGoodCommit, w.steps[1])
}

// doubtedEnd returns an unprobed end that the verdicts so far all point at.
func (r *round) doubtedEnd() (Target, bool) {
	main := r.mainline
	steps := r.steps(main)
	good, bad := len(steps[Good]), len(steps[Bad])
	var end Target
	switch {
	case r.opt.Trusted:
	case good == 0 && bad >= doubtAfter:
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
		return r.blameEnd(w.base, Bad, GoodIsBad), true
	case r.verdict(w.tip) == Good:
		return r.blameEnd(w.tip, Good, BadIsGood), true
	}
	for _, old := range r.opt.Old {
		if end := (Target{Commit: old}); end != w.base && r.verdict(end) == Bad {
			return r.blameEnd(end, Bad, GoodIsBad), true
		}
	}
	return finding{}, false
}

// blameEnd rules out our own worktree, first its leftovers and then its place,
// before it says that an end is wrong. A verdict that changes in the usual place
// is a dispute, which doubt takes over.
func (r *round) blameEnd(end Target, wrong Verdict, e Ending) finding {
	here := Probe{Target: end, Purpose: Endpoint, Clean: true, Alone: true}
	there := here
	there.Elsewhere = true
	inside, outside := r.here[end].where(isolated), r.elsewhere[end]
	switch {
	case len(inside) == 0:
		return wanting(here)
	case !r.opt.CanMove:
		return ending(e, end.Commit)
	case len(outside) == 0:
		return wanting(there)
	case outside.disputed():
		return remedied(RunFlaky)
	case !outside.has(wrong.opposite()):
		return ending(e, end.Commit)
	case len(inside) < 2:
		return wanting(here)
	case len(outside) < 2:
		return wanting(there)
	}
	return remedied(RunElsewhere)
}
