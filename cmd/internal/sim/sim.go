// Package sim measures the strategies of package bisect against made-up checks,
// on a virtual clock. All of it is seeded, so its figures can be reproduced.
package sim

import (
	"errors"
	"fmt"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
)

// maxRuns ends a search that would never end.
const maxRuns = 100_000

// A Check makes up a run: its Verdict and, if it likes, its Value and CheckCost.
// serial counts the runs that were started before it.
type Check func(t bisect.Target, serial int) bisect.Observation

// A Machine plays the engine for a strategy.
type Machine struct {
	Check Check
	// Slots is how many probes run at once; at least one does.
	Slots int
	// Setup is the time that a slot takes to move to another target.
	Setup float64
}

// An Outcome is how a simulated search went.
type Outcome struct {
	// Plan is the last one. It has a Conclusion or a Remedy.
	Plan bisect.Plan
	Seen []bisect.Observation
	// Time is when the search ended. A check without a CheckCost takes 1.
	Time float64
}

// A job is a probe under way.
type job struct {
	slot   int
	ends   float64
	result bisect.Observation
}

// Run drives s to its end, going on from the given observations. It fails if s
// breaks the contract of a [bisect.Strategy].
func (m Machine) Run(s bisect.Strategy, seen ...bisect.Observation) (Outcome, error) {
	out := Outcome{Seen: slices.Clone(seen)}
	slots := make([]bisect.Slot, max(1, m.Slots))
	for i := range slots {
		slots[i].ID = i + 1
	}
	var jobs []job
	for serial := len(seen); serial < maxRuns; {
		out.Plan = s.Plan(out.Seen, slots)
		if out.Plan.Conclusion != nil || out.Plan.Remedy != 0 {
			return out, nil
		}
		running := len(jobs)
		jobs = slices.DeleteFunc(jobs, func(j job) bool { return slices.Contains(out.Plan.Cancel, j.slot+1) })
		if len(jobs) < running {
			for _, id := range out.Plan.Cancel {
				slots[id-1].Running = nil
			}
			continue
		}
		if len(out.Plan.Start) > len(slots)-len(jobs) {
			return out, fmt.Errorf("plan starts %d probes in %d idle slots", len(out.Plan.Start), len(slots)-len(jobs))
		}
		for _, p := range out.Plan.Start {
			i := slices.IndexFunc(slots, func(s bisect.Slot) bool { return s.Running == nil && (p.Slot == 0 || p.Slot == s.ID) })
			if i < 0 || len(jobs) > 0 && (p.Alone || slots[jobs[0].slot].Running.Alone) {
				continue
			}
			jobs = append(jobs, m.start(&slots[i], p, serial, out.Time))
			serial++
			for k := range jobs {
				jobs[k].result.Alone = len(jobs) == 1
			}
		}
		if len(jobs) == 0 {
			return out, errors.New("plan neither ends nor starts a probe")
		}
		jobs = out.finishNext(jobs, slots)
	}
	return out, errors.New("search does not end")
}

func (m Machine) start(slot *bisect.Slot, p bisect.Probe, serial int, now float64) job {
	o := m.Check(p.Target, serial)
	o.Probe, o.After, o.Serial = p, slot.Last, serial
	o.Slot, o.Clean = slot.ID, true
	if o.CheckCost == 0 {
		o.CheckCost = 1
	}
	if slot.At != p.Target {
		o.SetupCost = m.Setup
	}
	slot.Running, slot.At = &p, p.Target
	return job{slot: slot.ID - 1, ends: now + o.SetupCost + o.CheckCost, result: o}
}

// finishNext moves the clock to the end of the next job, and returns those that
// are still running then.
func (out *Outcome) finishNext(jobs []job, slots []bisect.Slot) []job {
	out.Time = jobs[0].ends
	for _, j := range jobs {
		out.Time = min(out.Time, j.ends)
	}
	var running []job
	for _, j := range jobs {
		if j.ends > out.Time {
			running = append(running, j)
			continue
		}
		out.Seen, slots[j.slot].Running = append(out.Seen, j.result), nil
		if j.result.Verdict != bisect.Skip {
			slots[j.slot].Last = j.result.Verdict
		}
	}
	return running
}
