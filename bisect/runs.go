package bisect

import (
	"cmp"
	"maps"
	"slices"
)

// runs are some observations.
type runs []Observation

func (r runs) where(test func(Observation) bool) runs {
	return slices.DeleteFunc(slices.Clone(r), not(test))
}

func (r runs) with(v Verdict) runs {
	return r.where(func(o Observation) bool { return o.Verdict == v })
}

func (r runs) has(v Verdict) bool {
	return slices.ContainsFunc(r, func(o Observation) bool { return o.Verdict == v })
}

// verdict sums the runs up. Any real verdict outweighs skips.
func (r runs) verdict() Verdict {
	for _, v := range []Verdict{Good, Bad, Skip} {
		if r.has(v) {
			return v
		}
	}
	return ""
}

// inOrder sorts by time. Callers of an exact search need not give it.
func (r runs) inOrder() runs {
	sorted := slices.Clone(r)
	slices.SortFunc(sorted, func(a, b Observation) int {
		// Purposes descend, so that a search comes before its proof.
		return cmp.Or(cmp.Compare(a.Serial, b.Serial), cmp.Compare(a.Commit, b.Commit), cmp.Compare(b.Purpose, a.Purpose))
	})
	return sorted
}

func (r runs) disputed() bool { return r.has(Good) && r.has(Bad) }

func (r runs) any(test func(Observation) bool) bool { return slices.ContainsFunc(r, test) }

func (r runs) every(test func(Observation) bool) bool { return !r.any(not(test)) }

func (r runs) of(targets ...Target) runs {
	return r.where(func(o Observation) bool { return slices.Contains(targets, o.Target) })
}

// slots counts the runs of each slot.
func (r runs) slots() map[int]int {
	counts := map[int]int{}
	for _, o := range r {
		counts[o.Slot]++
	}
	return counts
}

func (r runs) seconds() float64 {
	var sum float64
	for _, o := range r {
		sum += o.SetupCost + o.CheckCost
	}
	return sum
}

func not(test func(Observation) bool) func(Observation) bool {
	return func(o Observation) bool { return !test(o) }
}

func passed(o Observation) bool { return o.Verdict == Good }

func hasVerdict(o Observation) bool { return o.Verdict != Skip }

func byHand(o Observation) bool { return o.Purpose == Manual }

func confirms(o Observation) bool { return o.Purpose == Confirm }

// evidence is a list of observations, sorted by target.
type evidence struct {
	here, elsewhere map[Target]runs
	// targets lists the keys of here, in an order that the order of the
	// observations does not change.
	targets []Target
}

func gather(seen []Observation) evidence {
	e := evidence{here: map[Target]runs{}, elsewhere: map[Target]runs{}}
	for _, o := range seen {
		place := e.here
		if o.Place > 0 {
			place = e.elsewhere
		}
		place[o.Target] = append(place[o.Target], o)
	}
	e.targets = slices.SortedFunc(maps.Keys(e.here), func(a, b Target) int {
		return cmp.Or(cmp.Compare(a.Commit, b.Commit), cmp.Compare(a.Onto, b.Onto))
	})
	return e
}

// all returns the runs in the usual place.
func (e evidence) all() (all runs) {
	for _, t := range e.targets {
		all = append(all, e.here[t]...)
	}
	return all
}

func (e evidence) verdict(t Target) Verdict { return e.here[t].verdict() }

// steps returns the steps of ch that have each verdict, ascending.
func (e evidence) steps(ch *chain) map[Verdict][]int {
	steps := map[Verdict][]int{}
	for _, t := range e.targets {
		if i, ok := ch.index(t); ok {
			v := e.verdict(t)
			steps[v] = append(steps[v], i)
		}
	}
	for _, list := range steps {
		slices.Sort(list)
	}
	return steps
}
