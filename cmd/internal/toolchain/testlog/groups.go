package testlog

import (
	"slices"
	"strings"
)

// Groups follows the titles of groups of tests by their indentation.
type Groups struct {
	indents []int
	// Titles are those of the open groups, outermost first.
	Titles []string
}

// MaxDepth bounds how deep groups are followed.
const MaxDepth = 32

// Nested joins the title of a group to what is in it.
const Nested = " > "

// Enter starts a group, and ends those that are indented as far.
func (o *Groups) Enter(indent int, title string) {
	o.Leave(indent)
	if len(o.Titles) < MaxDepth {
		o.indents = append(o.indents, indent)
		o.Titles = append(o.Titles, title)
	}
}

// Leave ends the groups that are indented as far.
func (o *Groups) Leave(indent int) {
	depth, _ := slices.BinarySearch(o.indents, indent)
	o.indents = o.indents[:depth]
	o.Titles = o.Titles[:depth]
}

// Name returns the full name of a test.
func (o *Groups) Name(indent int, title string) string {
	o.Leave(indent)
	if len(o.Titles) == 0 {
		return title
	}
	return strings.Join(o.Titles, Nested) + Nested + title
}
