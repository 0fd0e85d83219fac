package bisect

import (
	"cmp"
	"math"
	"slices"
)

// MinShift is the smallest change that a metric search looks for, in standard
// deviations of the noise. It may find smaller ones, but [NoChange] does not rule
// them out.
const MinShift = 1.0

const (
	// steadyLevelPrior is the prior of no change, and furtherShiftPrior the odds of
	// each shift beyond the first.
	steadyLevelPrior  = 0.5
	furtherShiftPrior = 0.3
	// maxShifts bounds how many shifts are told apart. Smaller ones count as noise.
	maxShifts = 12

	// metricEndRuns and proofRuns are how many values the ends need, and the culprit
	// and its parent. Three are the fewest that can outvote an outlier.
	metricEndRuns = 3
	proofRuns     = 3
	// proofTurns is how often the runs must switch between the two.
	proofTurns = 3
	// proofScore is by how many standard errors the culprit must differ from its
	// parent, by their own values alone.
	proofScore = 2.5
	// crowdedProofScore takes its place among other shifts. A gradual change looks
	// like many, and chance gets some commit of it past the lower bar.
	crowdedProofScore = 4
)

// drifts is the prior over how far the machine wanders from one run to the next,
// as a variance relative to that of the noise.
var drifts = [...]struct{ variance, share float64 }{{0, 0.6}, {0.01, 0.15}, {0.15, 0.15}, {3, 0.1}}

// levelReading is the model of a value that is level between shifts, of which the
// largest is the change that is sought.
type levelReading struct {
	cells []cell
	// points are in the order of time. Their values are less origin, and in units.
	points       []point
	origin, unit float64
	// plain is the fit with the likeliest drift, and no shift included.
	plain *fit
	// others holds the cells with the other shifts.
	others []int
}

func weighLevels(s *posterior) reading {
	r := &levelReading{cells: s.cells, points: trusted(s.cells)}
	varies := r.normalize()
	if len(r.points) < 3 {
		return r
	}
	plain := make([]*fit, len(drifts))
	for i, d := range drifts {
		plain[i] = newFit(r.points, len(s.cells), d.variance, d.share)
	}
	lo, hi := r.separate(plain)
	if len(r.others) > 0 {
		s.steady.mass = 0
	}
	if lo > 0 {
		s.reachLo = max(s.reachLo, s.cells[lo-1].hi)
	}
	if hi < len(s.cells) {
		s.reachHi = min(s.reachHi, s.cells[hi].lo)
	}

	// logs holds the evidence for each drift: by cell, and last for no change.
	fits := make([]*fit, len(plain))
	logs := make([][len(drifts)]float64, len(s.cells)+1)
	steady, top := len(s.cells), math.Inf(-1)
	for i := range fits {
		f := r.withOthers(plain[i], lo)
		fits[i] = f
		for j, c := range s.cells {
			logs[j][i] = math.Inf(-1)
			if lo <= j && j < hi {
				logs[j][i] = f.evidence + math.Log(c.mass) + f.support(j)
			}
		}
		logs[steady][i] = f.evidence + math.Log(s.steady.mass)
		if !varies {
			// Noise would hardly repeat one value, so each run halves the doubt.
			logs[steady][i] += f.freedom * math.Ln2
		}
		for j := range logs {
			if logs[j][i] > top {
				top = logs[j][i]
				r.plain = plain[i]
			}
		}
	}

	for j := range logs {
		c, total := &s.steady, logSum(logs[j][:])
		if j < steady {
			c = &s.cells[j]
		}
		c.mass = math.Exp(total - top)
		if c.mass == 0 {
			continue
		}
		for i, f := range fits {
			if share := math.Exp(logs[j][i] - total); j == steady {
				c.before = c.before.plus(f.steadyForecast(), share)
			} else {
				c.before = c.before.plus(f.forecast(j, 0), share)
				c.after = c.after.plus(f.forecast(j, 1), share)
			}
		}
	}
	return r
}

// normalize scales the points, and reports whether any two differ.
func (r *levelReading) normalize() bool {
	if len(r.points) == 0 {
		return false
	}
	lo, hi := math.Inf(1), math.Inf(-1)
	for _, p := range r.points {
		lo = min(lo, p.value)
		hi = max(hi, p.value)
	}
	r.origin = lo/2 + hi/2
	r.unit = hi/2 - lo/2
	for i, p := range r.points {
		r.points[i].value = (p.value - r.origin) / cmp.Or(r.unit, 1)
	}
	return r.unit > 0
}

// separate adds shifts for as long as the values call for them. It keeps all but
// the largest in the direction of their sum as the others, and returns the cells
// from lo to before hi, between others, in which that one lies.
func (r *levelReading) separate(plain []*fit) (lo, hi int) {
	fits := make([]*fit, len(plain))
	for i, f := range plain {
		fits[i] = f.clone()
	}
	var shifts []int
	for len(shifts) < maxShifts {
		j, odds := r.nextShift(fits)
		if j < 0 || len(shifts) > 0 && odds+math.Log(furtherShiftPrior) < 0 {
			break
		}
		shifts = append(shifts, j)
		for _, f := range fits {
			f.evidence += f.support(j)
			f.include(j)
		}
	}

	f := slices.MaxFunc(fits, func(a, b *fit) int { return cmp.Compare(a.evidence, b.evidence) })
	var sum float64
	for _, j := range shifts {
		sum += f.table[j][f.y]
	}
	largest, size := slices.IndexFunc(r.cells, func(c cell) bool { return c.mass > 0 }), math.Inf(-1)
	for _, j := range shifts {
		if along := f.table[j][f.y] * math.Copysign(1, sum); r.cells[j].mass > 0 && along > size {
			largest = j
			size = along
		}
	}
	r.others = slices.DeleteFunc(shifts, func(j int) bool { return j == largest })
	hi = len(r.cells)
	for _, j := range r.others {
		if j < largest {
			lo = max(lo, j+1)
		} else {
			hi = min(hi, j)
		}
	}
	return lo, hi
}

// nextShift returns the best cell for one more shift, or -1, and its log odds.
func (r *levelReading) nextShift(fits []*fit) (best int, odds float64) {
	var with, without [len(drifts)]float64
	var total float64
	for _, c := range r.cells {
		total += c.mass
	}
	best = -1
	odds = math.Inf(-1)
	for j, c := range r.cells {
		if slices.ContainsFunc(fits, func(f *fit) bool { return !f.canInclude(j) }) {
			continue
		}
		for i, f := range fits {
			with[i] = f.evidence + f.support(j)
			without[i] = f.evidence
		}
		// Cells outside a branch have no mass, but may well hold other shifts.
		prior := cmp.Or(c.mass/total, 1/float64(len(r.cells)))
		if o := logSum(with[:]) - logSum(without[:]) + math.Log(prior); o > odds {
			best = j
			odds = o
		}
	}
	return best, odds
}

// withOthers includes the other shifts, and makes the next run have those before
// the given cell.
func (r *levelReading) withOthers(plain *fit, before int) *fit {
	if len(r.others) == 0 {
		return plain
	}
	f := plain.clone()
	for _, j := range r.others {
		if j < before {
			f.table[j][f.next]++
			f.table[f.next][j]++
		}
	}
	for _, j := range r.others {
		if f.canInclude(j) {
			f.evidence += f.support(j)
			f.include(j)
		}
	}
	return f
}

func (*levelReading) surprise(truth, guess forecast) float64 {
	miss := truth.mean - guess.mean
	return (math.Log(guess.variance()) + (truth.variance()+miss*miss)/guess.variance()) / 2
}

func (*levelReading) appeal(forecast) float64 { return 1 }
