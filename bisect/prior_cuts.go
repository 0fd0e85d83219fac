package bisect

import (
	"math"
	"slices"
)

// optimalSteps is the most steps among which the best cuts are worked out. The time for
// that grows with their square.
const optimalSteps = 2048

// cuts returns n steps between lo and hi to probe.
func (ch *chain) cuts(lo, hi, n int) []int {
	if !ch.steered || n == 0 || hi-lo > optimalSteps {
		return ch.divide(lo, hi, n)
	}
	total := ch.weight(lo, hi)
	heavy := ch.heaviest(lo, hi)
	isEven := ch.weight(heavy-1, heavy) <= total/float64(hi-lo)*(1+rounding)
	_, oneDominates := ch.dominant(lo, hi-1, ch.weights[lo]+total/float64(n+1))
	if isEven || oneDominates {
		return ch.divide(lo, hi, n)
	}
	return ch.optimalCuts(lo, hi, n)
}

// optimalCuts leaves the fewest probes to be expected. Cutting the weight evenly comes
// close to that. But a search ends only with verdicts on both sides of the culprit, so
// among suspects it matters on which step a cut falls.
func (ch *chain) optimalCuts(lo, hi, n int) []int {
	total := ch.weight(lo, hi)
	// Whole numbers keep rounding from making sums disagree.
	weights := make([]int64, hi-lo)
	for i := range weights {
		weights[i] = 1 + int64(ch.weight(lo+i, lo+i+1)/total*(1<<40))
	}
	// If a step that takes k probes weighs 2^-k, the best search is the one that halves.
	best := chain{weights: []float64{0}}
	for _, probes := range probesFor(weights) {
		best.close(math.Ldexp(1, -probes))
	}
	cuts := best.divide(0, hi-lo, n)
	for i := range cuts {
		cuts[i] += lo
	}
	return cuts
}

// probesFor returns how many probes the best search takes to single out each of a row of
// steps with these weights. It is the algorithm of Garsia and Wachs.
func probesFor(weights []int64) []int {
	// Nodes are numbered: first the steps, and then each pair as it is joined.
	weights = slices.Clone(weights)
	steps := len(weights)
	joinedIn := make([]int, 2*steps-1)
	row := make([]int, steps)
	for i := range row {
		row[i] = i
	}
	for len(row) > 1 {
		// The first pair that is no heavier than the next one is joined.
		at := 0
		for at+2 < len(row) && weights[row[at]] > weights[row[at+2]] {
			at++
		}
		pair := len(weights)
		weights = append(weights, weights[row[at]]+weights[row[at+1]])
		joinedIn[row[at]] = pair
		joinedIn[row[at+1]] = pair
		row = slices.Delete(row, at, at+2)
		// It moves back past all that is lighter.
		for at > 0 && weights[row[at-1]] < weights[pair] {
			at--
		}
		row = slices.Insert(row, at, pair)
	}
	depths := make([]int, len(joinedIn))
	for node := len(depths) - 2; node >= 0; node-- {
		depths[node] = depths[joinedIn[node]] + 1
	}
	return depths[:steps]
}
