package man

import (
	"fmt"
	"strings"

	"github.com/cpuguy83/go-md2man/v2/md2man"
	"github.com/mattn/go-runewidth"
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
	for n := parse(source).FirstChild; n != nil; n = n.Next {
		var block []string
		switch {
		case n.Type != md.Heading:
			block = hang(indent, blockLines(n, width-len(indent)))
		case n.Prev == nil: // the arguments of roff's title line
		case n.Level <= 2:
			block = wrap(inline(n), width)
		default:
			block = hang("  ", wrap(inline(n), width-2))
		}
		if len(block) > 0 && len(lines) > 0 && n.Prev.Type != md.Heading {
			lines = append(lines, "")
		}
		lines = append(lines, block...)
	}
	return strings.Join(lines, "\n") + "\n"
}

func blockLines(n *md.Node, width int) []string {
	switch n.Type {
	case md.CodeBlock:
		return hang(indent, strings.Split(strings.TrimRight(string(n.Literal), "\n"), "\n"))
	case md.BlockQuote:
		return hang(indent, childLines(n, width-len(indent)))
	case md.List:
		return listLines(n, width)
	case md.Table:
		return tableLines(n, width)
	default:
		return wrap(inline(n), width)
	}
}

func childLines(parent *md.Node, width int) []string {
	var lines []string
	for n := parent.FirstChild; n != nil; n = n.Next {
		if len(lines) > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, blockLines(n, width)...)
	}
	return lines
}

func listLines(list *md.Node, width int) []string {
	var lines []string
	for item, number := list.FirstChild, 1; item != nil; item, number = item.Next, number+1 {
		marker := "- "
		switch {
		case item.ListFlags&md.ListTypeTerm != 0:
			marker = ""
			if item.Prev != nil && item.Prev.ListFlags&md.ListTypeTerm == 0 {
				lines = append(lines, "")
			}
		case item.ListFlags&md.ListTypeDefinition != 0:
			marker = indent
			if item.Prev != nil && item.Prev.ListFlags&md.ListTypeTerm == 0 {
				lines = append(lines, "")
			}
		case item.ListFlags&md.ListTypeOrdered != 0:
			marker = fmt.Sprintf("%d. ", number)
		}
		lines = append(lines, hang(marker, childLines(item, width-len(marker)))...)
	}
	return lines
}

// inline is the text under a node, without markup. Only hard breaks are newlines.
func inline(parent *md.Node) string {
	var b strings.Builder
	parent.Walk(func(n *md.Node, entering bool) md.WalkStatus {
		switch {
		case n.Type == md.Text || n.Type == md.Code:
			b.WriteString(strings.ReplaceAll(string(n.Literal), "\n", " "))
		case n.Type == md.Hardbreak:
			b.WriteByte('\n')
		case n.Type == md.Link && !entering && !strings.HasSuffix(b.String(), string(n.Destination)):
			fmt.Fprintf(&b, " <%s>", n.Destination)
		}
		return md.GoToNext
	})
	return b.String()
}

// wrap breaks text between words. A word longer than width gets a line of its own.
func wrap(text string, width int) []string {
	var lines []string
	for part := range strings.Lines(text) {
		line := ""
		for word := range strings.FieldsSeq(part) {
			switch {
			case line == "":
				line = word
			case runewidth.StringWidth(line)+1+runewidth.StringWidth(word) <= width:
				line += " " + word
			default:
				lines, line = append(lines, line), word
			}
		}
		lines = append(lines, line)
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
