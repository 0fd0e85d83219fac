package report

import (
	_ "embed"
	"html/template"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/render"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

// Each probe shows the end of its output, and all of them share outputBudget.
const outputBudget, mostOutput = 4 << 20, 64 << 10

// A list of more than listedProbes is folded away as a whole.
const listedProbes = 40

var (
	//go:embed report.html.tmpl
	htmlSource string
	//go:embed report.css
	style string

	htmlTemplate = template.Must(template.New("report").Funcs(template.FuncMap{"round": round}).Parse(htmlSource))
)

// A probe is one with its output.
type probe struct {
	Class, Verdict, Hash, What, Purpose, Time, Output string
}

// HTML writes a session up as a page, with charts and each probe's output.
func HTML(s *result.Timeline) (string, error) {
	page := struct {
		Sections []section
		Timeline *result.Timeline
		Style    template.CSS
		Charts   []chart
		CulpritX float64
		Probes   []probe
		Folded   bool
	}{Sections: writeUp(s), Timeline: s, Style: template.CSS(style), Charts: charts(s), CulpritX: 100 * s.CulpritAt, Folded: len(s.Result.Probes) > listedProbes}
	for _, p := range s.Result.Probes {
		page.Probes = append(page.Probes, newProbe(p, s.Result.Settings.Metric, min(mostOutput, outputBudget/int64(len(s.Result.Probes)))))
	}
	var out strings.Builder
	err := htmlTemplate.Execute(&out, page)
	return out.String(), err
}

func newProbe(p result.Probe, metric string, limit int64) probe {
	shown := probe{Class: verdictOf(p), Verdict: p.Verdict, Hash: text.Short(p.Commit), What: cut(text.Line(p.What())), Purpose: p.Purpose}
	if p.Value != nil {
		shown.Verdict = render.Value(metric, *p.Value)
	}
	if p.Discarded {
		shown.Purpose = "set aside"
	}
	if p.Output != "" {
		shown.Time, shown.Output = render.Seconds(p.Seconds), tail(p.Output, limit)
	}
	return shown
}

func tail(path string, limit int64) string {
	lines, before, err := text.Tail(path, limit)
	switch {
	case err != nil:
		return "[the output is gone]"
	case before > 0:
		lines = slices.Insert(lines, 0, "["+text.Count(int(before), "byte")+" left out]")
	}
	return strings.Join(lines, "\n")
}
