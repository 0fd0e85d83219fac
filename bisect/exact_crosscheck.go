package bisect

import (
	"slices"
	"sort"
)

// quickRun is the mean seconds of a run up to which a cross-check is made in full.
const quickRun = 0.5

// crossCheck holds back a culprit that suspects led to, until it is seen that the
// failure lasts from there on.
//
// Say that commit 100 broke a test, 110 mended it and 900 broke it again. Halving 1,000
// commits probes 500 first, and never looks at 100. But 100 is a fine suspect, and comes
// with a proof. So the probes that halving would have made above the culprit are made
// afterwards: all of them if runs are quick, and otherwise the first, unless the search
// has been above the culprit anyway. A good verdict moves the search on by itself.
func (r *round) crossCheck(w window, found finding) finding {
	if !r.opt.CrossCheck {
		return found
	}
	step := w.lo + 1
	for step < w.hi && !slices.Contains(w.brought(step-1, step), found.conclusion.Culprit.Commit) {
		step++
	}
	above := w.halvingAbove(step)
	if !r.runsAreQuick() {
		beenAbove := slices.ContainsFunc(r.steps(w.chain)[Bad], func(i int) bool { return step < i && i < w.last() })
		if beenAbove {
			return found
		}
		above = above[:min(1, len(above))]
	}
	var want []Probe
	for _, i := range above {
		if r.verdict(w.target(i)) == "" {
			want = append(want, Probe{Target: w.target(i), Purpose: Search})
		}
	}
	if len(want) == 0 {
		return found
	}
	return wanting(want...).among(1)
}

// halvingAbove lists the steps after the given one that a search without a prior
// probes on its way there.
func (ch *chain) halvingAbove(step int) []int {
	var above []int
	lo := 0
	hi := ch.last()
	for hi-lo > 1 {
		half := (ch.ends[lo] + ch.ends[hi]) / 2
		cut := lo + sort.Search(hi-lo, func(i int) bool { return ch.ends[lo+i] >= half })
		cut = min(max(cut, lo+1), hi-1)
		if cut < step {
			lo = cut
			continue
		}
		hi = cut
		if cut > step {
			above = append(above, cut)
		}
	}
	return above
}

// runsAreQuick leaves out the runs of a proof, so that none of them reopens the search.
func (r *round) runsAreQuick() bool {
	searching := r.all().where(not(confirms))
	return searching.seconds() <= quickRun*float64(len(searching))
}
