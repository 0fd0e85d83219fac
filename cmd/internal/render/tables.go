package render

import (
	"cmp"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

// maxPadding keeps one long cell from pushing its whole column aside.
const maxPadding = 32

// Table aligns rows of foreign text. On a terminal, the last column is cut to fit.
func (s Style) Table(rows [][]string) string {
	var widths []int
	for _, row := range rows {
		widths = append(widths, make([]int, max(0, len(row)-len(widths)))...)
		for i, cell := range row {
			widths[i] = max(widths[i], min(maxPadding, runewidth.StringWidth(text.Line(cell))))
		}
	}
	var out strings.Builder
	for _, row := range rows {
		line := ""
		for i, cell := range row[:len(row)-1] {
			line += runewidth.FillRight(text.Line(cell), widths[i]) + "  "
		}
		out.WriteString(strings.TrimRight(line+s.fit(row[len(row)-1], runewidth.StringWidth(line)), " ") + "\n")
	}
	return out.String()
}

// List writes a line for each session, with a star for the current one.
func (s Style) List(list *result.List) string {
	var rows [][]string
	for _, r := range list.Sessions {
		id := "  " + r.ID
		if r.ID == list.Current {
			id = "* " + r.ID
		}
		rows = append(rows, []string{id, string(r.Status), Gist(r), r.Range, text.Size(r.Bytes), cmp.Or(r.Check, "(by hand)")})
	}
	return s.Table(rows)
}

// Gist is a session's outcome in a word or two.
func Gist(r *result.Result) string {
	switch {
	case r.Culprit != nil:
		return text.Short(r.Culprit.Commit)
	case len(r.Suspects) > 0:
		return text.Count(len(r.Suspects), "suspect")
	}
	return cmp.Or(r.Reason, text.Number(r.Remaining)+" left")
}
