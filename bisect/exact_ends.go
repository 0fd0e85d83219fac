package bisect

import "slices"

const (
	// tailShare is the part of all weight that counts as little.
	tailShare = 1.0 / 8
	// A release is about as deep as a step if they differ by that depth over releaseReach.
	releaseReach = 2
)

// lacksOldEnd reports that no good commit is known below the window.
func (r *round) lacksOldEnd(w window) bool {
	return w.target(w.lo).Commit == None && (!r.opt.Trusted || len(r.opt.Old) == 0)
}

// findOldEnd checks the new end, and searches on until a commit is good.
func (r *round) findOldEnd(w window) finding {
	if r.verdict(w.tip) == "" && !r.opt.Trusted {
		return wanting(append([]Probe{endProbe(w.tip)}, w.probes(r.pickOlder(w, r.width(w)-1))...)...)
	}
	if want := w.probes(r.pickOlder(w, r.width(w))); len(want) > 0 {
		return wanting(want...)
	}
	if want := w.probes(r.overlooked(w)); len(want) > 0 {
		return wanting(want...)
	}
	return ending(NoGoodCommit, w.steps[1])
}

// overlooked returns steps in the stretches that the search has leapt over. Old commits often
// fail for reasons of their own, so the check may pass only in between. Each stretch reaches
// twice as deep as the one before.
func (r *round) overlooked(w window) []int {
	var tried, picks []int
	for _, steps := range r.steps(w.chain) {
		tried = append(tried, steps...)
	}
	for depth := 1; depth < w.last() && !r.opt.Trusted; depth *= 2 {
		isInside := func(i int) bool { return depth <= w.last()-i && w.last()-i < 2*depth }
		if !slices.ContainsFunc(tried, isInside) {
			picks = append(picks, w.last()-depth)
		}
	}
	return picks
}

// pickOlder cuts the weight, as any search does, so finding a good commit and narrowing down
// from it are one. But once little weight is left below the oldest step that was tried, the
// check may never have passed, and strides that double show that sooner. So do they by hand.
func (r *round) pickOlder(w window, n int) []int {
	picks := w.pick(n, r.opt.Thorough)
	oldest := slices.Min(slices.Concat([]int{w.hi}, w.skips, w.running))
	if !r.opt.Trusted && w.weight(0, oldest) > tailShare*w.weight(0, w.last()) {
		return r.preferReleases(w, picks)
	}
	newer := slices.DeleteFunc(slices.Clone(picks), func(i int) bool { return i < oldest || r.opt.Trusted })
	if strides := w.stepBack(n - len(newer)); len(strides) > 0 {
		return append(newer, strides...)
	}
	return picks
}

// preferReleases moves each pick to the nearest release that is about as deep and untried.
func (r *round) preferReleases(w window, picks []int) []int {
	for k, pick := range picks {
		if r.prior.isHeavy(w.steps[pick]) || r.prior.isHeavy(w.steps[pick+1]) {
			continue // It is meant to settle a suspect.
		}
		reach := (w.last() - pick) / releaseReach
		for _, release := range r.opt.Releases {
			i, isStep := w.index(Target{Commit: release})
			isUntried := isStep && 0 < i && i < w.hi && r.verdict(w.target(i)) == "" && !slices.Contains(w.running, i)
			if distance := max(i-pick, pick-i); isUntried && distance <= reach && (i == pick || !slices.Contains(picks, i)) {
				picks[k] = i
				reach = distance
			}
		}
	}
	return picks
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
