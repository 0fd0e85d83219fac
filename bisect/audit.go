package bisect

import (
	"maps"
	"slices"
)

// A claim is what a strategy tells the audit about its plan.
type claim struct {
	// noisy says that one run proves nothing. A culprit then comes with a retest, which is
	// the strategy's way to compare runs. Otherwise verdicts are compared as they are.
	noisy  bool
	retest retester
	// old and new are the ends, as far as they are known.
	old, new Target
	// culprit and parent are the two sides of a change that was found, if there is one
	// to prove.
	culprit, parent Target
	// isTopSuspect says that the culprit was ranked first before any run.
	isTopSuspect bool
	// wrongEnds did not behave as they should, and the conclusion says so.
	wrongEnds []Target
	// shaky targets have a verdict that neighbours may have caused.
	shaky []Target
	// outOfRuns is set once no more probes may run. It then stands in for a conclusion
	// that the audit cannot confirm.
	outOfRuns *Conclusion
}

// A factor is something other than the code that can decide a run.
type factor struct {
	// met reports whether the factor could have decided a run.
	met func(*audit, Observation) bool
	// control changes a probe so that it does not meet the factor.
	control func(*audit, *Probe)
	remedy  Remedy
}

// The factors. What none of them explains is chance, whose remedy is RunFlaky.
var (
	leftovers = &factor{
		met:     func(_ *audit, o Observation) bool { return !o.Clean },
		control: func(_ *audit, p *Probe) { p.Clean = true },
		remedy:  RunClean,
	}
	neighbours = &factor{
		met:     func(a *audit, o Observation) bool { return !o.Alone && (a.isExact() || a.opt.Confirm > 0) },
		control: func(_ *audit, p *Probe) { p.Alone = true },
		remedy:  RunAlone,
	}
	machine = &factor{
		met: func(a *audit, o Observation) bool { return a.opt.ManyMachines && o.Slot != a.soundSlot },
		control: func(a *audit, p *Probe) {
			if a.opt.ManyMachines {
				p.Slot = a.soundSlot
			}
		},
		remedy: RunOnOneMachine,
	}
	lateness = &factor{
		met:     func(a *audit, o Observation) bool { return a.opt.CanPause && o.Serial > a.lastPass },
		control: func(a *audit, p *Probe) { p.Target = a.witness() },
		remedy:  Pause,
	}

	// surroundings are the factors that vary from run to run, the cheapest to control first.
	surroundings = []*factor{neighbours, leftovers, machine}
)

// An audit asks whether something other than the code decided the runs behind a plan.
// It sees verdicts as the check gave them, so Good is a pass also in a search for a fix.
type audit struct {
	opt   Options
	claim claim
	// conclusion is that of the plan under review, or nil while the search goes on.
	conclusion *Conclusion
	slots      []Slot
	// purpose is that of control probes, and of the runs that repeat a proof.
	purpose Purpose
	// unproven accepts a conclusion without the runs that only confirm it.
	unproven bool
	// repeatsToCome is how often the caller repeats the proof afterwards.
	repeatsToCome int

	evidence evidence
	// ran holds the runs in the usual place in the order of time, without those by hand.
	ran runs
	// lastPass is the Serial of the last of them that passed.
	lastPass int
	// soundSlot is the slot in which the check passed most often. Trouble makes a check
	// fail, so that is the machine to believe.
	soundSlot int
}

func newAudit(opt Options, c claim, seen runs, slots []Slot) *audit {
	a := &audit{opt: opt, claim: c, slots: slots, purpose: Confirm, evidence: gather(seen)}
	a.ran = seen.where(func(o Observation) bool { return o.Place == 0 && !byHand(o) }).inOrder()
	passes := a.ran.with(Good)
	if len(passes) > 0 {
		a.lastPass = passes[len(passes)-1].Serial
	}
	var usable []int
	for _, s := range slots {
		usable = append(usable, s.ID)
	}
	if len(slots) == 0 {
		usable = slices.Sorted(maps.Keys(a.ran.slots()))
	}
	if counts := passes.slots(); len(usable) > 0 {
		a.soundSlot = slices.MaxFunc(usable, func(x, y int) int { return counts[x] - counts[y] })
	}
	return a
}

// review returns the plan if it stands, and else what must happen first.
func (a *audit) review(plan Plan) Plan {
	a.conclusion = plan.Conclusion
	f := a.objection()
	switch {
	case f.kind == noObjection:
		if plan.Conclusion != nil && a.hasCulprit() && a.isExact() {
			plan.Conclusion.Repeats = timesRepeated(a.repeats())
		}
		return plan
	case f.kind == needsProbes && a.claim.outOfRuns != nil:
		f = concluding(a.claim.outOfRuns)
	case f.kind == needsRemedy && slices.Contains(a.opt.InForce, f.remedy):
		f = ending(Unstable, None)
	case f.kind == needsRemedy:
		plan.SoundSlot = a.soundSlot
		plan.LastPass = a.lastPass
	}
	plan = f.into(plan, a.slots)
	if f.kind == needsProbes && !a.isExact() {
		plan.Cancel = nil // Every run adds to the statistics.
	}
	return plan
}

// objection goes through the doubts in turn.
func (a *audit) objection() finding {
	if f := a.doubtOutage(); f.kind != noObjection {
		return f
	}
	doubts := []func() finding{a.doubtDisputes, a.doubtCures, a.doubtShaky}
	if a.conclusion != nil {
		doubts = append(doubts, a.doubtEnds, a.doubtSkips, a.doubtUntriedMachines, a.doubtMachines)
	}
	if a.conclusion != nil && !a.unproven {
		doubts = append(doubts, a.prove, a.wantPassAfter)
	}
	f := firstObjection(doubts)
	// What the audit finds may rest on an outage too. An explanation is spared that for
	// its remedies, which it is given anew with every plan.
	isFinal := f.kind == concluded || f.kind == needsRemedy && a.purpose != Explain
	if streak := a.unvouched(); isFinal && len(streak) > 0 {
		return a.rerunWhatPassed(streak)
	}
	return f
}

func firstObjection(doubts []func() finding) finding {
	for _, doubt := range doubts {
		if f := doubt(); f.kind != noObjection {
			return f
		}
	}
	return accepted()
}

func (a *audit) isExact() bool { return !a.claim.noisy }

func (a *audit) hasCulprit() bool { return a.claim.culprit != Target{} }

// passingEnd is the end on which the check should pass. Its commit may be None.
func (a *audit) passingEnd() Target {
	if a.opt.seeksPass() {
		return a.claim.new
	}
	return a.claim.old
}

// control returns a probe that meets none of the factors.
func (a *audit) control(t Target, factors ...*factor) Probe {
	p := Probe{Target: t, Purpose: a.purpose}
	for _, f := range factors {
		f.control(a, &p)
	}
	return p
}

// freeOf returns a test for runs that met none of the factors.
func (a *audit) freeOf(factors ...*factor) func(Observation) bool {
	return func(o Observation) bool {
		return !slices.ContainsFunc(factors, func(f *factor) bool { return f.met(a, o) })
	}
}

// isolated returns the runs of t that have none of their surroundings to blame.
func (a *audit) isolated(t Target) runs { return a.evidence.here[t].where(a.freeOf(surroundings...)) }

// blame returns the remedy for runs that controls have shown to be wrong. A run that met
// just one of the suspects convicts it. Failing that, the first one that was met gets the
// blame, and if that was unjust the next round shows it.
func (a *audit) blame(wrong runs, suspects ...*factor) finding {
	first := len(suspects)
	for _, o := range wrong {
		var met []int
		for i, f := range suspects {
			// Probes that collide make each other fail, never pass.
			harmless := f == neighbours && o.Verdict == Good && !a.opt.Metric && !o.Clean
			if f.met(a, o) && !harmless {
				met = append(met, i)
				first = min(first, i)
			}
		}
		if len(met) == 1 {
			return remedied(suspects[met[0]].remedy)
		}
	}
	if first == len(suspects) {
		return remedied(RunFlaky)
	}
	return remedied(suspects[first].remedy)
}
