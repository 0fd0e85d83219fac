package bisect

import (
	"cmp"
	"maps"
	"slices"
)

const (
	// skipTries is how often a skipped commit is run before it may hide the
	// answer, and luckySkipTries the same once skips are known to come by chance.
	skipTries      = 2
	luckySkipTries = 6
	// skipsPerVerdict is how many skips each verdict of a commit makes up for.
	skipsPerVerdict = 5
)

// A posterior is what a statistical search believes about one chain.
type posterior struct {
	*chain
	// from is the oldest step that is looked at, and stray the prior weight of its
	// being changed already, which a branch can be for reasons of its own.
	from  int
	stray float64

	// cells ascend, and cover the chain and all samples around it.
	cells []cell
	// skipped lists the steps that gave no verdict, ascending, and retry holds
	// those that deserve another run.
	skipped []int
	retry   map[int]bool

	// steady is the belief that nothing changed. Its bounds mean nothing.
	steady cell
	// Probes outside the steps reachLo to reachHi say nothing about the change.
	reachLo, reachHi int
	reading
}

// A sample is a run with a verdict, at a step of a chain. The runs that led into
// a branch lie outside its steps, in their old order.
type sample struct {
	*Observation
	step int
}

// A cell holds the steps after lo, up to and with hi. No step in between has a
// verdict, so the runs so far cannot tell its commits apart.
type cell struct {
	lo, hi int
	// samples are those at hi. Only the last cell has none.
	samples []sample
	// mass is the belief that the change is here.
	mass float64
	// before and after are what a run on either side would give if it is.
	before, after forecast
}

// A forecast holds the expected value of a run and of its square, and what the run
// teaches about the size of the change if its place is known, in nats.
type forecast struct{ mean, square, infoGain float64 }

func (f forecast) plus(g forecast, weight float64) forecast {
	return forecast{f.mean + weight*g.mean, f.square + weight*g.square, f.infoGain + weight*g.infoGain}
}

func (f forecast) variance() float64 { return max(f.square-f.mean*f.mean, leastScatter) }

// A model is given a posterior whose masses are the prior. It puts the posterior, in
// any unit, in their place, and fills in the forecasts.
type model func(*posterior) reading

// A reading is what a model made of a posterior.
type reading interface {
	// surprise is the cross entropy of a run that follows truth, for one who expects
	// guess, in nats and up to a constant.
	surprise(truth, guess forecast) float64
	// appeal scales the gain of a run of which f is expected.
	appeal(f forecast) float64
	// unproven returns the bounds of cell i that need more runs before the change
	// between them counts as seen.
	unproven(i int) []int
	// describe adds the size of the change in cell i, or of none if i is negative.
	describe(i int, c *Conclusion)
}

// collect cuts the chain into cells, given the runs that led into it.
func (s *posterior) collect(seen []Observation, around []sample) {
	verdicts, skips, byHand := map[int]int{}, map[int]int{}, map[int]bool{}
	samples := make([]sample, 0, len(seen))
	for i := range seen {
		o := &seen[i]
		switch step, ok := s.index(o.Target); {
		case !ok || step < s.from:
		case o.Verdict == Skip:
			skips[step]++
			byHand[step] = byHand[step] || o.Purpose == Manual
		default:
			verdicts[step]++
			samples = append(samples, sample{o, step})
		}
	}
	if s.target(s.from).Commit == None {
		skips[s.from] = 1
		byHand[s.from] = true
	}

	tries := skipTries
	for step, n := range skips {
		if n <= skipsPerVerdict*verdicts[step] {
			delete(skips, step)
			tries = luckySkipTries
		}
	}
	s.skipped = slices.Sorted(maps.Keys(skips))
	s.retry = map[int]bool{}
	for step, n := range skips {
		s.retry[step] = n < tries && !byHand[step]
	}

	samples = slices.DeleteFunc(samples, func(x sample) bool { return skips[x.step] > 0 })
	for _, x := range around {
		if _, ok := s.index(x.Target); !ok {
			samples = append(samples, x)
		}
	}
	slices.SortFunc(samples, func(a, b sample) int {
		if a.step != b.step {
			return a.step - b.step
		}
		return cmp.Or(cmp.Compare(a.Serial, b.Serial), cmp.Compare(a.Value, b.Value))
	})
	s.cut(samples)
}

func (s *posterior) cut(samples []sample) {
	lo := s.from - 1
	for len(samples) > 0 {
		hi, n := samples[0].step, 1
		for n < len(samples) && samples[n].step == hi {
			n++
		}
		s.cells = append(s.cells, cell{lo: min(lo, hi-1), hi: hi, samples: samples[:n]})
		lo = hi
		samples = samples[n:]
	}
	s.cells = append(s.cells, cell{lo: lo, hi: max(lo, s.last())})
}

// weigh turns the runs into belief. steady is the prior of no change.
func (s *posterior) weigh(m model, steady float64) {
	s.steady.mass = steady
	s.reachLo = s.from
	s.reachHi = s.last()
	for i := range s.cells {
		c := &s.cells[i]
		c.mass = (1 - steady) * (s.upTo(c.hi) - s.upTo(c.lo)) / s.upTo(s.last())
	}
	s.reading = m(s)

	total := s.steady.mass
	for _, c := range s.cells {
		total += c.mass
	}
	s.steady.mass /= total
	for i := range s.cells {
		s.cells[i].mass /= total
	}
}

// upTo is the prior weight of a change at or before a step.
func (s *posterior) upTo(step int) float64 {
	if step < s.from {
		return 0
	}
	return s.stray + s.weight(s.from, min(step, s.last()))
}

// likeliest returns the index of the cell with most belief.
func (s *posterior) likeliest() int {
	best := 0
	for i, c := range s.cells {
		if c.mass > s.cells[best].mass {
			best = i
		}
	}
	return best
}

func (s *posterior) isSkipped(step int) bool {
	_, ok := s.retry[step]
	return ok
}

// window returns the part of the chain that c covers.
func (s *posterior) window(c cell) window {
	w := window{chain: s.chain, lo: min(max(c.lo, s.from), s.last()), hi: min(max(c.hi, s.from), s.last())}
	first, _ := slices.BinarySearch(s.skipped, w.lo+1)
	end, _ := slices.BinarySearch(s.skipped, w.hi)
	w.skips = s.skipped[first:max(first, end)]
	return w
}

// untried returns steps without a verdict that could split c or bound it. If
// there are none, skips hide where in c the change is.
func (s *posterior) untried(c cell, thorough bool) []int {
	w := s.window(c)
	var steps []int
	if len(c.samples) == 0 && c.lo < c.hi && !s.isSkipped(c.hi) {
		steps = append(steps, c.hi)
	}
	if c.lo < s.from && s.from < c.hi && !s.isSkipped(s.from) {
		steps = append(steps, s.from)
	}
	if len(steps) == 0 {
		steps = w.pick(1, thorough)
	}
	if len(steps) > 0 {
		return steps
	}
	hiding := slices.DeleteFunc(slices.Clone(s.skipped), func(i int) bool { return i <= c.lo || i > c.hi })
	if n := len(hiding); n > 2 {
		hiding = []int{hiding[0], hiding[n-1]}
	}
	return slices.DeleteFunc(hiding, func(i int) bool { return !s.retry[i] })
}

// around returns all samples, moved to either side of a branch of the merge at
// the given step.
func (s *posterior) around(merge int, branch *chain) []sample {
	var moved []sample
	for _, c := range s.cells {
		for _, x := range c.samples {
			x.step -= merge
			if x.step >= 0 {
				x.step += branch.last()
			}
			moved = append(moved, x)
		}
	}
	return moved
}
