package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/render"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

// Heights, in pixels.
const (
	rowHeight, mostHeight = 20, 480
	plotHeight, plotEdge  = 200, 10
)

// A chart has the range along x, in percent, and pixels down y. So it fits any
// width while its text keeps its size.
type chart struct {
	Title, Caption string
	Height         float64
	Bands          []band
	Dots           []dot
	// Levels are dashed lines.
	Levels      []band
	Left, Right []label
}

type band struct{ X, Width, Y, Height float64 }

// End is where a band ends along x.
func (b band) End() float64 { return b.X + b.Width }

type dot struct {
	X, Y, Radius float64
	Class, Title string
}

type label struct {
	Y    float64
	Text string
}

func round(v float64) float64 { return math.Round(v*100) / 100 }

func charts(s *result.Timeline) []chart {
	if len(s.Steps) == 0 {
		return nil
	}
	var all []chart
	switch s.Result.Strategy {
	case result.StrategyFlaky:
		all = append(all, ratesChart(s))
	case result.StrategyMetric:
		all = append(all, valuesChart(s))
	}
	return slices.DeleteFunc(append(all, rangeChart(s)), func(c chart) bool { return len(c.Dots) == 0 })
}

// verdictOf tells a measurement from a pass.
func verdictOf(p result.Probe) string {
	if p.Value != nil {
		return "value"
	}
	return p.Verdict
}

// rangeChart has a row for each probe, with what was left after it.
func rangeChart(s *result.Timeline) chart {
	c := chart{
		Title:   "How the range narrowed",
		Caption: "One row a probe. The bar is what was left after it, and the number counts the commits that could still be it.",
	}
	if s.Result.Strategy == result.StrategyFlaky || s.Result.Strategy == result.StrategyMetric {
		c.Title = "How the belief narrowed"
		c.Caption = fmt.Sprintf("One row a run. The bar spans the commits that held %.4g%% of the belief after it, and the number counts them.", 100*result.WindowBelief)
	}
	if s.Result.Strategy != result.StrategyMetric {
		c.Caption += " Hollow dots passed, solid ones failed and dashed ones were skipped."
	}
	pitch := min(rowHeight, mostHeight/float64(len(s.Steps)))
	c.Height = round(pitch * float64(len(s.Steps)))
	top, labelled := 0.0, math.Inf(1)
	for i, step := range s.Steps {
		y := pitch * (float64(i) + 0.5)
		c.Dots = append(c.Dots, dot{
			X: 100 * step.At, Y: y, Radius: max(1.5, pitch/4), Class: verdictOf(step.Probe),
			Title: fmt.Sprintf("%s %s %s", verdictOf(step.Probe), text.Short(step.Probe.Commit), text.Line(step.Probe.Subject)),
		})
		if w, bottom := step.After, y+pitch/2; w != nil {
			if pitch == rowHeight {
				top, bottom = y-0.35*pitch, y+0.35*pitch
			}
			c.Bands, top = append(c.Bands, band{X: 100 * w.From, Width: 100 * (w.To - w.From), Y: top, Height: bottom - top}), bottom
		}
	}
	// From the last row up, as that one matters most.
	for i, step := range slices.Backward(s.Steps) {
		y, name := c.Dots[i].Y, text.Short(step.Probe.Commit)
		if pitch < rowHeight {
			if name = text.Number(i + 1); labelled-y < 1.5*rowHeight || step.After == nil {
				continue
			}
		}
		if c.Left, labelled = append(c.Left, label{y, name}), y; step.After != nil {
			c.Right = append(c.Right, label{y, text.Number(step.After.Suspects)})
		}
	}
	return c
}

// plot starts a chart for values from lo to hi, and returns what gives their y.
func plot(title string, lo, hi float64, name func(float64) string) (chart, func(float64) float64) {
	c := chart{Title: title, Height: plotHeight}
	y := func(v float64) float64 {
		if lo == hi {
			return plotHeight / 2
		}
		// Halves keep the largest values from overflowing.
		return plotEdge + (plotHeight-2*plotEdge)*min(max((hi/2-v/2)/(hi/2-lo/2), 0), 1)
	}
	for _, v := range slices.Compact([]float64{lo, lo/2 + hi/2, hi}) {
		c.Left = append(c.Left, label{y(v), name(v)})
	}
	return c, y
}

// level draws the levels on either side of the culprit.
func (c *chart) level(s *result.Timeline, before, after float64) {
	if s.Result.Culprit != nil {
		at := 100 * s.CulpritAt
		c.Levels = []band{{Width: at, Y: before}, {X: at, Width: 100 - at, Y: after}}
		c.Caption += " The dashed lines are the levels before and after " + text.Short(s.Result.Culprit.Commit) + "."
	}
}

func ratesChart(s *result.Timeline) chart {
	c, y := plot("How often the check failed", 0, 1, func(v float64) string { return fmt.Sprintf("%.0f%%", 100*v) })
	c.Caption = "One dot a commit, larger for more runs."
	share := func(r state.Rate) float64 { return float64(r.Failures) / float64(max(1, r.Runs)) }
	rates := map[string]state.Rate{}
	var commits []result.Step
	for _, step := range s.Steps {
		r := rates[step.Probe.Commit]
		if step.Probe.Verdict == "skip" {
			continue
		} else if r.Runs++; r.Runs == 1 {
			commits = append(commits, step)
		}
		if step.Probe.Verdict == "bad" {
			r.Failures++
		}
		rates[step.Probe.Commit] = r
	}
	for _, step := range commits {
		r := rates[step.Probe.Commit]
		c.Dots = append(c.Dots, dot{
			X: 100 * step.At, Y: y(share(r)), Radius: min(2+math.Sqrt(float64(r.Runs)), plotEdge), Class: "value",
			Title: fmt.Sprintf("%s failed in %d of %s", text.Short(step.Probe.Commit), r.Failures, text.Count(r.Runs, "run")),
		})
	}
	if r := s.Result.Rates; r != nil {
		c.level(s, y(share(r.Before)), y(share(r.After)))
	}
	return c
}

func valuesChart(s *result.Timeline) chart {
	measured := slices.DeleteFunc(slices.Clone(s.Steps), func(step result.Step) bool { return step.Probe.Value == nil })
	lo, hi := math.Inf(1), math.Inf(-1)
	for _, step := range measured {
		lo, hi = min(lo, *step.Probe.Value), max(hi, *step.Probe.Value)
	}
	name := func(v float64) string { return render.Value(s.Result.Settings.Metric, v) }
	c, y := plot("What was measured", lo, hi, name)
	c.Caption = "One dot a run."
	for _, step := range measured {
		c.Dots = append(c.Dots, dot{
			X: 100 * step.At, Y: y(*step.Probe.Value), Radius: 3, Class: "value", Title: text.Short(step.Probe.Commit) + " " + name(*step.Probe.Value),
		})
	}
	if m := s.Result.Metric; m != nil {
		c.level(s, y(m.Before), y(m.After))
	}
	return c
}
