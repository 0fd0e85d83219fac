package bisect

import "slices"

// confirmSkips is how many runs of a proof may be skipped before the check counts
// as unstable.
const confirmSkips = 3

// cheapSeconds is what a proof may spend on starting from a clean worktree.
const cheapSeconds = 30

// alternationAfter is how many verdicts, the proof's two among them, must alternate
// before one commit is run twice in a row. A sound check pays that run in 2 searches
// of n, for n commits.
const alternationAfter = 5

// confirm holds a culprit back until its proof was repeated.
func (r *round) confirm(f finding) finding {
	if r.opt.Confirm == 0 || r.opt.Trusted {
		return f
	}
	culprit, parent := f.conclusion.Culprit, f.conclusion.Parent
	repeats := slices.Concat(r.here[culprit], r.here[parent]).where(func(o Observation) bool { return o.Purpose == Confirm })
	if len(repeats.with(Skip)) >= confirmSkips {
		return ending(Unstable, culprit.Commit)
	}

	// A flip shows that the commit decides the verdict, and not what the worktree
	// held before. These runs are alone, because a neighbour that takes the port
	// would make a good commit fail a second time just as it did the first.
	flipped := func(slot int, v Verdict) bool {
		return slices.ContainsFunc(repeats, func(o Observation) bool {
			return o.Slot == slot && o.Verdict == v && o.Alone && (o.Clean || o.After != v)
		})
	}
	if !slices.ContainsFunc(repeats, func(o Observation) bool { return flipped(o.Slot, Good) && flipped(o.Slot, Bad) }) {
		slot := r.proofSlot(culprit, parent, repeats)
		next := Probe{Target: culprit, Purpose: Confirm, Slot: slot.ID, Alone: true}
		if slot.Last == Bad || slot.Last == "" && flipped(slot.ID, Bad) {
			next.Target = parent
		} else {
			// Leftovers that break only the newer commits would survive the flips.
			next.Clean = r.all().cleanIsCheap()
		}
		return r.repeating(next)
	}

	if last, ok := r.alternation(); ok {
		next := Probe{Target: culprit, Purpose: Confirm, Alone: true}
		if last == Good {
			next.Target = parent
		}
		return r.repeating(next)
	}

	var want []Probe
	if len(repeats.with(Bad)) < r.opt.Confirm {
		want = append(want, Probe{Target: culprit, Purpose: Confirm})
	}
	if len(repeats.with(Good)) < r.opt.Confirm {
		want = append(want, Probe{Target: parent, Purpose: Confirm})
	}
	if len(want) > 0 {
		return r.repeating(want...)
	}
	return f
}

// repeating asks for runs of a proof. One that was skipped before starts clean, as
// it may not build on what the other commit leaves.
func (r *round) repeating(probes ...Probe) finding {
	for i, p := range probes {
		probes[i].Clean = p.Clean || r.here[p.Target].has(Skip)
	}
	return wanting(probes...)
}

// cleanIsCheap reports that probes in clean worktrees were seen to be quick.
func (r runs) cleanIsCheap() bool {
	slowest := -1.0
	for _, o := range r {
		if o.Clean {
			slowest = max(slowest, o.SetupCost+o.CheckCost)
		}
	}
	return slowest >= 0 && slowest <= cheapSeconds
}

// alternation reports that every verdict so far was the opposite of the one before,
// and returns the last. A check that trips over what its previous run left outside
// the worktree does that on any commit, and the flips of a proof would only echo it.
func (r *round) alternation() (last Verdict, ok bool) {
	all := r.all().where(func(o Observation) bool { return o.Verdict != Skip }).inOrder()
	for _, o := range all {
		if o.Verdict == last {
			return "", false
		}
		last = o.Verdict
	}
	return last, len(all) >= alternationAfter
}

// proofSlot picks the slot in which the proof is under way, or else is cheapest.
func (r *round) proofSlot(culprit, parent Target, repeats runs) Slot {
	for _, fits := range []func(Slot) bool{
		func(s Slot) bool { return s.Running != nil && s.Running.Purpose == Confirm && s.Running.Slot == s.ID },
		func(s Slot) bool {
			return slices.ContainsFunc(repeats, func(o Observation) bool { return o.Slot == s.ID })
		},
		func(s Slot) bool { return s.At == culprit || s.At == parent },
		func(Slot) bool { return true },
	} {
		if i := slices.IndexFunc(r.slots, fits); i >= 0 {
			return r.slots[i]
		}
	}
	return Slot{}
}
