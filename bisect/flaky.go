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
	steadyRatePrior = 0.2
	// steadyRateRuns is how often each end is run before nothing is said to have
	// changed. A rate MinRateChange below 1 gives that many failures in a row less
	// than once in 100, whatever the prior thinks of it.
	steadyRateRuns = 20
	// proofVerdicts is how often the culprit must fail, and its parent pass. One or
	// two stray failures of a check that is rarely wrong would else be enough.
	proofVerdicts = 3
	// The rates that are considered are sin² of evenly spaced angles, which makes
	// all neighbours equally hard to tell apart. A change spans at least rateGap of
	// the rateSteps, which gives MinRate and MinRateChange.
	rateSteps, rateGap = 28, 4
)

// changeKinds is the prior over changes, by whether the rate before is exactly 0
// and the rate after exactly 1. Within a kind it leans to low rates on good code
// and to clear rises. A kind with a smaller share takes more runs and is misjudged
// more often, so the mixed one, which can pass for any other, is not stinted.
var changeKinds = [...]struct {
	neverBefore, alwaysAfter bool
	share                    float64
	weight                   func(before, after float64) float64
}{
	{true, true, 0.005, func(_, _ float64) float64 { return 1 }},
	{true, false, 0.44, func(_, a float64) float64 { return hump(a, 1.5, 3) }},
	{false, true, 0.215, func(b, _ float64) float64 { return hump(b, 0.75, 4.5) }},
	{false, false, 0.34, func(b, a float64) float64 { return hump(b, 1, 3) * hump(a, 1.75, 1.75) * math.Pow(a-b, 1.5) }},
}

// hump is a weight for rates that peaks at rise/(rise+fall).
func hump(rate, rise, fall float64) float64 { return math.Pow(rate, rise) * math.Pow(1-rate, fall) }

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
		g.steady[i] = 0.8 / (rateSteps - 1)
	}
	g.steady[0], g.steady[rateSteps] = 0.1, 0.1

	for _, kind := range changeKinds {
		var weights [rateSteps + 1][rateSteps + 1]float64
		var total float64
		for b := range g.rate {
			for a := b + rateGap; a <= rateSteps; a++ {
				if (b == 0) == kind.neverBefore && (a == rateSteps) == kind.alwaysAfter {
					weights[b][a] = kind.weight(g.rate[b], g.rate[a])
					total += weights[b][a]
				}
			}
		}
		for b, row := range weights {
			for a, w := range row {
				g.change[b][a] += kind.share * w / total
			}
		}
	}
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
			if before[b] < 1e-20*total {
				continue // it would be lost in rounding
			}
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

func (*rateReading) surprise(truth, guess forecast) float64 {
	return coinSurprise(truth.mean, guess.mean)
}

func (r *rateReading) unproven(i int) []int {
	var steps []int
	if culprit := r.cells[i]; failures(culprit.samples) < proofVerdicts {
		steps = append(steps, culprit.hi)
	}
	if parent := r.cells[i-1]; len(parent.samples)-failures(parent.samples) < proofVerdicts {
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
