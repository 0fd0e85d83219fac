package ledger

import (
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
)

// Observation is the run as a strategy sees it, on the given target.
func (r Run) Observation(target bisect.Target) bisect.Observation {
	p := r.Facts
	o := bisect.Observation{
		Probe: bisect.Probe{
			Target:  target,
			Purpose: r.Purpose,
			Slot:    p.Slot + 1,
			Clean:   p.Clean,
			Alone:   p.Alone,
			Place:   r.Place,
		},
		Verdict:   r.Verdict,
		Named:     bisect.Subset(p.Named),
		After:     r.After,
		Serial:    r.Index,
		SetupCost: p.SetupSeconds,
		CheckCost: p.Seconds,
	}
	if p.Value != nil {
		o.Value = *p.Value
	}
	return o
}

// Slots returns the slots with the last verdict of each one's worktree filled in.
func (runs Runs) Slots(slots []bisect.Slot) []bisect.Slot {
	slots = slices.Clone(slots)
	for i := range slots {
		slots[i].Last = runs.LastIn(slots[i].ID-1, "")
	}
	return slots
}

// ForSearch keeps what a search is to observe. A good or bad by hand is not among
// that: it moves an end, and lifts a skip by hand.
func (runs Runs) ForSearch() Runs {
	movesEnd := map[string]bool{}
	for _, r := range runs.As(ByHand).Decided() {
		movesEnd[r.Commit] = true
	}
	return runs.As(Searching, Control, ByHand).Where(func(r Run) bool { return r.Role != ByHand || !movesEnd[r.Commit] })
}
