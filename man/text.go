package man

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode/utf8"

	"github.com/cpuguy83/go-md2man/v2/md2man"
	md "github.com/russross/blackfriday/v2"
)

const indent = "    "

// parse reads Markdown in the dialect of go-md2man, so that help and man agree.
func parse(source string) *md.Node {
	return md.New(md.WithExtensions(md2man.NewRoffRenderer().GetExtensions())).Parse([]byte(source))
}

// plainText lays a page out much as man does.
func plainText(source string, width int) string {
	var lines []string
	// The first block holds the arguments of roff's title line.
	for n := parse(source).FirstChild.Next; n != nil; n = n.Next {
		if n.Prev.Type != md.Heading {
			lines = append(lines, "")
		}
		switch {
		case n.Type != md.Heading:
			lines = append(lines, hang(indent, blockLines(n, width-len(indent)))...)
		case n.Level <= 2:
			lines = append(lines, inline(n))
		default:
			lines = append(lines, "  "+inline(n))
		}
	}
	return strings.Join(lines, "\n") + "\n"
}

func blockLines(n *md.Node, width int) (lines []string) {
	switch n.Type {
	case md.CodeBlock:
		return hang(indent, strings.Split(strings.TrimRight(string(n.Literal), "\n"), "\n"))
	case md.List:
		return listLines(n, width)
	case md.Table:
		return tableLines(n, width)
	case md.Item:
		for child := n.FirstChild; child != nil; child = child.Next {
			lines = append(append(lines, ""), blockLines(child, width)...)
		}
		return lines[min(1, len(lines)):]
	}
	return wrap(inline(n), width)
}

func listLines(list *md.Node, width int) (lines []string) {
	for item, number := list.FirstChild, 1; item != nil; item, number = item.Next, number+1 {
		marker := "- "
		switch {
		case item.ListFlags&md.ListTypeTerm != 0:
			marker = ""
		case item.ListFlags&md.ListTypeDefinition != 0:
			marker = indent
		case item.ListFlags&md.ListTypeOrdered != 0:
			marker = fmt.Sprintf("%d. ", number)
		}
		if marker == "" && number > 1 {
			lines = append(lines, "")
		}
		lines = append(lines, hang(marker, blockLines(item, width-len(marker)))...)
	}
	return lines
}

// tableLines draws a table in columns if those fit, and else lists its rows.
func tableLines(table *md.Node, width int) []string {
	var rows [][]string
	table.Walk(func(n *md.Node, entering bool) md.WalkStatus {
		if entering && n.Type == md.TableRow {
			rows = append(rows, nil)
		} else if entering && n.Type == md.TableCell {
			rows[len(rows)-1] = append(rows[len(rows)-1], inline(n))
		}
		return md.GoToNext
	})
	var out strings.Builder
	columns := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(columns, strings.Join(row, "\t"))
	}
	columns.Flush()
	lines := strings.Split(strings.TrimSuffix(out.String(), "\n"), "\n")
	if slices.ContainsFunc(lines, func(line string) bool { return utf8.RuneCountInString(line) > width }) {
		return rowLines(rows, width)
	}
	return lines
}

// rowLines shows each row as a definition of its first cell. With more than two columns, their
// headings stand before the cells, and not in a row of their own.
func rowLines(rows [][]string, width int) (lines []string) {
	labels := []string{"", ""}
	if len(rows[0]) > 2 {
		labels, rows = rows[0], rows[1:]
	}
	for _, row := range rows {
		margin := ""
		for i, cell := range row {
			if cell != "" && labels[i] != "" {
				cell = labels[i] + ": " + cell
			}
			lines = append(lines, hang(margin, wrap(cell, width-len(margin)))...)
			margin = indent
		}
	}
	return lines
}

// inline is the text under a node, without markup.
func inline(parent *md.Node) string {
	var b strings.Builder
	parent.Walk(func(n *md.Node, _ bool) md.WalkStatus {
		b.Write(n.Literal)
		return md.GoToNext
	})
	return b.String()
}

// wrap breaks text between words. A word longer than width gets a line of its own.
func wrap(text string, width int) (lines []string) {
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && utf8.RuneCountInString(lines[last]+" "+word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

// hang puts marker before the first line, and indents the others to match.
func hang(marker string, lines []string) []string {
	for i, line := range lines {
		lines[i] = strings.TrimRight(marker+line, " ")
		marker = strings.Repeat(" ", len(marker))
	}
	return lines
}
