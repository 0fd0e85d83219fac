package search

import (
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
)

// proveOnOneMachine holds back the culprit of a statistical search until a single
// slot has shown the change from its parent. The statistics pool all slots, so one
// broken or slow machine would otherwise make a culprit of a commit that it
// happened to get. An exact search repeats its proof in one slot anyway.
func (x *Search) proveOnOneMachine(plan bisect.Plan, seen []bisect.Observation, slots []bisect.Slot) bisect.Plan {
	c := plan.Conclusion
	if c == nil || c.Ending != bisect.Found || len(x.session.Settings.Launchers) == 0 || !x.options.Flaky && !x.options.Metric {
		return plan
	}
	sides := map[int]proofSides{}
	for _, o := range seen {
		s := sides[o.Slot]
		switch {
		case o.Verdict == bisect.Skip && (!o.Unrunnable || !plan.UnrunnableIsBad):
		case o.Target == c.Culprit:
			s.culprit = append(s.culprit, x.change(c, o))
		case o.Target == c.Parent:
			s.parent = append(s.parent, x.change(c, o))
		}
		sides[o.Slot] = s
	}
	for _, s := range sides {
		if len(sides) == 1 || s.showChange(x.options.Metric) {
			return plan
		}
	}
	if len(seen) >= x.options.MaxRuns {
		x.note("No single machine showed the change that their runs together suggest, so the machines may differ.")
		plan.Conclusion = &bisect.Conclusion{Ending: bisect.Unstable}
		return plan
	}
	plan.Conclusion, plan.Cancel = nil, nil
	for _, slot := range slots {
		if slot.Running == nil {
			probe := bisect.Probe{Target: c.Culprit, Purpose: bisect.Confirm, Slot: slot.ID}
			if sides[slot.ID].wantParent(x.options.Metric) {
				probe.Target = c.Parent
			}
			plan.Start = append(plan.Start, probe)
		}
	}
	return plan
}

// change is 0 for a run that looks like those before the culprit, and 1 for one
// like those after it. A measurement may lie anywhere on that scale.
func (x *Search) change(c *bisect.Conclusion, o bisect.Observation) float64 {
	switch {
	case x.options.Metric:
		return (o.Value - c.Shift.Before) / (c.Shift.After - c.Shift.Before)
	case (o.Verdict == bisect.Good) == x.options.FindFix:
		return 1
	}
	return 0
}

// proofSides holds the changes that one slot saw on a culprit and on its parent.
type proofSides struct{ culprit, parent []float64 }

func (s proofSides) showChange(metric bool) bool {
	if !metric {
		return slices.Contains(s.culprit, 1) && slices.Contains(s.parent, 0)
	}
	return len(s.culprit) > 0 && len(s.parent) > 0 && mean(s.culprit)-mean(s.parent) >= 0.5
}

func (s proofSides) wantParent(metric bool) bool {
	if !metric {
		return slices.Contains(s.culprit, 1)
	}
	return len(s.parent) < len(s.culprit)
}

func mean(values []float64) (m float64) {
	for _, v := range values {
		m += v / float64(len(values))
	}
	return m
}
