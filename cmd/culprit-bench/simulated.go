package main

import (
	"fmt"
	"math"

	"github.com/git-culprit/git-culprit/cmd/internal/sim"
)

const tallyHeading = "right\tblamed\truns\ttarget\tresult"

func flaky(r *report, trials int) {
	lines := []string{"fails on good\tfails on bad\tbuild\t" + tallyHeading}
	var runs, limits float64
	for _, row := range sim.FlakyRows() {
		t, err := row.Measure(trials)
		r.check(err)
		if row.MostRuns > 0 {
			runs += t.MeanRuns
			limits += row.MostRuns
		}
		lines = append(lines, fmt.Sprintf("%g\t%g\t%g\t%s", row.FailsOnGood, row.FailsOnBad, row.Build,
			r.tally(t, row.FailsOnGood != row.FailsOnBad, row.MostRuns)))
	}
	r.table(lines)
	share := runs / limits
	r.target(share <= 0.85, fmt.Sprintf("sum of runs against the sum of their targets: %.2fx, target at most 0.85x", share))
}

func trouble(r *report, trials int) {
	lines := []string{"trouble\tfails on good\tfails on bad\t--flaky\tpauses\tpaused within\t" + tallyHeading}
	for _, row := range sim.TroubleRows() {
		t, err := row.Measure(trials)
		r.check(err)
		right := float64(t.Right) / float64(trials)
		blamed := float64(t.Blamed) / float64(trials)
		target := fmt.Sprintf("%g%% blamed", 100*row.MaxBlamed)
		met := blamed <= row.MaxBlamed && right >= row.MinRight
		if row.MinRight > 0 {
			target += fmt.Sprintf(", %g%% right", 100*row.MinRight)
		}
		if row.MaxPauseDelay > 0 {
			target += fmt.Sprintf(", within %d", row.MaxPauseDelay)
			met = met && t.PauseDelay <= row.MaxPauseDelay
		}
		lines = append(lines, fmt.Sprintf("%s\t%g\t%g\t%t\t%d\t%d\t%.1f%%\t%.1f%%\t%.1f\t%s\t%s",
			row.Name, row.FailsOnGood, row.FailsOnBad, row.Flaky, t.Pauses, t.PauseDelay,
			100*right, 100*blamed, t.MeanRuns, target, r.score(met)))
	}
	r.table(lines)
}

func metric(r *report, trials int) {
	lines := []string{"shift\tnoise\toutliers\tdrift\t" + tallyHeading}
	for _, row := range sim.MetricRows() {
		t, err := row.Measure(trials)
		r.check(err)
		lines = append(lines, fmt.Sprintf("%.3g%%\t%.3g%%\t%.3g%%\t%.3g%%\t%s",
			100*row.Shift, 100*row.Noise, 100*row.Outliers, 100*row.Drift, r.tally(t, row.Shift != 0, row.MostRuns)))
	}
	r.table(lines)
}

// tally scores a row and returns its last cells. A limit of 0 is none.
func (r *report) tally(t sim.Tally, changed bool, limit float64) string {
	right, blamed := 100*float64(t.Right)/float64(t.Trials), 100*float64(t.Blamed)/float64(t.Trials)
	target, met := "98% right", right >= 98
	if !changed {
		target = "2% blamed"
		met = blamed <= 2
	}
	if limit > 0 {
		target = fmt.Sprintf("%s, %g runs", target, limit)
		met = met && t.MeanRuns <= limit
	}
	return fmt.Sprintf("%.1f%%\t%.1f%%\t%.1f\t%s\t%s", right, blamed, t.MeanRuns, target, r.score(met))
}

func rounds(r *report, trials int) {
	lines := []string{"slots\trounds\tlog(n)/log(slots+1)"}
	for _, slots := range []int{1, 2, 3, 7, 15, 31, 63} {
		mean, err := sim.MeanRounds(line, slots, trials)
		r.check(err)
		lines = append(lines, fmt.Sprintf("%d\t%.2f\t%.2f", slots, mean, math.Log(line)/math.Log(float64(slots+1))))
	}
	r.table(lines)
}
