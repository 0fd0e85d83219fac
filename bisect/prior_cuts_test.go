package bisect

import (
	"math"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"
)

// leastCost tries every search of the steps, and returns the least sum of weight times probes.
func leastCost(weights []int64) int64 {
	if len(weights) == 1 {
		return 0
	}
	least := int64(math.MaxInt64)
	for cut := 1; cut < len(weights); cut++ {
		least = min(least, leastCost(weights[:cut])+leastCost(weights[cut:]))
	}
	for _, weight := range weights {
		least += weight
	}
	return least
}

func TestNoSearchBeatsTheBestCuts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		weights := rapid.SliceOfN(rapid.Int64Range(1, 40), 2, 9).Draw(t, "weights")
		ch := chain{weights: []float64{0}, steered: true}
		for _, weight := range weights {
			ch.close(float64(weight))
		}
		var costOf func(lo, hi int) int64
		costOf = func(lo, hi int) int64 {
			if hi-lo == 1 {
				return 0
			}
			cut := ch.optimalCuts(lo, hi, 1)[0]
			return int64(ch.weight(lo, hi)) + costOf(lo, cut) + costOf(cut, hi)
		}
		if got, want := costOf(0, len(weights)), leastCost(weights); got != want {
			t.Errorf("the cuts cost %d, and the best %d", got, want)
		}
	})
}

// The bad end, five probes to pick one of 32, its other side and a proof of two make nine.
func TestEqualSuspectsCostLittleMoreThanHalvingThem(t *testing.T) {
	g, opt := line(1024)
	var suspects []Commit
	for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(1024)[:32] {
		suspects = append(suspects, Commit(2+i))
	}
	opt = suspecting(opt, suspects...)
	opt.Confirm = 1
	longer := 0
	for _, culprit := range suspects {
		w := afterBadEnd(opt, containing(g, culprit))
		wantCulprit(t, w.play(t, New(g, opt)), culprit)
		longer += len(w.seen) - 9
	}
	if longer > 2 {
		t.Errorf("the 32 searches took %d runs more than nine each", longer)
	}
}
