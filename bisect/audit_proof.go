package bisect

import "slices"

const (
	// confirmSkips is how many runs of a proof may be skipped before the check counts
	// as unstable.
	confirmSkips = 3
	// alternationAfter is how many verdicts, the proof's two among them, must alternate
	// before one commit is run twice in a row. A sound check pays that run in 2 searches
	// of n, for n commits.
	alternationAfter = 5

	// A bug that shows in half of the runs gets an innocent commit through n more runs once in
	// 2^n times. So a default proof has leastRuns however slow they are, which makes that 3%.
	// Chance seldom lands on the top suspect, whose proof has one run fewer.
	leastRuns = 5
	// A proof grows to maxRepeats a side while it takes at most freeSeconds, or freeShare of
	// the search.
	maxRepeats  = 4
	freeSeconds = 5
	freeShare   = 0.1
)

// ProofRuns estimates the runs of an exact proof, given [Options].Confirm and GrowProof.
func ProofRuns(confirm int, grows bool) int {
	if grows {
		return max(2*confirm, leastRuns)
	}
	return 2 * confirm
}

// prove holds a culprit back until it has shown the change from its parent under control.
func (a *audit) prove() finding {
	switch {
	case !a.hasCulprit() || a.opt.Confirm == 0 || a.opt.Trusted:
		return accepted()
	case a.isExact():
		return a.proveByVerdicts()
	}
	return a.proveByRetest()
}

// changed is the verdict that the culprit brings.
func (a *audit) changed() Verdict {
	if a.opt.seeksPass() {
		return Good
	}
	return Bad
}

// sides returns which of the culprit and its parent fails, and which passes.
func (a *audit) sides() (failing, passing Target) {
	if a.opt.seeksPass() {
		return a.claim.parent, a.claim.culprit
	}
	return a.claim.culprit, a.claim.parent
}

// repeats returns the runs that count for the proof. Those from before the first failure
// do not, so a proof always holds a pass that came after it.
func (a *audit) repeats() runs {
	pair := a.ran.of(a.claim.culprit, a.claim.parent)
	failure := slices.IndexFunc(pair, func(o Observation) bool { return o.Verdict == Bad })
	found := slices.IndexFunc(pair, func(o Observation) bool { return o.Verdict == a.changed() })
	var repeats runs
	for i, o := range pair {
		if failure >= 0 && o.Serial >= pair[failure].Serial && i != found && o.Purpose == a.purpose {
			repeats = append(repeats, o)
		}
	}
	return repeats
}

func timesRepeated(repeats runs) int { return min(len(repeats.with(Good)), len(repeats.with(Bad))) }

// proveByVerdicts runs the culprit and its parent in turns, in one slot. These runs are
// alone, because a neighbour that takes the port would make a good commit fail a second
// time just as it did the first.
func (a *audit) proveByVerdicts() finding {
	repeats := a.repeats()
	if len(repeats.with(Skip)) >= confirmSkips {
		return ending(Unstable, a.claim.culprit.Commit)
	}
	// A flip shows that the commit decides the verdict, and not what the worktree held before.
	flipped := func(slot int, v Verdict) bool {
		return repeats.any(func(o Observation) bool {
			return o.Slot == slot && o.Verdict == v && o.Alone && (o.Clean || o.After != v)
		})
	}
	flippedBothWays := repeats.any(func(o Observation) bool { return flipped(o.Slot, Good) && flipped(o.Slot, Bad) })
	slot := a.proofSlot(repeats)
	changed := a.changed()
	onCulprit, onParent := len(repeats.with(changed)), len(repeats.with(changed.opposite()))
	runsToNextRepeat := 1
	if onCulprit == onParent {
		runsToNextRepeat = 2
	}

	var parentIsNext bool
	switch {
	case a.staysPut(repeats, slot):
		parentIsNext = slot.At == a.claim.parent
	case !flippedBothWays:
		parentIsNext = slot.Last == changed || slot.Last == "" && flipped(slot.ID, changed)
	case a.alternates():
		parentIsNext = a.ran[len(a.ran)-1].Target == a.claim.parent
	case a.owesRepeat(timesRepeated(repeats), repeats, runsToNextRepeat), onCulprit+onParent < a.leastRuns():
		parentIsNext = onCulprit > onParent || onCulprit == onParent && slot.Last == changed
	case a.lacksCleanCulprit():
	default:
		return accepted()
	}

	next := a.control(a.claim.culprit, neighbours)
	next.Slot = slot.ID
	if parentIsNext {
		next.Target = a.claim.parent
	}
	// A commit that was skipped before may not build on what the other one leaves.
	next.Clean = a.evidence.here[next.Target].has(Skip) || !parentIsNext && a.lacksCleanCulprit()
	return wanting(next)
}

// owesRepeat reports whether a result that was repeated done times, by the given runs, is
// to be repeated again, which takes more runs.
func (a *audit) owesRepeat(done int, repeats runs, more int) bool {
	switch {
	case done < a.opt.Confirm:
		return true
	case !a.opt.GrowProof || done >= a.mostRepeats() || len(repeats) == 0:
		return false
	}
	return a.isNearlyFree(len(repeats)+more, repeats)
}

// isNearlyFree reports whether a proof may have so many runs like those that it has had, next
// to the search before it. The one clean build is made anyway, so it does not count.
func (a *audit) isNearlyFree(count int, repeats runs) bool {
	usual := repeats.where(func(o Observation) bool { return !o.Clean })
	if len(usual) == 0 {
		usual = repeats
	}
	seconds := float64(count) * usual.seconds() / float64(len(usual))
	search := a.ran.where(func(o Observation) bool { return o.Serial < repeats[0].Serial })
	return seconds <= max(freeSeconds, freeShare*search.seconds())
}

func (a *audit) mostRepeats() int { return maxRepeats - a.repeatsToCome }

// leastRuns is how many runs the proof has at least, on both sides together.
func (a *audit) leastRuns() int {
	switch {
	case !a.opt.GrowProof:
		return 0
	case a.claim.isTopSuspect:
		return leastRuns - 1
	}
	return leastRuns
}

// staysPut reports that a proof runs the same side again before it turns to the other, as each turn
// takes a build. A slow proof turns once, and the side that comes first gets the smaller half of the
// runs. One that is nearly free turns after every second run.
func (a *audit) staysPut(repeats runs, slot Slot) bool {
	verdicts := repeats.where(hasVerdict)
	if len(verdicts) == 0 || !a.opt.GrowProof || verdicts[len(verdicts)-1].Target != slot.At {
		return false
	}
	here := len(verdicts.of(slot.At))
	if a.isNearlyFree(2*a.mostRepeats(), repeats) {
		return here%2 == 1 && here < a.mostRepeats()
	}
	share := a.leastRuns() / 2
	if here < len(verdicts) {
		share = a.leastRuns() - share
	}
	return len(verdicts) < a.leastRuns() && here < share
}

// lacksCleanCulprit reports that the culprit has yet to show its change in a clean worktree.
// Leftovers that break only the newer commits would survive the flips.
func (a *audit) lacksCleanCulprit() bool {
	return !a.ran.of(a.claim.culprit).with(a.changed()).any(a.freeOf(leftovers))
}

// alternates reports that every verdict so far was the opposite of the one before. A check
// that trips over what its previous run left outside the worktree does that on any commit,
// and the flips of a proof would only echo it.
func (a *audit) alternates() bool {
	verdicts := a.ran.where(hasVerdict)
	for i := 1; i < len(verdicts); i++ {
		if verdicts[i].Verdict == verdicts[i-1].Verdict {
			return false
		}
	}
	return len(verdicts) >= alternationAfter
}

// proofSlot picks the slot in which the proof is under way, or else is cheapest.
func (a *audit) proofSlot(repeats runs) Slot {
	for _, fits := range []func(Slot) bool{
		func(s Slot) bool { return s.Running != nil && s.Running.Purpose == a.purpose && s.Running.Slot == s.ID },
		func(s Slot) bool { return repeats.any(func(o Observation) bool { return o.Slot == s.ID }) },
		func(s Slot) bool { return s.At == a.claim.culprit || s.At == a.claim.parent },
		func(Slot) bool { return true },
	} {
		if i := slices.IndexFunc(a.slots, fits); i >= 0 {
			return a.slots[i]
		}
	}
	return Slot{}
}
