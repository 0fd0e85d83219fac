package bisect

import (
	"cmp"
	"slices"
)

const (
	// The defaults stand in for options that are out of range.
	defaultConfidence = 0.99
	defaultMaxRuns    = 1000
	// maxConfidence keeps rounding from passing for certainty.
	maxConfidence = 1 - 1e-9

	// strayShare is the prior weight, relative to a branch's commits, of its fork
	// point looking changed already.
	strayShare = 1.0 / 8
	// hopelessSkips is how many commits, both ends among them, must be skipped
	// with no verdict anywhere before the check is taken to be at fault.
	hopelessSkips = 6

	// With no old end, the search looks at the last firstReach steps, and at
	// reachGrowth times as many whenever it finds no change at the confidence
	// widenAt. That may be low, as the wider range still holds the narrower one.
	firstReach  = 16
	reachGrowth = 4
	widenAt     = 0.8
)

// bayes is the strategy for a check of which one run proves nothing.
type bayes struct {
	*history
	model model
	// steady is the prior of no change.
	steady float64
	// Each end is run endRuns times before anything else, and steadyRuns times
	// before the search ends with no change.
	endRuns, steadyRuns int
	// inRange holds the commits that have all that the old end has.
	inRange commitSet
}

func newBayes(h *history) *bayes {
	x := &bayes{history: h, model: weighRates, steady: steadyRatePrior, steadyRuns: steadyRateRuns}
	if h.opt.Metric {
		x = &bayes{history: h, model: weighLevels, steady: steadyLevelPrior, endRuns: metricEndRuns}
	}
	x.inRange = h.graph.descendants(h.mainline.steps[x.oldest()])
	return x
}

// oldest is the first step of the mainline that can be probed.
func (x *bayes) oldest() int {
	if x.mainline.base.Commit == None {
		return 1
	}
	return 0
}

// A searchState is how a statistical search stands, in the chain that it has got to.
type searchState struct {
	*posterior
	kind stateKind
	// outer is the belief that the change is in this chain, and need the belief
	// that is still to be reached within it.
	outer, need float64

	// A search that goes on probes all steps in must, and beyond those only the
	// ones in among, unless that is empty.
	must, among []int
	// hidden lists the suspects of changeHidden, and mass is their belief.
	hidden []Commit
	mass   float64
}

type stateKind int

const (
	searching stateKind = iota
	// changeFound says that the likeliest cell is one proven step.
	changeFound
	// changeHidden says that skips keep the suspects from being told apart.
	changeHidden
	// nothingChanged says that the ends are alike.
	nothingChanged
	// baseChanged says that a branch proves nothing: it looks changed from the start.
	baseChanged
	// branchUnchanged says that a branch is unchanged up to the merge that ends it.
	branchUnchanged
)

// endings lacks the kinds with which the search goes on.
var endings = map[stateKind]Ending{changeFound: Found, changeHidden: Ambiguous, nothingChanged: NoChange}

func (x *bayes) plan(seen runs, slots []Slot) (Plan, claim) {
	main := x.mainline
	if main.last() <= x.oldest() {
		c := &Conclusion{Ending: NoGoodCommit, Witness: x.opt.New}
		return Plan{Base: main.base.Commit, Conclusion: c}, claim{noisy: true, outOfRuns: c}
	}
	seen = seen.where(func(o Observation) bool { return o.Place == 0 })
	weighed := seen
	if x.opt.Metric {
		weighed = withoutRetest(seen)
	}
	l, from := x.searchMainline(weighed)
	plan := Plan{Base: main.steps[from], Candidates: len(main.brought(from, main.last()))}
	cl := claim{noisy: true, old: main.target(from), new: main.tip}
	if l.kind != changeHidden {
		l.hidden, l.mass = x.suspects(l.posterior, l.need)
	}
	plan.Remaining = len(l.hidden)

	left := x.opt.MaxRuns - len(seen)
	if left <= 0 {
		cl.outOfRuns = x.conclude(l, Ambiguous)
	}
	if endings[l.kind] == "" && left > 0 {
		plan.Start = x.choose(l, seen, slots, left)
		return plan, cl
	}

	c := x.conclude(l, cmp.Or(endings[l.kind], Ambiguous))
	switch c.Ending {
	case Found:
		plan.Remaining = 1
		cl.culprit = c.Culprit
		cl.parent = c.Parent
		cl.retest = l.retester(c)
	case NoChange:
		plan.Remaining = 0
	default:
	}
	// A check that has only ever failed may be failing because of how it is run.
	end, failure := cl.old, Bad
	if x.opt.FindFix {
		end = cl.new
		failure = Good
	}
	if !x.opt.Metric && seen.has(failure) && !seen.has(failure.opposite()) {
		cl.wrongEnds = []Target{end}
	}
	return concluding(c).into(plan, slots), cl
}

// conclude describes an ending.
func (x *bayes) conclude(l searchState, e Ending) *Conclusion {
	c := &Conclusion{Ending: e}
	best := l.likeliest()
	mass := l.mass
	switch e {
	case Found:
		top := l.cells[best]
		c.Culprit = l.target(top.hi)
		c.Parent = l.target(top.lo)
		mass = top.mass
	case NoChange:
		best = -1
		mass = l.steady.mass
	default:
		c.Suspects = slices.Compact(slices.Sorted(slices.Values(l.hidden)))
		c.Untried = l.kind == changeHidden && !x.opt.Thorough && l.hasUntried(c.Suspects)
	}
	c.Confidence = min(l.outer*mass, maxConfidence)
	l.describe(best, c)
	return c
}

// retester returns the way to test the change that was found once more.
func (l searchState) retester(c *Conclusion) retester {
	if c.Rates != nil {
		return retestRates(c.Rates)
	}
	top := l.cells[l.likeliest()]
	size := top.after.mean - top.before.mean
	return retestShift(c.Shift, size*size/top.before.variance())
}

// hasUntried reports whether a thorough search would probe one of the suspects.
func (s *posterior) hasUntried(suspects []Commit) bool {
	return slices.ContainsFunc(s.cells, func(c cell) bool {
		return slices.ContainsFunc(s.window(c).pick(1, true), func(step int) bool {
			_, ok := slices.BinarySearch(suspects, s.steps[step])
			return ok
		})
	})
}

// searchMainline also returns the step that serves as the old end.
func (x *bayes) searchMainline(seen []Observation) (searchState, int) {
	for reach := firstReach; ; reach *= reachGrowth {
		s := &posterior{chain: x.mainline}
		if x.oldest() > 0 {
			s.from = max(x.oldest(), s.last()-reach)
		}
		s.collect(seen, nil)
		s.weigh(x.model, x.steady)
		l := searchState{posterior: s, outer: 1, need: x.opt.Confidence}
		if s.from > x.oldest() {
			if wide, _ := x.compareEnds(searchState{posterior: s, need: widenAt}); wide.kind != searching {
				continue
			}
		}
		if ends, ok := x.compareEnds(l); ok {
			return ends, s.from
		}
		return x.walk(l, seen, false), s.from
	}
}

// compareEnds takes over for as long as it is in doubt that anything changed. The
// ends tell that best, wherever the change is.
func (x *bayes) compareEnds(l searchState) (searchState, bool) {
	first, last := l.cells[0], l.cells[len(l.cells)-1]
	if len(l.cells) == 1 && len(l.skipped) > 0 {
		hopeless := len(l.skipped) >= hopelessSkips && l.isSkipped(l.from) && l.isSkipped(l.last()) && !x.opt.Thorough
		l.must = l.untried(first, x.opt.Thorough)
		if hopeless || len(l.must) == 0 {
			return l.hide(first), true
		}
		return l, true
	}

	// The outer cells are empty once both ends have a verdict.
	blind := l.steady.mass
	for _, c := range []cell{first, last} {
		if l.isSkipped(l.from) && c.lo < l.from || l.isSkipped(l.last()) && len(c.samples) == 0 {
			blind += c.mass
		}
	}
	doubted := blind > 0.5
	if !doubted && x.endRuns == 0 {
		return l, false
	}
	l.must = l.untried(first, x.opt.Thorough)
	if len(l.cells) > 1 {
		l.must = append(l.must, l.untried(last, x.opt.Thorough)...)
	}
	if len(l.must) > 0 {
		return l, true
	}
	ends := []cell{first, l.cells[len(l.cells)-2]}
	slices.SortStableFunc(ends, func(a, b cell) int { return len(a.samples) - len(b.samples) })
	// The margin is for faint changes, which the priors make light of.
	steady := l.steady.mass >= halfway(l.need)
	for _, end := range ends {
		l.among = append(l.among, end.hi)
		if len(end.samples) < x.endRuns || steady && len(end.samples) < x.steadyRuns {
			l.must = append(l.must, end.hi)
		}
	}
	switch {
	case len(l.cells) == 2:
		return l.hide(first, last), true
	case len(l.must) > 0:
	case steady:
		l.kind = nothingChanged
	case blind >= halfway(halfway(l.need)):
		return l.hide(first, last), true
	default:
		return l, doubted
	}
	return l, true
}

// halfway spends half of the doubt that need allows, and keeps the rest for later.
func halfway(need float64) float64 { return (1 + need) / 2 }

// hide ends with the commits of some cells as suspects.
func (l searchState) hide(cells ...cell) searchState {
	l.kind = changeHidden
	for _, c := range cells {
		w := l.window(c)
		l.hidden = append(l.hidden, w.brought(w.lo, w.hi)...)
		l.mass += c.mass
	}
	return l
}
