package bisect

import (
	"math"
	"slices"
)

// The smallest changes that a flaky search looks for. It may find smaller ones,
// but [NoChange] does not rule them out.
const (
	// MinRate is the lowest failure rate of a check that never failed before.
	MinRate = 0.05
	// MinRateChange is the least rise of a failure rate, wherever it starts.
	MinRateChange = 0.23
)

const (
	// steadyRatePrior is the prior of no change.
	steadyRatePrior = 0.25
	// The rates that are considered are sin² of evenly spaced angles, which makes
	// all neighbours equally hard to tell apart. A change spans at least rateGap of
	// the rateSteps, which gives MinRate and MinRateChange.
	rateSteps, rateGap = 28, 4
)

// A rateGrid is the prior over the failure rates before and after the change.
type rateGrid struct {
	rate, logFail, logPass [rateSteps + 1]float64
	// steady is for one rate throughout, and change is indexed by before and after.
	steady [rateSteps + 1]float64
	change [rateSteps + 1][rateSteps + 1]float64
}

var rates = newRateGrid()

func newRateGrid() *rateGrid {
	g := &rateGrid{}
	for i := range g.rate {
		g.rate[i] = (1 - math.Cos(math.Pi*float64(i)/rateSteps)) / 2
		// The floor keeps a count of zero from being multiplied by infinity.
		g.logFail[i], g.logPass[i] = max(math.Log(g.rate[i]), -1e6), max(math.Log(1-g.rate[i]), -1e6)
		g.steady[i] = 0.6 / (rateSteps - 1)
	}
	g.steady[0], g.steady[rateSteps] = 0.2, 0.2

	// Each kind of change gets its share, spread over the pairs of rates in it.
	spread := func(share float64, weight func(before, after int) float64) {
		var total float64
		for before := range g.rate {
			for after := before + rateGap; after <= rateSteps; after++ {
				total += weight(before, after)
			}
		}
		for before := range g.rate {
			for after := before + rateGap; after <= rateSteps; after++ {
				g.change[before][after] += share * weight(before, after) / total
			}
		}
	}
	is := func(b bool) float64 {
		if b {
			return 1
		}
		return 0
	}
	spread(0.05, func(b, a int) float64 { return is(b == 0 && a == rateSteps) })
	spread(0.45, func(b, a int) float64 { return is(b == 0 && a < rateSteps) })
	spread(0.3, func(b, a int) float64 { return is(b > 0 && a == rateSteps) })
	spread(0.2, func(b, a int) float64 { return is(b > 0 && a < rateSteps) })
	return g
}

// likelihood returns the chance of the runs at each rate, divided by exp(scale).
func (g *rateGrid) likelihood(r Rate) (chance [rateSteps + 1]float64, scale float64) {
	for i := range chance {
		chance[i] = float64(r.Failures)*g.logFail[i] + float64(r.Runs-r.Failures)*g.logPass[i]
	}
	scale = slices.Max(chance[:])
	for i := range chance {
		chance[i] = math.Exp(max(chance[i]-scale, -300))
	}
	return chance, scale
}

// rateReading holds the runs on either side of each cell.
type rateReading struct {
	cells []cell
	sides []Rates
	all   Rate
}

// weighRates is the model of a check that fails at one rate before the change and
// at a higher one after it.
func weighRates(s *survey) reading {
	r := &rateReading{cells: s.cells, sides: make([]Rates, len(s.cells))}
	for i, c := range s.cells {
		r.sides[i].Before = r.all
		r.all.Runs += len(c.samples)
		r.all.Failures += failures(c.samples)
	}

	logs := make([]float64, len(s.cells)+1)
	for i := range s.cells {
		c, side := &s.cells[i], &r.sides[i]
		side.After = Rate{r.all.Failures - side.Before.Failures, r.all.Runs - side.Before.Runs}
		before, scaleBefore := rates.likelihood(side.Before)
		after, scaleAfter := rates.likelihood(side.After)
		var total float64
		for b := range before {
			var sum, mean float64
			for a := b + rateGap; a <= rateSteps; a++ {
				w := rates.change[b][a] * after[a]
				sum, mean = sum+w, mean+w*rates.rate[a]
			}
			total += before[b] * sum
			c.before.mean += before[b] * sum * rates.rate[b]
			c.after.mean += before[b] * mean
		}
		c.before.mean /= total
		c.after.mean /= total
		logs[i] = math.Log(c.mass) + math.Log(total) + scaleBefore + scaleAfter
	}

	chance, scale := rates.likelihood(r.all)
	var total float64
	for i, w := range rates.steady {
		total += w * chance[i]
		s.steady.before.mean += w * chance[i] * rates.rate[i]
	}
	s.steady.before.mean /= total
	logs[len(s.cells)] = math.Log(s.steady.mass) + math.Log(total) + scale

	top := slices.Max(logs)
	for i := range s.cells {
		s.cells[i].mass = math.Exp(logs[i] - top)
	}
	s.steady.mass = math.Exp(logs[len(s.cells)] - top)
	return r
}

func failures(samples []sample) int {
	n := 0
	for _, x := range samples {
		if x.Verdict == Bad {
			n++
		}
	}
	return n
}

func (*rateReading) entropy(f forecast) float64 { return coinEntropy(f.mean) }

func (r *rateReading) unproven(i int) []int {
	var steps []int
	if culprit := r.cells[i]; failures(culprit.samples) == 0 {
		steps = append(steps, culprit.hi)
	}
	if parent := r.cells[i-1]; failures(parent.samples) == len(parent.samples) {
		steps = append(steps, parent.hi)
	}
	return steps
}

func (r *rateReading) describe(i int, c *Conclusion) {
	c.Rates = &Rates{Before: r.all}
	if i >= 0 {
		*c.Rates = r.sides[i]
	}
}
