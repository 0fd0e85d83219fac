package bisect

import (
	"maps"
	"math"
	"slices"
)

// machineScore is by how many standard errors a machine must differ from the sound one.
const machineScore = 4

// doubtUntriedMachines runs what should pass on every machine, before a search ends in which
// nothing has passed. Until then the sound slot is only a guess. An explanation is spared
// that, as its search has seen the check pass.
func (a *audit) doubtUntriedMachines() finding {
	if !a.opt.ManyMachines || a.opt.Trusted || a.purpose == Explain || a.hasCulprit() || a.ran.has(Good) {
		return accepted()
	}
	t := a.passingEnd()
	if t.Commit == None {
		t.Commit = a.conclusion.Witness
	}
	tried := a.ran.of(t).slots()
	var want []Probe
	for _, s := range a.slots {
		if tried[s.ID] == 0 {
			want = append(want, Probe{Target: t, Purpose: a.purpose, Slot: s.ID})
		}
	}
	if t.Commit == None || len(want) == 0 {
		return accepted()
	}
	return wanting(want...)
}

// doubtMachines compares the machines before a statistical search ends without a culprit.
// It pools their runs, so one that is broken or slow drowns the change.
func (a *audit) doubtMachines() finding {
	if a.isExact() || a.hasCulprit() {
		return accepted()
	}
	verdicts := a.ran.where(hasVerdict)
	alike := []runs{verdicts}
	if a.conclusion.Ending != NoChange {
		alike = slices.Collect(maps.Values(gather(verdicts).here))
	}
	for slot := range verdicts.where(not(a.freeOf(machine))).slots() {
		if slotScore(alike, slot, a.soundSlot) >= machineScore {
			return remedied(machine.remedy)
		}
	}
	return accepted()
}

// slotScore is the Mantel-Haenszel statistic for the difference between two slots, given
// groups of runs that should be alike.
func slotScore(alike []runs, slot, other int) float64 {
	value := func(o Observation) float64 {
		if o.Verdict == Bad {
			return 1
		}
		return o.Value
	}
	var excess, variance float64
	for _, group := range alike {
		both := group.where(func(o Observation) bool { return o.Slot == slot || o.Slot == other })
		n := float64(len(both))
		var mean, squares, count float64
		for i, o := range both {
			mean += (value(o) - mean) / float64(i+1) // This is exact for equal values.
		}
		for _, o := range both {
			distance := value(o) - mean
			squares += distance * distance
			if o.Slot == slot {
				excess += distance
				count++
			}
		}
		variance += count * (n - count) * squares / max(n*(n-1), 1)
	}
	if variance == 0 {
		return 0
	}
	return math.Abs(excess) / math.Sqrt(variance)
}
