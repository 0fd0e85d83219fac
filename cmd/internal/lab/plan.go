package lab

import (
	"errors"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/state"
)

// A round is what one play has asked for so far.
type round struct {
	// free holds the slots that nothing has a use for yet, busy ones too.
	free []bisect.Slot
	// kept holds the IDs of the slots whose runs are still wanted.
	kept   []int
	orders []order
	// subject is what they explain.
	subject string

	expected inquiry
	// searched is the plan of the search that is waiting, if one is.
	searched *bisect.Plan
}

// An order is a trial to start.
type order struct {
	trial state.Trial
	probe bisect.Probe
}

// Plan plays some code that uses the lab, and says what the slots are to do for it. The plan
// has a conclusion, which is empty, once that code has needed no further run.
func (l *Lab) Plan(slots []bisect.Slot, play func() error) (bisect.Plan, error) {
	l.round = round{free: slices.Clone(slots)}
	l.answers = map[string]ledger.Runs{}
	defer func() { l.answers, l.subject = nil, "" }()
	err := play()
	l.round.subject = l.subject
	if remedy, isRemedy := errors.AsType[*RemedyError](err); isRemedy {
		return remedy.Plan, nil
	}
	if !errors.Is(err, ErrPending) {
		return bisect.Plan{Conclusion: &bisect.Conclusion{}}, err
	}

	progress := l.round.searched
	if progress == nil {
		progress = l.useIdleSlots()
	}
	plan := bisect.Plan{Base: progress.Base, Candidates: progress.Candidates, Remaining: progress.Remaining}
	for _, o := range l.round.orders {
		plan.Start = append(plan.Start, o.probe)
	}
	for _, slot := range slots {
		if slot.Running != nil && !slices.Contains(l.round.kept, slot.ID) {
			plan.Cancel = append(plan.Cancel, slot.ID)
		}
	}
	return plan, nil
}

// Trial returns what a probe of the last plan is to test.
func (l *Lab) Trial(p bisect.Probe) state.Trial {
	i := slices.IndexFunc(l.round.orders, func(o order) bool { return o.probe == p })
	return l.round.orders[i].trial
}

// Begin is [Lab.Trial] for a probe that starts now, in the slot with that index.
func (l *Lab) Begin(p bisect.Probe, slot int) state.Trial {
	trial := l.Trial(p)
	if p.Place == 0 {
		l.trials[slot+1] = trial
	}
	return trial
}

// useIdleSlots begins the expected search beside the single trials that are waited for, and
// returns its plan. Nothing can be proven or doubted before those are known.
func (l *Lab) useIdleSlots() *bisect.Plan {
	in := l.round.expected
	if in.space == nil {
		return &bisect.Plan{}
	}
	plan := l.consult(in, bisect.Unproven(in.space.Strategy()), l.round.free)
	if plan.Conclusion == nil && plan.Remedy == 0 {
		l.adopt(in, plan, func(p bisect.Probe) bool { return p.Purpose == bisect.Search })
	}
	return &plan
}

// adopt keeps the probes that a strategy wants to go on, and orders the new ones that suit.
func (l *Lab) adopt(in inquiry, plan bisect.Plan, suits func(bisect.Probe) bool) {
	for _, slot := range slices.Clone(l.round.free) {
		if l.runningIn(in.space, slot) != nil && !slices.Contains(plan.Cancel, slot.ID) {
			l.round.keep(slot.ID)
		}
	}
	for _, p := range plan.Start {
		if suits(p) {
			l.round.start(order{trial: l.trialFor(in, p.Target), probe: p})
		}
	}
}

// trialFor returns the space's trial of a target, unless that was skipped where another has passed.
// The audit repeats a pass to rule out an outage, and a selection of tests that the commit lacks would look like one.
func (l *Lab) trialFor(in inquiry, t bisect.Target) state.Trial {
	own, runs := in.space.Trial(t), l.RunsAt(in.space, t, in.question)
	if passed, hasPassed := runs.With(bisect.Good).Last(); hasPassed && runs.OfTrial(own).OnlySkips() {
		return passed.Facts.Trial
	}
	return own
}

// want orders a single trial, unless it is running.
func (l *Lab) want(t state.Trial, p bisect.Probe) {
	for _, slot := range l.round.free {
		if slot.Running != nil && l.trials[slot.ID].Is(t) {
			l.round.keep(slot.ID)
			return
		}
	}
	l.round.start(order{trial: t, probe: p})
}

func (r *round) keep(id int) {
	r.kept = append(r.kept, id)
	r.free = slices.DeleteFunc(r.free, func(s bisect.Slot) bool { return s.ID == id })
}

// start gives an order a slot: an idle one, or else one whose run is then cancelled. With
// none left it has to wait, and so does one that could be mistaken for an earlier order.
func (r *round) start(o order) {
	isMistakable := func(other order) bool { return other.probe == o.probe && !other.trial.Is(o.trial) }
	if len(r.free) == 0 || slices.ContainsFunc(r.orders, isMistakable) {
		return
	}
	idle := max(0, slices.IndexFunc(r.free, func(s bisect.Slot) bool { return s.Running == nil }))
	r.free = slices.Delete(r.free, idle, idle+1)
	r.orders = append(r.orders, o)
}
