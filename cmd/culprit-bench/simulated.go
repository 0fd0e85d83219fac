package main

import (
	"cmp"
	"fmt"
	"math"

	"github.com/git-culprit/git-culprit/cmd/internal/sim"
)

// simulate prints a table of experiments. It returns the runs of those that have a limit for them,
// over the sum of the limits.
func (l *lab) simulate(table []sim.Experiment) float64 {
	lines := []string{"check\t--flaky\tseconds\tbuild\tright\tblamed\truns\tpauses\tpaused within\ttarget\tresult"}
	var runs, limits float64
	for _, e := range table {
		t, err := e.Measure(l.ctx, l.trials)
		l.check(err)
		if e.Goal.Runs > 0 {
			runs += t.Runs
			limits += e.Goal.Runs
		}
		name := e.Check.String()
		if e.Trouble != nil {
			name = e.Trouble.Name + "; " + name
		}
		lines = append(lines, fmt.Sprintf("%s\t%t\t%g\t%g\t%.1f%%\t%.1f%%\t%.1f\t%d\t%d\t%v\t%s",
			name, e.Settings.Flaky, cmp.Or(e.Seconds, 1), e.Build,
			100*t.Right, 100*t.Blamed, t.Runs, t.Pauses, t.PauseDelay, e.Goal, l.score(e.Goal.IsMet(t))))
	}
	l.table(lines)
	return runs / limits
}

func flaky(l *lab) {
	l.limit("sum of runs against the sum of their targets", l.simulate(sim.FlakyTable), 0.85, true)
}

func trouble(l *lab) { l.simulate(sim.TroubleTable) }

func metric(l *lab) { l.simulate(sim.MetricTable) }

func rounds(l *lab) {
	lines := []string{"slots\tright\trounds\tlog(n)/log(slots+1)"}
	for _, slots := range []int{1, 2, 3, 7, 15, 31, 63} {
		t, err := sim.Rounds(line, slots).Measure(l.ctx, l.trials)
		l.check(err)
		lines = append(lines, fmt.Sprintf("%d\t%.1f%%\t%.2f\t%.2f", slots, 100*t.Right, t.Time, math.Log(line)/math.Log(float64(slots+1))))
	}
	l.table(lines)
}
