package search

import (
	"slices"
	"testing"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/state"
)

func TestOneMachineMustShowTheChange(t *testing.T) {
	parent, culprit := bisect.Target{Commit: 1}, bisect.Target{Commit: 2}
	run := func(slot int, target bisect.Target, v bisect.Verdict, value float64) bisect.Observation {
		return bisect.Observation{Probe: bisect.Probe{Target: target, Slot: slot}, Verdict: v, Value: value}
	}
	const good, bad = bisect.Good, bisect.Bad
	type runs = []bisect.Observation
	for name, c := range map[string]struct {
		options bisect.Options
		seen    runs
		ending  bisect.Ending
		next    []bisect.Target // for slots 1 and 2
	}{
		"shown":        {bisect.Options{Flaky: true}, runs{run(1, parent, good, 0), run(2, parent, good, 0), run(2, culprit, bad, 0)}, bisect.Found, nil},
		"fix shown":    {bisect.Options{Flaky: true, FindFix: true}, runs{run(1, parent, bad, 0), run(2, parent, bad, 0), run(2, culprit, good, 0)}, bisect.Found, nil},
		"pooled only":  {bisect.Options{Flaky: true}, runs{run(1, parent, good, 0), run(2, culprit, bad, 0)}, "", []bisect.Target{culprit, parent}},
		"skip is none": {bisect.Options{Flaky: true}, runs{run(1, parent, good, 0), run(1, culprit, bisect.Skip, 0), run(2, culprit, bad, 0)}, "", []bisect.Target{culprit, parent}},
		"out of runs": {
			bisect.Options{Flaky: true},
			runs{run(1, parent, good, 0), run(1, culprit, good, 0), run(2, culprit, bad, 0), run(2, parent, bad, 0)},
			bisect.Unstable, nil,
		},
		"drop shown":   {bisect.Options{Metric: true}, runs{run(1, parent, good, 200), run(2, parent, good, 260), run(2, culprit, good, 170)}, bisect.Found, nil},
		"fast machine": {bisect.Options{Metric: true}, runs{run(1, parent, good, 200), run(2, parent, good, 103), run(2, culprit, good, 100)}, "", []bisect.Target{culprit, culprit}},
	} {
		session := &state.Session{Settings: state.Settings{Launchers: []string{"srun"}}}
		x := &Search{session: session, note: func(string) {}, options: c.options}
		x.options.MaxRuns = 4
		found := &bisect.Conclusion{Ending: bisect.Found, Culprit: culprit, Parent: parent, Shift: &bisect.Shift{Before: 200, After: 100}}
		plan := x.proveOnOneMachine(bisect.Plan{Conclusion: found}, c.seen, []bisect.Slot{{ID: 1}, {ID: 2}})
		var ending bisect.Ending
		if plan.Conclusion != nil {
			ending = plan.Conclusion.Ending
		}
		var next []bisect.Target
		for _, probe := range plan.Start {
			next = append(next, probe.Target)
		}
		if ending != c.ending || !slices.Equal(next, c.next) {
			t.Errorf("%s: got %q and %v, want %q and %v", name, ending, next, c.ending, c.next)
		}
	}
}
