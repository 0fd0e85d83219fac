package bisect

import (
	"maps"
	"math"
	"slices"
)

const (
	// cellCuts is how many steps inside a cell are considered for a probe, if the
	// cell has at least minorMass. Otherwise one is.
	cellCuts  = 7
	minorMass = 0.01
	// leastGain keeps rounding errors from ranking probes that teach nothing.
	leastGain = 1e-12
	// stayGain is about what any number of runs on one commit can teach, in nats.
	stayGain = 1
)

// An option is a step that could be probed next.
type option struct {
	step int
	// gain is what one run there teaches about the change, in nats.
	gain float64
	// changed is the belief that the step has the change.
	changed float64
}

// An outlook sums up what cells expect of one run, each weighted by its belief.
type outlook struct {
	forecast
	entropy float64
}

func (o outlook) plus(p outlook, weight float64) outlook {
	return outlook{o.forecast.plus(p.forecast, weight), o.entropy + weight*p.entropy}
}

// options rates the steps that are worth a thought, and those in also. The gain is
// mostly the mutual information of a run and the change.
func (s *posterior) options(thorough bool, also []int) []option {
	sure := func(f forecast) outlook { return outlook{f, s.surprise(f, f) - f.infoGain} }
	total := outlook{}.plus(sure(s.steady.before), s.steady.mass)
	flips := make([]outlook, len(s.cells))
	for i, c := range s.cells {
		before := sure(c.before)
		total = total.plus(before, c.mass)
		flips[i] = sure(c.after).plus(before, -1)
	}

	top := s.cells[s.likeliest()]
	var options []option
	var changed float64
	for i, c := range s.cells {
		steps := s.worthProbing(c, thorough)
		for _, step := range also {
			if c.lo < step && step <= c.hi && !slices.Contains(steps, step) {
				steps = append(steps, step)
			}
		}
		for _, step := range steps {
			var part float64
			if c.mass > 0 {
				part = c.mass * (s.upTo(step) - s.upTo(c.lo)) / (s.upTo(c.hi) - s.upTo(c.lo))
			}
			at := total.plus(flips[i], part)
			gain := s.surprise(at.forecast, at.forecast) - at.entropy + s.edge(top, step, at.forecast)
			options = append(options, option{step, max(gain*s.appeal(at.forecast), leastGain), changed + part})
		}
		total = total.plus(flips[i], c.mass)
		changed += c.mass
	}
	return options
}

// edge is what a run adds by setting a single leading step against its rivals
// alone, where all is what everything together expects. Mutual information fades
// as the leader nears certainty, while the odds for it can still grow. The sum of
// the two is the extrinsic Jensen-Shannon divergence.
func (s *posterior) edge(top cell, step int, all forecast) float64 {
	if top.hi-top.lo != 1 || top.mass > maxConfidence {
		return 0
	}
	own := top.before
	if step >= top.hi {
		own = top.after
	}
	rivals := forecast{}.plus(all.plus(own, -top.mass), 1/(1-top.mass))
	return top.mass * (s.surprise(own, rivals) - s.surprise(own, all))
}

func (s *posterior) worthProbing(c cell, thorough bool) []int {
	w := s.window(c)
	var steps []int
	switch {
	case len(w.skips) > 0:
		steps = w.pick(1, thorough)
	case c.mass >= minorMass:
		steps = w.divide(w.lo, w.hi, max(0, min(cellCuts, w.hi-w.lo-1)))
	case w.hi-w.lo > 1:
		steps = w.divide(w.lo, w.hi, 1)
	}
	if c.lo < s.from && s.from < c.hi {
		steps = append(steps, s.from)
	}
	if c.lo < c.hi {
		steps = append(steps, c.hi)
	}
	return slices.DeleteFunc(steps, func(i int) bool { return i < s.reachLo || i > s.reachHi || s.isSkipped(i) })
}

// overlap is the part of what o would teach that a run of p is about to. It is
// the squared correlation of their having the change, times how well one run of p
// tells that.
func (o option) overlap(p option) float64 {
	lo, hi := min(o.changed, p.changed), max(o.changed, p.changed)
	alike := 1.0
	if o.step != p.step {
		alike = lo * (1 - hi) / max(hi*(1-lo), leastGain)
	}
	return alike * min(max(p.gain/max(coinSurprise(p.changed, p.changed), leastGain), 0.1), 0.9)
}

// paceAfter is the share of its gain that o gives in each run's time if it first
// takes a setup that lasts so many runs. The runs that follow there share the setup,
// but each teaches less than the last, so it counts on the stay that pays best.
func (o option) paceAfter(setup float64) float64 {
	// A stay is worth at most limit times its first run.
	limit := max(1, stayGain/o.gain)
	runs := max(1, math.Sqrt(setup*(limit-1)))
	worth := runs * limit / (runs - 1 + limit)
	return worth / (setup + runs)
}

// choose returns at most limit probes, counting those that are running.
func (x *bayes) choose(l searchState, seen []Observation, slots []Slot, limit int) []Probe {
	var idle []Slot
	var pending []int
	for _, s := range slots {
		if s.Running == nil {
			idle = append(idle, s)
		} else if step, ok := l.index(s.Running.Target); ok {
			pending = append(pending, step)
		}
	}
	limit = min(len(idle), limit-(len(slots)-len(idle)))
	if limit <= 0 {
		return nil
	}

	options := l.options(x.opt.Thorough, slices.Concat(pending, l.must, l.among))
	worth := make([]float64, len(options))
	for i, o := range options {
		if len(l.among) == 0 && !l.isSkipped(o.step) || slices.Contains(l.among, o.step) {
			worth[i] = o.gain
		}
	}
	must := slices.Clone(l.must)
	expect := func(step int) {
		must = slices.DeleteFunc(must, func(i int) bool { return i == step })
		if at := slices.IndexFunc(options, func(o option) bool { return o.step == step }); at >= 0 {
			for i, o := range options {
				worth[i] *= 1 - o.overlap(options[at])
			}
		}
	}
	for _, step := range pending {
		expect(step)
	}

	setup := setupCost(seen)
	var probes []Probe
	for len(probes) < limit {
		step, slot, best := 0, 0, 0.0
		for i, o := range options {
			value := worth[i]
			if len(must) > 0 {
				value = 0
				if slices.Contains(must, o.step) {
					value = 1 / float64(1+slices.Index(must, o.step))
				}
			}
			at := slices.IndexFunc(idle, func(s Slot) bool { return s.At == l.target(o.step) })
			if at < 0 {
				value *= o.paceAfter(setup)
			}
			if value > best {
				step = o.step
				slot = at
				best = value
			}
		}
		if best == 0 {
			break
		}
		p := Probe{Target: l.target(step), Purpose: Search}
		if l.chain == x.mainline && (step == l.from || step == l.last()) {
			p.Purpose = Endpoint
		}
		if slot >= 0 {
			p.Slot = idle[slot].ID
			idle = slices.Delete(idle, slot, slot+1)
		}
		probes = append(probes, p)
		expect(step)
	}
	// Those that stay come first, so that none that moves takes their slot.
	slices.SortStableFunc(probes, func(a, b Probe) int { return min(b.Slot, 1) - min(a.Slot, 1) })
	return probes
}

// setupCost is how long it takes to check out and build another commit, in runs of
// the check.
func setupCost(seen []Observation) float64 {
	setups := map[Target]float64{}
	var checks []float64
	for _, o := range seen {
		if o.Verdict != Skip && o.SetupCost > setups[o.Target] {
			setups[o.Target] = o.SetupCost
		}
		if o.Verdict != Skip && o.CheckCost > 0 {
			checks = append(checks, o.CheckCost)
		}
	}
	if len(setups) == 0 || len(checks) == 0 {
		return 0
	}
	return min(median(slices.Collect(maps.Values(setups)))/median(checks), 1000)
}

// median sorts values, of which there must be some.
func median(values []float64) float64 {
	slices.Sort(values)
	return values[(len(values)-1)/2]/2 + values[len(values)/2]/2
}

// coinSurprise is the cross entropy of an event of chance p that is taken to have
// chance guess, in nats.
func coinSurprise(p, guess float64) float64 {
	return -p*math.Log(max(guess, leastGain)) - (1-p)*math.Log(max(1-guess, leastGain))
}
