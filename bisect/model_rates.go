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
	steadyRatePrior = 0.1
	// steadyRateRuns is how often each end is run before nothing is said to have
	// changed. A rate MinRateChange below 1 gives that many failures in a row less
	// than once in 100, whatever the prior thinks of it.
	steadyRateRuns = 20
	// proofVerdicts is how often the culprit must fail, and its parent pass. One or
	// two stray failures of a check that is rarely wrong would else be enough.
	proofVerdicts = 3
	// quietPasses is how many passes of the parent may follow the last failure after
	// the change, if they are most of its passes. Real bugs lie low for a while, as a
	// race does when the load changes, and a slow build invites long rows of runs.
	quietPasses = 5
	// The rates that are considered are sin² of evenly spaced angles, which makes
	// all neighbours equally hard to tell apart. A change spans at least rateGap of
	// the rateSteps, which gives MinRate and MinRateChange.
	rateSteps = 28
	rateGap   = 4
)

type changeKind struct {
	neverBefore, alwaysAfter bool
	share                    float64
	weight                   func(before, after float64) float64
}

// changeKinds is the prior over changes, by whether the rate before is exactly 0
// and the rate after exactly 1. Within a kind it leans to low rates on good code
// and to clear rises. A kind with a smaller share takes more runs and is misjudged
// more often, so the mixed one, which can pass for any other, is not stinted.
var changeKinds = [...]changeKind{
	{true, true, 0.005, even},
	{true, false, 0.44, func(_, a float64) float64 { return hump(a, 2, 5) }},
	{false, true, 0.215, func(b, _ float64) float64 { return hump(b, 0.75, 4.5) }},
	{false, false, 0.34, func(b, a float64) float64 {
		return hump(b, 0.2, 3) * hump(a, 2.3, 2.5) * math.Pow(a-b, 1.3)
	}},
}

func even(_, _ float64) float64 { return 1 }

// hump is a weight for rates that peaks at rise/(rise+fall).
func hump(rate, rise, fall float64) float64 { return math.Pow(rate, rise) * math.Pow(1-rate, fall) }

// A rateGrid is the prior over the failure rates before and after the change.
type rateGrid struct {
	rate, logFail, logPass, entropy [rateSteps + 1]float64
	// steady is for one rate throughout.
	steady [rateSteps + 1]float64
	// change is the ordinary prior. wary is even over all changes in which the check
	// can go either way on both sides.
	change, wary ratePrior
}

// A ratePrior is indexed by the rates before and after.
type ratePrior [rateSteps + 1][rateSteps + 1]float64

// add spreads a share over the changes of one kind.
func (p *ratePrior) add(k changeKind, rate *[rateSteps + 1]float64) {
	var weights ratePrior
	var total float64
	for b := range rate {
		for a := b + rateGap; a <= rateSteps; a++ {
			if (b == 0) == k.neverBefore && (a == rateSteps) == k.alwaysAfter {
				weights[b][a] = k.weight(rate[b], rate[a])
				total += weights[b][a]
			}
		}
	}
	for b, row := range weights {
		for a, w := range row {
			p[b][a] += k.share * w / total
		}
	}
}

var rates = newRateGrid()

func newRateGrid() *rateGrid {
	g := &rateGrid{}
	for i := range g.rate {
		g.rate[i] = (1 - math.Cos(math.Pi*float64(i)/rateSteps)) / 2
		// The floor keeps a count of zero from being multiplied by infinity.
		g.logFail[i] = max(math.Log(g.rate[i]), -1e6)
		g.logPass[i] = max(math.Log(1-g.rate[i]), -1e6)
		g.entropy[i] = coinSurprise(g.rate[i], g.rate[i])
		g.steady[i] = 0.8 / (rateSteps - 1)
	}
	g.steady[0] = 0.1
	g.steady[rateSteps] = 0.1

	for _, kind := range changeKinds {
		g.change.add(kind, &g.rate)
	}
	g.wary.add(changeKind{share: 1, weight: even}, &g.rate)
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

// expect returns the forecast of some weights for the rates, and their sum.
func (g *rateGrid) expect(weights *[rateSteps + 1]float64) (f forecast, total float64) {
	var entropy float64
	for i, w := range weights {
		total += w
		f.mean += w * g.rate[i]
		entropy += w * g.entropy[i]
	}
	f.mean /= total
	f.infoGain = coinSurprise(f.mean, f.mean) - entropy/total
	return f, total
}

// weigh returns the log of the chance of the runs, and what they lead to expect.
func (p *ratePrior) weigh(runs Rates) (logChance float64, before, after forecast) {
	chanceBefore, scaleBefore := rates.likelihood(runs.Before)
	chanceAfter, scaleAfter := rates.likelihood(runs.After)
	var byBefore, byAfter [rateSteps + 1]float64
	var total float64
	for b, chance := range chanceBefore {
		if chance < 1e-20*total {
			continue // it would be lost in rounding
		}
		var sum float64
		for a := b + rateGap; a <= rateSteps; a++ {
			w := chance * p[b][a] * chanceAfter[a]
			sum += w
			byAfter[a] += w
		}
		byBefore[b] = sum
		total += sum
	}
	before, _ = rates.expect(&byBefore)
	after, _ = rates.expect(&byAfter)
	return math.Log(total) + scaleBefore + scaleAfter, before, after
}

// rateReading holds the runs on either side of each cell.
type rateReading struct {
	cells []cell
	sides []Rates
	all   Rate
}

// weighRates is the model of a check that fails at one rate before the change and
// at a higher one after it.
func weighRates(s *posterior) reading {
	r := &rateReading{cells: s.cells, sides: make([]Rates, len(s.cells))}
	for i, c := range s.cells {
		r.sides[i].Before = r.all
		r.all.Runs += len(c.samples)
		r.all.Failures += failures(c.samples)
	}

	prior := slices.Clone(s.cells)
	logs := make([]float64, len(s.cells)+1)
	for i := range s.cells {
		c, side := &s.cells[i], &r.sides[i]
		side.After = Rate{r.all.Failures - side.Before.Failures, r.all.Runs - side.Before.Runs}
		logs[i], c.before, c.after = rates.change.weigh(*side)
		logs[i] += math.Log(c.mass)
	}

	chance, scale := rates.likelihood(r.all)
	for i, w := range rates.steady {
		chance[i] *= w
	}
	var total float64
	s.steady.before, total = rates.expect(&chance)
	logs[len(s.cells)] = math.Log(s.steady.mass) + math.Log(total) + scale

	top := slices.Max(logs)
	for i := range s.cells {
		s.cells[i].mass = math.Exp(logs[i] - top)
	}
	s.steady.mass = math.Exp(logs[len(s.cells)] - top)
	r.doubtLeader(s, prior, top)
	return r
}

// doubtLeader weighs the rivals of a single leading step by the wary prior, if they
// do better by it. The ordinary one is quick to take a rate for exactly 0 or 1, and
// then a few stray verdicts pin a commit far from the change. rivals are the cells
// with their prior masses, and scale is the log of the unit of the masses in s.
func (r *rateReading) doubtLeader(s *posterior, rivals []cell, scale float64) {
	best := s.likeliest()
	leader, ordinary, wary := s.cells[best], 0.0, 0.0
	for i, c := range s.cells {
		if i != best {
			ordinary += c.mass
		}
	}
	if leader.hi-leader.lo != 1 || leader.mass <= ordinary+s.steady.mass {
		return
	}
	for i := range rivals {
		if c := &rivals[i]; i != best {
			var logChance float64
			logChance, c.before, c.after = rates.wary.weigh(r.sides[i])
			c.mass = math.Exp(math.Log(c.mass) + logChance - scale)
			wary += c.mass
		}
	}
	if wary > ordinary {
		copy(s.cells, rivals)
		s.cells[best] = leader
	}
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
	if len(steps) == 0 && r.liesLow(i) {
		steps = append(steps, r.cells[i].hi)
	}
	return steps
}

// liesLow reports whether the bug has not shown since most passes of the parent.
func (r *rateReading) liesLow(i int) bool {
	shown := math.MinInt
	for _, c := range r.cells[i:] {
		for _, x := range c.samples {
			if x.Verdict == Bad {
				shown = max(shown, x.Serial)
			}
		}
	}
	parent, quiet := r.cells[i-1].samples, 0
	for _, x := range parent {
		if x.Verdict == Good && x.Serial > shown {
			quiet++
		}
	}
	return quiet > quietPasses && 2*quiet > len(parent)-failures(parent)
}

// appeal favours runs that are likely to fail, which shortens simulated searches.
func (*rateReading) appeal(f forecast) float64 { return 1 + f.mean }

func (r *rateReading) describe(i int, c *Conclusion) {
	c.Rates = &Rates{Before: r.all}
	if i >= 0 {
		*c.Rates = r.sides[i]
	}
}
