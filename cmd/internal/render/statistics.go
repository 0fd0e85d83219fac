package render

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

const (
	chartRows  = 16
	chartWidth = 40
)

// rates says how often a flaky check fails.
func rates(r *result.Result) string {
	rate := func(r state.Rate) string {
		return fmt.Sprintf("%d of %s (%.0f%%)", r.Failures, text.Count(r.Runs, "run"), 100*float64(r.Failures)/float64(max(1, r.Runs)))
	}
	if r.Rates.After.Runs == 0 {
		return rate(r.Rates.Before)
	}
	return rate(r.Rates.Before) + " before, " + rate(r.Rates.After) + " after"
}

// change says how a metric changed.
func change(r *result.Result) string {
	m := r.Metric
	value := func(v float64) string { return Value(r.Settings.Metric, v) }
	signed := func(v float64) string {
		switch {
		case m.Before > 0 && math.Abs(m.After-m.Before) >= m.Before/1000:
			return fmt.Sprintf("%+.1f%%", 100*v/m.Before)
		case v > 0:
			return "+" + value(v)
		}
		return value(v)
	}
	words := fmt.Sprintf("%s to %s, %s (95%% interval %s to %s)", value(m.Before), value(m.After), signed(m.After-m.Before), signed(m.Low), signed(m.High))
	if m.Share != 0 {
		words += fmt.Sprintf(", %.0f%% of the change between the ends", 100*m.Share)
	}
	return words
}

// chart draws a row for each measured commit, oldest first: a dot for each value and
// a ring for their median.
func (p *page) chart() {
	if p.r.Metric == nil {
		return
	}
	points := slices.Clone(p.r.Metric.Points)
	culprit := ""
	if c := p.r.Culprit; c != nil {
		culprit = c.Commit
	}
	for len(points) > chartRows {
		// The ends and the culprit stay; of the rest, the least measured goes.
		drop := 0
		for i := 1; i < len(points)-1; i++ {
			if points[i].Commit != culprit && points[i+1].Commit != culprit && (drop == 0 || len(points[i].Values) < len(points[drop].Values)) {
				drop = i
			}
		}
		points = slices.Delete(points, drop, drop+1)
	}
	low, high := math.Inf(1), math.Inf(-1)
	for _, point := range points {
		low, high = min(low, median(point.Values)), max(high, median(point.Values))
	}
	if !(high > low) {
		return
	}
	// The scale follows the medians, so that an outlier does not flatten it.
	low, high = low-(high-low)/4, high+(high-low)/4
	width := chartWidth
	if p.Width > 0 {
		width = max(10, min(width, p.Width-34))
	}
	column := func(v float64) int { return int(math.Round(float64(width-1) * min(max((v-low)/(high-low), 0), 1))) }
	p.line("")
	for _, point := range points {
		row := slices.Repeat([]string{" "}, width)
		for _, v := range point.Values {
			row[column(v)] = "."
		}
		row[column(median(point.Values))] = p.paint(bold, "o")
		mark := ""
		if point.Commit == culprit {
			mark = p.paint(red, " culprit")
		}
		p.line("  %s %10s |%s|%s", p.hash(point.Commit), Value(p.r.Settings.Metric, median(point.Values)), strings.Join(row, ""), mark)
	}
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
