package newtest

import (
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

// row matches an entry of a table: something in brackets, a comma, and perhaps a comment.
var row = regexp.MustCompile(`(?s)^\s*[({\[].*[)}\]],( +(//|#)[^\n]*)?\s*$`)

func (b *block) isRow() bool { return row.MatchString(strings.TrimPrefix(b.text(), b.lead)) }

// rowNamedLike returns the index of the row whose first string is that of another, or -1.
func (b *block) rowNamedLike(other *block) int {
	nameOf := func(b *block) string { return literal.FindString(strings.TrimPrefix(b.text(), b.lead)) }
	name := nameOf(other)
	return slices.IndexFunc(b.children, func(child *block) bool { return name != "" && child.isRow() && nameOf(child) == name })
}

// withRows returns an old block whose tables have the rows that a change adds or alters. The other old
// rows stay, as they fit the old code. It reports false if the change is to more than rows.
func withRows(old, before, today *block) (source string, areRows bool) {
	if old == nil || before == nil || before.head+before.tail != today.head+today.tail {
		return "", false
	}
	var texts []string
	for _, child := range old.children {
		texts = append(texts, child.text())
	}
	for _, child := range today.children {
		switch was, own := before.find(child), old.find(child); {
		case child.isLike(was), child.isLike(own):
		case child.isRow() && before.rowNamedLike(child) >= 0 && old.rowNamedLike(child) >= 0:
			texts[old.rowNamedLike(child)] = child.text() // Beside it, the old row would pass under that name.
		case child.isRow():
			texts = append(texts, child.text())
		default:
			inner, areRows := withRows(own, was, child)
			if !areRows {
				return "", false
			}
			texts[slices.Index(old.children, own)] = inner
		}
	}
	return old.lead + old.head + strings.Join(texts, "") + old.tail, true
}

// withCalls returns an old function that runs one test a line, with the lines for some more. It reports
// false if the change is to anything else.
func withCalls(old, before, today *block, tests []*block) (source string, areCalls bool) {
	var texts []string
	for _, child := range old.children {
		texts = append(texts, child.text())
	}
	for _, child := range today.children {
		if child.isLike(before.find(child)) {
			continue
		}
		i := slices.IndexFunc(tests, func(test *block) bool { return len(test.names) > 0 && text.Mentions(child.head, test.names[0]) })
		if i < 0 {
			return "", false
		}
		start, _, _ := strings.Cut(child.head, tests[i].names[0])
		alike := slices.IndexFunc(old.children, func(other *block) bool {
			return strings.HasPrefix(other.head, start) && saysTest.MatchString(other.head)
		})
		if alike < 0 {
			return "", false
		}
		texts[alike] += child.head
	}
	return old.lead + old.head + strings.Join(texts, "") + old.tail, true
}
