package man

import (
	"strings"

	"github.com/mattn/go-runewidth"
	md "github.com/russross/blackfriday/v2"
)

const gutter = "  "

// tableLines draws a table in columns if they can be made to fit, and as a list of
// records if not.
func tableLines(table *md.Node, width int) []string {
	var rows [][]string
	table.Walk(func(n *md.Node, entering bool) md.WalkStatus {
		if entering && n.Type == md.TableRow {
			rows = append(rows, nil)
		}
		if entering && n.Type == md.TableCell {
			rows[len(rows)-1] = append(rows[len(rows)-1], inline(n))
		}
		return md.GoToNext
	})
	widths, ok := fitColumns(rows, width)
	if !ok {
		return recordLines(rows, width)
	}
	rule := make([]string, len(widths))
	for i, w := range widths {
		rule[i] = strings.Repeat("-", w)
	}
	lines := append(rowLines(rows[0], widths), strings.Join(rule, gutter))
	for _, row := range rows[1:] {
		lines = append(lines, rowLines(row, widths)...)
	}
	return lines
}

// fitColumns narrows the widest columns until all fit, but never splits a word.
func fitColumns(rows [][]string, width int) ([]int, bool) {
	widths, least := make([]int, len(rows[0])), make([]int, len(rows[0]))
	excess := len(gutter)*(len(widths)-1) - width
	for i := range widths {
		for _, row := range rows {
			widths[i] = max(widths[i], runewidth.StringWidth(row[i]))
			for word := range strings.FieldsSeq(row[i]) {
				least[i] = max(least[i], runewidth.StringWidth(word))
			}
		}
		excess += widths[i]
	}
	for ; excess > 0; excess-- {
		widest := -1
		for i, w := range widths {
			if w > least[i] && (widest < 0 || w > widths[widest]) {
				widest = i
			}
		}
		if widest < 0 {
			return nil, false
		}
		widths[widest]--
	}
	return widths, true
}

func rowLines(row []string, widths []int) []string {
	var lines []string
	column := 0
	for i, cell := range row {
		for k, part := range wrap(cell, widths[i]) {
			if k == len(lines) {
				lines = append(lines, "")
			}
			lines[k] = runewidth.FillRight(lines[k], column) + part
		}
		column += widths[i] + len(gutter)
	}
	return lines
}

func recordLines(rows [][]string, width int) []string {
	var lines []string
	for r, row := range rows[1:] {
		if r > 0 {
			lines = append(lines, "")
		}
		for i, cell := range row {
			if cell != "" {
				lines = append(lines, wrap(strings.TrimPrefix(rows[0][i]+": "+cell, ": "), width)...)
			}
		}
	}
	return lines
}
