package bisect

import (
	"math"
	"slices"
)

const (
	// outlierDistance is how many standard deviations a value may lie beyond its
	// neighbours. Normal noise goes that far less than once in 2,000 runs.
	outlierDistance = 3.5
	// outlierJury is how many values, its own included, judge one from each side.
	outlierJury = 3
	// minOutlierRuns is how many values it takes to estimate the noise at all.
	minOutlierRuns = 6
	// medianStep is the median distance of two normal values, in standard deviations.
	medianStep = 0.954
)

// A point is a measured value.
type point struct {
	cell, serial int
	value        float64
}

// trusted returns the values that are no outliers, along the history. A value is
// one if it is far from both the level just before it and that just after it, and
// not between them. That needs no guess at the culprit, so it cannot silence the
// runs that would refute one.
func trusted(cells []cell) []point {
	var values []float64
	starts := make([]int, len(cells)+1)
	for i, c := range cells {
		for _, x := range c.samples {
			values = append(values, x.Value)
		}
		starts[i+1] = len(values)
	}
	margin := outlierDistance * roughNoise(values)

	points := make([]point, 0, len(values))
	var jury []float64
	level := func(from, to int) float64 {
		jury = append(jury[:0], values[max(from, 0):min(to, len(values))]...)
		return median(jury)
	}
	for i, c := range cells[:len(cells)-1] {
		from, to := starts[i], starts[i+1]
		older, newer := level(min(from, to-outlierJury), to), level(from, max(to, from+outlierJury))
		for _, x := range c.samples {
			if x.Value >= min(older, newer)-margin && x.Value <= max(older, newer)+margin {
				points = append(points, point{i, x.Serial, x.Value})
			}
		}
	}
	return points
}

// roughNoise estimates the standard deviation from neighbouring values, which
// neither a few shifts nor a few outliers disturb.
func roughNoise(values []float64) float64 {
	if len(values) < minOutlierRuns {
		return math.Inf(1)
	}
	// A coarse clock gives mostly equal values, and its ticks are no outliers.
	tick := math.Inf(1)
	distinct := slices.Compact(slices.Sorted(slices.Values(values)))
	for i, v := range distinct[1:] {
		tick = min(tick, v-distinct[i])
	}
	steps := make([]float64, len(values)-1)
	for i := range steps {
		steps[i] = math.Abs(values[i+1] - values[i])
	}
	return max(median(steps)/medianStep, tick)
}
