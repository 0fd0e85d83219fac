package lab

import (
	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/state"
)

// An inquiry is a question put to a space.
type inquiry struct {
	space    Space
	question *state.Question
}

// Search finds where the answer to a question changes in a space. The audit stands around
// it, but the runs that only confirm a conclusion are left to [Lab.Prove].
func (l *Lab) Search(s Space, q *state.Question) (bisect.Plan, error) {
	return l.pursue(inquiry{s, q}, bisect.Unproven(s.Strategy()))
}

// Prove is [Lab.Search] with the proof. A proof wants its runs in a certain order, so call
// it only for a conclusion that no later step builds on.
func (l *Lab) Prove(s Space, q *state.Question) (bisect.Plan, error) {
	return l.pursue(inquiry{s, q}, s.Strategy())
}

// Expect names the search that is likely to come next. Slots that single trials leave idle
// begin with it, and progress is counted by it.
func (l *Lab) Expect(s Space, q *state.Question) { l.round.expected = inquiry{s, q} }

// Peek returns what a search would do with one slot, and asks for nothing.
func (l *Lab) Peek(s Space, q *state.Question) bisect.Plan {
	return l.consult(inquiry{s, q}, bisect.Unproven(s.Strategy()), []bisect.Slot{{ID: 1}})
}

func (l *Lab) pursue(in inquiry, strategy bisect.Strategy) (bisect.Plan, error) {
	plan := l.consult(in, strategy, l.round.free)
	switch {
	case plan.Remedy != 0:
		return plan, &RemedyError{Plan: plan}
	case plan.Conclusion != nil:
		return plan, nil
	}
	l.round.searched = &plan
	l.adopt(in, plan, func(bisect.Probe) bool { return true })
	return plan, ErrPending
}

// consult shows a strategy the runs and the slots, in the terms of its space.
func (l *Lab) consult(in inquiry, strategy bisect.Strategy, slots []bisect.Slot) bisect.Plan {
	all := l.All(in.question)
	var seen []bisect.Observation
	for _, r := range all.ForSearch() {
		target, isInside := in.space.Target(r.Facts.Trial)
		if isInside && (r.Role == ledger.ByHand || in.space.Counts(r.Facts.Trial)) {
			seen = append(seen, r.Observation(target))
		}
	}

	slots = all.Slots(slots)
	for i, slot := range slots {
		slots[i].At, _ = in.space.Target(l.trials[slot.ID])
		slots[i].Running = l.runningIn(in.space, slot)
	}
	return strategy.Plan(seen, slots)
}

// runningIn returns a slot's probe in the terms of a space. It returns nil if the slot is
// idle, or as good as idle because its run would not count there.
func (l *Lab) runningIn(s Space, slot bisect.Slot) *bisect.Probe {
	trial := l.trials[slot.ID]
	target, isInside := s.Target(trial)
	if slot.Running == nil || !isInside || !s.Counts(trial) {
		return nil
	}
	probe := *slot.Running
	probe.Target = target
	return &probe
}
