package bisect

import "slices"

const (
	// stretchDiscount is the assumed chance that a commit between two skips can be
	// tested. It is low because broken commits come in stretches, and above zero
	// so that two unrelated skips do not hide all that lies between them for long.
	stretchDiscount = 1.0 / 8
	// stretchSamples is into how many pieces a stretch of skips is cut before the
	// search gives up on it.
	stretchSamples = 8
)

// A window is the part of a chain that still holds the culprit: the steps after
// lo, up to and with hi.
type window struct {
	*chain
	lo, hi int
	// skips and running are the steps strictly inside that were skipped, and that
	// are being probed. Both ascend.
	skips, running []int
	// reweighed, if set, is the chain with the weights to pick by.
	reweighed *chain
}

// A gap is a run of untried steps between two that were tried.
type gap struct {
	lo, hi int
	weight float64
	probes int
}

// pick returns up to n steps that are worth probing, beside those running.
func (w window) pick(n int, thorough bool) []int {
	if w.reweighed != nil {
		w.chain = w.reweighed
	}
	var picks []int
	if len(w.skips) == 1 && len(w.running) == 0 && n > 0 {
		if i, ok := w.neighbour(w.skips[0]); ok {
			picks = []int{i}
			w.running = []int{i}
		}
	}
	gaps := w.gaps(thorough)
	for range n - len(picks) {
		var best *gap
		for i := range gaps {
			g := &gaps[i]
			if g.probes < g.hi-g.lo-1 && (best == nil || g.piece() > best.piece()) {
				best = g
			}
		}
		if best == nil {
			break
		}
		best.probes++
	}
	for _, g := range gaps {
		picks = append(picks, w.cuts(g.lo, g.hi, g.probes)...)
	}
	return picks
}

func (g *gap) piece() float64 { return g.weight / float64(g.probes+1) }

// neighbour returns the step next to a lone skip, on its heavier side.
func (w window) neighbour(skip int) (int, bool) {
	left := skip-1 > w.lo
	right := skip+1 < w.hi
	if left && (!right || w.weight(w.lo, skip) >= w.weight(skip, w.hi)) {
		return skip - 1, true
	}
	return skip + 1, right
}

func (w window) gaps(thorough bool) []gap {
	tried := slices.Concat([]int{w.lo, w.hi}, w.skips, w.running)
	slices.Sort(tried)
	var gaps []gap
	for i, hi := range tried[1:] {
		lo := tried[i]
		if hi-lo < 2 {
			continue
		}
		g := gap{lo: lo, hi: hi, weight: w.weight(lo, hi)}
		if n := len(w.skips); n > 1 && lo >= w.skips[0] && hi <= w.skips[n-1] {
			if !thorough && (hi-lo)*stretchSamples <= w.skips[n-1]-w.skips[0] {
				continue
			}
			g.weight *= stretchDiscount
		}
		gaps = append(gaps, g)
	}
	return gaps
}

// stepBack returns up to n steps, each twice as far from the tip as the furthest
// that was tried. It returns none once the oldest step was.
func (w window) stepBack(n int) []int {
	oldest := slices.Min(slices.Concat([]int{w.hi}, w.skips, w.running))
	var picks []int
	for oldest > 1 && len(picks) < n {
		oldest = max(1, oldest-max(1, w.last()-oldest))
		picks = append(picks, oldest)
	}
	return picks
}
