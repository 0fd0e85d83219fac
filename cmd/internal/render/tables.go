package render

import (
	"cmp"
	"fmt"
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

// Ranking writes each suspect with its share of the weight, and its reasons below it.
func (s Style) Ranking(r *result.Ranking) string {
	var rows [][]string
	for _, suspect := range r.Suspects {
		share := fmt.Sprintf("%5.1f%%", 100*suspect.Weight)
		rows = append(rows, []string{share, text.Short(suspect.Commit), suspect.Subject})
		for _, reason := range suspect.Reasons {
			rows = append(rows, []string{"", "", "  " + reason})
		}
	}
	gist := "No suspects among " + text.Count(r.Candidates, "commit") + ": all count alike."
	if r.Total > 0 {
		gist = fmt.Sprintf("%s among %s, as ranked before the search.", text.Count(r.Total, "suspect"), text.Count(r.Candidates, "commit"))
	}
	if r.Total > len(r.Suspects) {
		gist = fmt.Sprintf("The first %d of %s", len(r.Suspects), gist)
	}
	if r.Pending {
		gist += " The run on the bad end may point at more."
	}
	return gist + "\n" + s.Table(rows)
}
