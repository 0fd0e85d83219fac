package bisect

import "slices"

const (
	// stableRuns is how many isolated runs must agree to call a check stable. One that
	// fails half the time passes for stable one time in four, and is then caught by
	// the proof of the search that follows.
	stableRuns = 3
	// placeRuns is how many runs in each place must agree before the search moves.
	placeRuns = 2
	// curesForRemedy is how many skipped commits must give a verdict under control before
	// the search changes how it runs. One may be a timeout that came by chance.
	curesForRemedy = 2
)

// doubtDisputes finds out why a target has both passed and failed, by running it isolated.
func (a *audit) doubtDisputes() finding {
	f := accepted()
	for _, t := range a.evidence.targets {
		all := a.evidence.here[t]
		if !a.isExact() || !all.disputed() {
			continue
		}
		switch reference := a.isolated(t); {
		case reference.disputed():
			return remedied(RunFlaky)
		case len(reference) >= stableRuns && reference.verdict() == Skip:
			return ending(Unstable, t.Commit)
		case len(reference) >= stableRuns:
			return a.blame(all.with(reference.verdict().opposite()).inOrder(), surroundings...)
		case f.kind == noObjection:
			f = wanting(a.control(t, surroundings...))
		}
	}
	return f
}

// doubtCures looks for runs that only came right under control: skips that gave way to a
// verdict, and the first pass of a statistical search.
func (a *audit) doubtCures() finding {
	cures := map[Remedy]int{}
	for _, t := range a.evidence.targets {
		all := a.evidence.here[t]
		skips := all.with(Skip)
		verdicts := all.where(hasVerdict)
		if len(skips) == 0 || len(verdicts) == 0 || skips.any(byHand) {
			continue
		}
		for _, f := range surroundings {
			if !skips.any(a.freeOf(f)) && verdicts.every(a.freeOf(f, neighbours)) {
				cures[f.remedy]++
				if cures[f.remedy] == curesForRemedy {
					return remedied(f.remedy)
				}
				break
			}
		}
	}

	first := slices.IndexFunc(a.ran, passed)
	if a.isExact() || first < 0 || !a.freeOf(surroundings...)(a.ran[first]) {
		return accepted()
	}
	before := a.ran[:first].of(a.ran[first].Target).where(not(a.freeOf(surroundings...)))
	if len(before) == 0 {
		return accepted()
	}
	return a.blame(before, surroundings...)
}

func (a *audit) doubtShaky() finding {
	for _, t := range a.claim.shaky {
		if !a.evidence.here[t].any(a.freeOf(neighbours)) {
			return wanting(a.control(t, neighbours))
		}
	}
	return accepted()
}

// doubtEnds rules out our own worktrees before an end is called wrong. If its verdict
// changes in the usual place, the next plan finds a dispute or a cure.
func (a *audit) doubtEnds() finding {
	for _, end := range a.claim.wrongEnds {
		f := wanting(a.control(end, surroundings...))
		passesAtHome := a.opt.IsAtHome && end == a.claim.new && a.evidence.verdict(end) == Good
		switch {
		case len(a.isolated(end)) == 0:
		case passesAtHome:
			f = accepted()
		default:
			f = a.doubtPlace(end)
		}
		// An end that passes may have a bug that only shows now and then.
		passes := slices.Concat(a.evidence.here[end], a.evidence.elsewhere[end]).with(Good).inOrder()
		repeatsMore := (a.opt.GrowProof || a.opt.Confirm > 1) && !a.evidence.here[end].has(Skip)
		if f.kind == noObjection && repeatsMore && len(passes) > 0 && a.owesRepeat(len(passes)-1, passes[1:], 1) {
			f = wanting(a.control(end, neighbours, machine))
		}
		for i := range f.want {
			if a.purpose == Confirm {
				f.want[i].Purpose = Endpoint
			}
		}
		if f.kind != noObjection {
			return f
		}
	}
	return accepted()
}

// doubtPlace tries elsewhere a target that always goes wrong in the usual place. The last place
// differs in every way that any does, so one run there spares most searches the others.
func (a *audit) doubtPlace(t Target) finding {
	last := a.opt.Places
	if last == 0 || len(a.evidence.here[t]) == 0 {
		return accepted()
	}
	if len(a.curedIn(t, last)) == 0 {
		return a.tryPlace(t, last)
	}
	for place := 1; place < last; place++ {
		if f := a.tryPlace(t, place); f.kind != noObjection {
			return f
		}
	}
	return a.tryPlace(t, last)
}

func (a *audit) runsIn(t Target, place int) runs {
	return a.evidence.elsewhere[t].where(func(o Observation) bool { return o.Place == place })
}

// curedIn returns the runs of a target in a place that did not go wrong as in the usual one.
func (a *audit) curedIn(t Target, place int) runs {
	return a.runsIn(t, place).where(func(o Observation) bool { return o.Verdict != a.evidence.verdict(t) && o.Verdict != Skip })
}

// tryPlace has no objection if the target goes wrong in that place too.
func (a *audit) tryPlace(t Target, place int) finding {
	there, cured := a.runsIn(t, place), a.curedIn(t, place)
	tries := placeRuns
	if a.isExact() && len(cured) == 0 {
		tries = 1
	}
	switch {
	case a.isExact() && there.disputed():
		return remedied(RunFlaky)
	case len(there)-len(cured) >= tries:
		return accepted()
	case len(cured) > 0 && len(a.isolated(t)) < placeRuns:
		return wanting(a.control(t, surroundings...))
	case len(cured) < placeRuns:
		control := a.control(t, neighbours, leftovers)
		control.Place = place
		return wanting(control)
	}
	return finding{kind: needsRemedy, remedy: RunElsewhere, place: place}
}

// doubtSkips tries the skips that end a search again: a download can fail once, and a
// build can trip over what another commit left, or over a probe beside it.
func (a *audit) doubtSkips() finding {
	skipped := a.hidingSkips()
	if len(skipped) == 0 {
		return accepted()
	}
	// The skips next to a verdict are the ones that could give the answer at once.
	edges := []Target{skipped[0], skipped[len(skipped)-1]}
	for _, t := range edges {
		if a.opt.Confirm > 0 && a.ran.has(Good) && len(a.evidence.here[t]) == 1 {
			return wanting(a.control(t, neighbours))
		}
	}

	// The controls are added one at a time, which tells the factors apart. If one commit
	// is still skipped under a control, the others are taken to be too.
	t := skipped[len(skipped)/2]
	for i := range surroundings {
		controlled := surroundings[:i+1]
		isFree := a.freeOf(controlled...)
		tried := slices.IndexFunc(skipped, func(t Target) bool { return a.evidence.here[t].any(isFree) })
		if tried < 0 {
			return wanting(a.control(t, controlled...))
		}
		t = skipped[tried]
	}
	if a.ran.has(Good) || len(a.claim.wrongEnds) > 0 || a.isExact() && a.opt.Confirm == 0 {
		return accepted()
	}
	if end := a.passingEnd(); slices.Contains(skipped, end) {
		t = end
	}
	return a.doubtPlace(t)
}

// hidingSkips lists the skipped targets that keep a search from its answer, oldest first.
func (a *audit) hidingSkips() []Target {
	c := a.conclusion
	if a.opt.Trusted || c.Ending != Ambiguous && c.Ending != NoGoodCommit {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(a.evidence.targets), func(t Target) bool {
		_, isSuspect := slices.BinarySearch(c.Suspects, t.Commit)
		hides := isSuspect || c.Ending == NoGoodCommit || t == a.claim.old && !a.ran.has(a.changed().opposite())
		return !hides || a.evidence.verdict(t) != Skip || a.evidence.here[t].any(byHand)
	})
}
