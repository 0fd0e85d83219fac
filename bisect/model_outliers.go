package bisect

import (
	"cmp"
	"math"
	"slices"
)

const (
	// outlierDistance is how many standard deviations a value may lie beyond its
	// neighbours. Normal noise goes that far less than once in 2,000 runs.
	outlierDistance = 3.5
	// outlierJury is how many values judge one from each side.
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

// trusted returns the values that are no outliers, in the order of time. A value
// is judged by the levels just before and after it, both in history and in time,
// and is an outlier if it lies far outside all four. That needs no guess at the
// culprit or the drift, so it cannot silence the runs that would refute one.
func trusted(cells []cell) []point {
	var points []point
	starts := make([]int, len(cells)+1)
	for i, c := range cells {
		for _, x := range c.samples {
			points = append(points, point{i, x.Serial, x.Value})
		}
		starts[i+1] = len(points)
	}
	values := valuesOf(points)
	margin := outlierDistance * roughNoise(values)

	var jury []float64
	level := func(from, to int) float64 {
		jury = append(jury[:0], values[max(from, 0):min(to, len(values))]...)
		return median(jury)
	}
	lows, highs := make([]float64, len(cells)), make([]float64, len(cells))
	for i := range len(cells) - 1 {
		from, to := starts[i], starts[i+1]
		older, newer := level(min(from, to-outlierJury), to), level(from, max(to, from+outlierJury))
		lows[i] = min(older, newer)
		highs[i] = max(older, newer)
	}

	slices.SortStableFunc(points, func(a, b point) int { return cmp.Compare(a.serial, b.serial) })
	values = valuesOf(points)
	kept := make([]point, 0, len(points))
	for i, p := range points {
		low, high := lows[p.cell], highs[p.cell]
		for _, from := range []int{i - outlierJury, i + 1} {
			if from >= 0 && from+outlierJury <= len(values) {
				l := level(from, from+outlierJury)
				low = min(low, l)
				high = max(high, l)
			}
		}
		if p.value >= low-margin && p.value <= high+margin {
			kept = append(kept, p)
		}
	}
	return kept
}

func valuesOf(points []point) []float64 {
	values := make([]float64, len(points))
	for i, p := range points {
		values[i] = p.value
	}
	return values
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
