package bisect

import (
	"slices"
	"sort"
)

// rounding is the error that sums of weights may have.
const rounding = 1e-9

// A chain is a path of parents. Step 0 is its base, which should be good, and its
// last step should be bad.
type chain struct {
	steps   []Commit  // ascending; steps[0] is None if the path ends in a root
	members []Commit  // what each step brings in, itself first
	ends    []int32   // ends[i] is where the members of step i stop
	weights []float64 // weights[i] is the weight of steps 1 to i

	onto        Commit // what the steps are merged onto for a probe, if anything
	base, tip   Target // the probes for the first and the last step
	endsInMerge bool   // the last step is the merge that brought the others in
	steered     bool   // some steps may weigh more because they hold suspects
}

// close ends the step whose members were just appended.
func (ch *chain) close(weight float64) {
	ch.ends = append(ch.ends, int32(len(ch.members)))
	ch.weights = append(ch.weights, ch.weights[len(ch.weights)-1]+weight)
}

func (ch *chain) mergeOnto(onto Commit) {
	ch.onto = onto
	ch.base = Target{Commit: ch.steps[0], Onto: onto}
	if ch.steps[0] == None {
		ch.base = Target{Commit: onto}
	}
}

func (ch *chain) last() int { return len(ch.steps) - 1 }

func (ch *chain) target(i int) Target {
	switch i {
	case 0:
		return ch.base
	case ch.last():
		return ch.tip
	}
	return Target{Commit: ch.steps[i], Onto: ch.onto}
}

// index is the inverse of target.
func (ch *chain) index(t Target) (int, bool) {
	if t == ch.base {
		return 0, true
	}
	i, ok := slices.BinarySearch(ch.steps, t.Commit)
	return i, ok && ch.target(i) == t
}

// brought returns the candidates after step lo, up to and with step hi.
func (ch *chain) brought(lo, hi int) []Commit { return ch.members[ch.ends[lo]:ch.ends[hi]] }

func (ch *chain) weight(lo, hi int) float64 { return ch.weights[hi] - ch.weights[lo] }

// divide returns n steps between lo and hi that cut the weight most evenly.
func (ch *chain) divide(lo, hi, n int) []int {
	cuts := make([]int, 0, n)
	for ; n > 0; n-- {
		goal := ch.weights[lo] + ch.weight(lo, hi)/float64(n+1)
		i := lo + sort.SearchFloat64s(ch.weights[lo:hi], goal)
		if i > lo && goal-ch.weights[i-1] <= ch.weights[i]-goal {
			i--
		}
		i = min(max(i, lo+1), hi-n)
		if heavy, ok := ch.dominant(lo, hi-n, goal); ok {
			i = heavy
		}
		lo = i
		cuts = append(cuts, lo)
	}
	return cuts
}

// dominant returns a suspect after lo, up to and with last, that outweighs the whole piece
// of a cut with the weight goal below it. The cut is then made there. So the suspect comes
// before its parent: after a bad end, verdicts that alternate cost a run.
func (ch *chain) dominant(lo, last int, goal float64) (int, bool) {
	if !ch.steered {
		return 0, false
	}
	heavy := ch.heaviest(lo, last)
	return heavy, ch.weight(heavy-1, heavy) > goal-ch.weights[lo] && ch.weights[heavy-1] <= goal
}

// heaviest returns the step after lo, up to and with hi, that weighs most. Of equals it
// is the newest.
func (ch *chain) heaviest(lo, hi int) int {
	best := hi
	for i := hi - 1; i > lo; i-- {
		if ch.weight(i-1, i) > ch.weight(best-1, best)*(1+rounding) {
			best = i
		}
	}
	return best
}
