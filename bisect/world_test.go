package bisect

import (
	"math/rand/v2"
	"slices"
)

// tester is what *testing.T and *rapid.T share.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

// line returns a history of n candidates after commit 1.
func line(n int) (*Graph, Options) {
	g := &Graph{}
	tip := g.Add()
	for range n {
		tip = g.Add(tip)
	}
	return g, Options{Old: []Commit{1}, New: tip}
}

// has reports whether the code of t includes c. It is a plain walk, so that it
// shares no mistake with the code under test.
func has(g *Graph, t Target, c Commit) bool {
	visited := map[Commit]bool{}
	for todo := []Commit{t.Commit, t.Onto}; len(todo) > 0; todo = todo[1:] {
		if at := todo[0]; at == c {
			return true
		} else if at > c && !visited[at] {
			visited[at] = true
			todo = append(todo, g.Parents(at)...)
		}
	}
	return false
}

func badIf(bad bool) Observation {
	if bad {
		return Observation{Verdict: Bad}
	}
	return Observation{Verdict: Good}
}

// A world plays the engine: it runs a strategy's probes against a made-up check.
type world struct {
	// check gets the probe as it runs, with Slot, Clean and Alone filled in.
	check func(Probe) Observation
	jobs  int
	// order picks the running probe that ends next; nil ends the oldest.
	order *rand.Rand
	// slowSlot, if set, is the ID of a slot whose probe ends after all others.
	slowSlot int
	// leftovers says that a used worktree is not clean.
	leftovers bool

	seen []Observation
}

// play runs until the strategy has a conclusion or a remedy.
func (w *world) play(t tester, s Strategy) Plan {
	t.Helper()
	slots := make([]Slot, max(1, w.jobs))
	for i := range slots {
		slots[i].ID = i + 1
	}
	crowded := make([]bool, len(slots))
	var queue []int
	for len(w.seen) < 5000 {
		plan := s.Plan(w.seen, slots)
		if plan.Conclusion != nil || plan.Remedy != 0 {
			return plan
		}
		for _, id := range plan.Cancel {
			slots[id-1].Running = nil
			queue = slices.DeleteFunc(queue, func(i int) bool { return i == id-1 })
		}
		if len(plan.Cancel) > 0 {
			continue
		}
		for _, p := range plan.Start {
			i := slices.IndexFunc(slots, func(s Slot) bool { return s.Running == nil && (p.Slot == 0 || p.Slot == s.ID) })
			if i < 0 || len(queue) > 0 && (p.Alone || slots[queue[0]].Running.Alone) {
				continue
			}
			slots[i].Running, queue = &p, append(queue, i)
			for _, j := range queue {
				crowded[j] = len(queue) > 1
			}
		}
		if len(queue) == 0 {
			t.Fatalf("the plan neither ends nor starts a probe after %+v", w.seen)
		}
		at := 0
		if w.order != nil {
			at = w.order.IntN(len(queue))
		}
		if slots[queue[at]].ID == w.slowSlot {
			at = (at + 1) % len(queue)
		}
		w.finish(&slots[queue[at]], !crowded[queue[at]])
		queue = slices.Delete(queue, at, at+1)
	}
	t.Fatalf("the search does not end")
	return Plan{}
}

func (w *world) finish(slot *Slot, alone bool) {
	p := *slot.Running
	p.Slot, p.Alone, p.Clean = slot.ID, alone, p.Clean || !w.leftovers || slot.At == Target{}
	o := w.check(p)
	o.Probe, o.After, o.Serial = p, slot.Last, len(w.seen)
	w.seen = append(w.seen, o)
	slot.Running, slot.At = nil, p.Target
	if o.Verdict != Skip {
		slot.Last = o.Verdict
	}
}

func (w *world) count(p Purpose) int {
	return len(runs(w.seen).where(func(o Observation) bool { return o.Purpose == p }))
}
