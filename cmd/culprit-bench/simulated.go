package main

import (
	"fmt"
	"math"

	"github.com/git-culprit/git-culprit/cmd/internal/sim"
)

// The most runs that a search may take on average. The flaky ones, by the failure
// rates before and after, are what git bayesect takes.
var (
	flakyLimits  = map[[3]float64]float64{{0, 0.5}: 71, {0, 0.2}: 187, {0.1, 1}: 23, {0.3, 1}: 41, {0.1, 0.6}: 102}
	metricLimits = map[sim.MetricRow]float64{{Shift: 0.2, Noise: 0.05}: 25, {Shift: 0.05, Noise: 0.05}: 150}
)

const tallyHeading = "right\tblamed\truns\ttarget\tresult"

func flaky(r *report, trials int) error {
	table, err := sim.FlakyTable(trials)
	if err != nil {
		return err
	}
	lines := []string{"fails on good\tfails on bad\tbuild\t" + tallyHeading}
	var runs, limits float64
	for _, row := range table {
		limit := flakyLimits[[3]float64{row.FailsOnGood, row.FailsOnBad, row.Build}]
		if limit > 0 {
			runs += row.MeanRuns
			limits += limit
		}
		lines = append(lines, fmt.Sprintf("%g\t%g\t%g\t%s", row.FailsOnGood, row.FailsOnBad, row.Build,
			r.tally(row.Tally, row.FailsOnGood != row.FailsOnBad, limit)))
	}
	r.table(lines)
	share := runs / limits
	r.target(share <= 0.85, fmt.Sprintf("sum of runs against the sum of their targets: %.2fx, target at most 0.85x", share))
	return nil
}

func trouble(r *report, trials int) error {
	lines := []string{"trouble\tfails on good\tfails on bad\t--flaky\tpauses\tpaused within\t" + tallyHeading}
	for _, setting := range sim.TroubleRows() {
		row, err := setting.Measure(trials)
		if err != nil {
			return err
		}
		right := float64(row.Right) / float64(trials)
		blamed := float64(row.Blamed) / float64(trials)
		target := fmt.Sprintf("%g%% blamed", 100*row.MaxBlamed)
		met := blamed <= row.MaxBlamed && right >= row.MinRight
		if row.MinRight > 0 {
			target += fmt.Sprintf(", %g%% right", 100*row.MinRight)
		}
		if row.MaxPauseDelay > 0 {
			target += fmt.Sprintf(", within %d", row.MaxPauseDelay)
			met = met && row.PauseDelay <= row.MaxPauseDelay
		}
		lines = append(lines, fmt.Sprintf("%s\t%g\t%g\t%t\t%d\t%d\t%.1f%%\t%.1f%%\t%.1f\t%s\t%s",
			row.Name, row.FailsOnGood, row.FailsOnBad, row.Flaky, row.Pauses, row.PauseDelay,
			100*right, 100*blamed, row.MeanRuns, target, r.score(met)))
	}
	r.table(lines)
	return nil
}

func metric(r *report, trials int) error {
	table, err := sim.MetricTable(trials)
	if err != nil {
		return err
	}
	lines := []string{"shift\tnoise\toutliers\tdrift\t" + tallyHeading}
	for _, row := range table {
		setting := row
		setting.Tally = sim.Tally{}
		lines = append(lines, fmt.Sprintf("%.3g%%\t%.3g%%\t%.3g%%\t%.3g%%\t%s",
			100*row.Shift, 100*row.Noise, 100*row.Outliers, 100*row.Drift,
			r.tally(row.Tally, row.Shift != 0, metricLimits[setting])))
	}
	r.table(lines)
	return nil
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

func rounds(r *report, trials int) error {
	lines := []string{"slots\trounds\tlog(n)/log(slots+1)"}
	for _, slots := range []int{1, 2, 3, 7, 15, 31, 63} {
		mean, err := sim.MeanRounds(line, slots, trials)
		if err != nil {
			return err
		}
		lines = append(lines, fmt.Sprintf("%d\t%.2f\t%.2f", slots, mean, math.Log(line)/math.Log(float64(slots+1))))
	}
	r.table(lines)
	return nil
}
