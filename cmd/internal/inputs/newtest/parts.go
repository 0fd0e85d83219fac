package newtest

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/failure"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/all"
	"github.com/git-culprit/git-culprit/state"
)

// A Part is a block that a commit gets with the tests, and that can be left out again. The
// commit then has its own version of the block, or none.
type Part struct {
	// ID is the same on all commits.
	ID string
	// Line is its text in one line.
	Line string
	// IsStep says that what comes after it may depend on it. A test, a row or an assertion is none.
	IsStep bool
	// IsCase says that it is one test or one row, and IsNamed that an output points at it by file and line.
	IsCase, IsNamed bool
	// Echo is the share of its words that the output has.
	Echo float64
}

var asserts = regexp.MustCompile(`(?i:assert|expect|should|must_|check)|require\.|\.(Error|Fatal)|^\s*(is|ok|like)(_\w+)?[ (]`)

// maxPlaces is how many that an output names are kept.
const maxPlaces = 64

var fileAndLine = regexp.MustCompile(`([\pL\pN_.@+-]+\.\pL\w*)(?:", line |:? line |: ?|\()(\d+)`)

// PlacesIn returns each "file:line" that an output names, without the file's folder. Those of tests come first.
func PlacesIn(output string) []string {
	var ofTests, others []string
	seen := map[string]bool{}
	for _, match := range fileAndLine.FindAllStringSubmatch(output, -1) {
		found := match[1] + ":" + match[2]
		switch {
		case seen[found]:
		case testPath.MatchString(match[1]):
			ofTests = append(ofTests, found)
		default:
			others = append(others, found)
		}
		seen[found] = true
	}
	return append(ofTests, others...)[:min(len(seen), maxPlaces)]
}

// Parts returns those that a commit gets along with the tests, without some, beside what it then printed.
func (t *Tests) Parts(ctx context.Context, commit string, without []string, printed *state.Evidence) ([]Part, error) {
	x, err := t.fit(ctx, commit, "", without)
	if err != nil {
		return nil, err
	}
	said := words{}
	said.add(strings.Join(slices.Concat(printed.Lines, failure.Alarms(printed), []string{failure.Wording(printed.Failed...)}), "\n"))
	var parts []Part
	for _, name := range slices.Sorted(maps.Keys(x.cut)) {
		c := x.cut[name]
		named := map[*block]bool{}
		for _, found := range printed.Places {
			line, isHere := strings.CutPrefix(found, path.Base(name)+":")
			if number, _ := strconv.Atoi(line); isHere && 0 < number && number <= len(c.lines) {
				named[c.lines[number-1]] = true
			}
		}
		for _, p := range c.parts {
			p.IsNamed = named[p.block]
			p.Echo = said.shareOf(p.block.text())
			parts = append(parts, p.Part)
		}
	}
	return parts, nil
}

func (w words) shareOf(code string) float64 {
	own := word.FindAllString(code, -1)
	lacked := slices.DeleteFunc(slices.Clone(own), func(found string) bool { return w[found] })
	return float64(len(own)-len(lacked)) / float64(max(1, len(own)))
}

// leaveOut takes some parts out of the files that the commit gets, and notes what each line belongs to.
func (x *target) leaveOut(without []string) {
	for name, entry := range x.edited {
		edited, err := x.read(x.ctx, entry)
		if err != nil || IsData(name) || edited.blocks() == nil {
			continue
		}
		old, _, _ := x.versions(name)
		c := &cutter{without: without}
		c.children(edited.blocks(), old.blocks(), name)
		c.write(edited.blocks().tail, nil)
		x.cut[name] = c
		carried := toolchain.Carried{Name: name, Source: edited.source, LeftOut: c.leftOut, Today: view{x, x.today}, Old: view{x, x.old}}
		if c.leftOut != "" {
			carried.Source = c.text.String()
		}
		if fitted := all.Fit(carried); fitted != edited.source {
			x.write(name, edited.encode(fitted))
		}
	}
}

// A cutter writes a file out without some parts.
type cutter struct {
	without []string
	leftOut string
	text    strings.Builder
	parts   []blockPart
	// lines holds the block of each line's part, or nil for a line that is the commit's own.
	lines []*block
}

type blockPart struct {
	Part
	block *block
}

func (c *cutter) write(text string, part *block) {
	c.text.WriteString(text)
	for range strings.Count(text, "\n") {
		c.lines = append(c.lines, part)
	}
}

// children writes those of a block that is at a place.
func (c *cutter) children(b, old *block, place string) {
	ids := idsIn(b, place)
	listsValues := b.listsValues()
	for i, child := range b.children {
		switch own := old.find(child); {
		case child.isLike(own):
			c.write(child.text(), nil)
		case listsValues && !child.isRow():
			c.write(child.text(), b)
		case slices.Contains(c.without, ids[i]) || c.isEmptied(child, place):
			c.leftOut += child.text()
			if isInPlaceOfOwn := !child.isRow() && !b.find(own).isLike(own); isInPlaceOfOwn {
				c.write(own.text(), nil)
			}
		default:
			c.parts = append(c.parts, blockPart{partOf(child, b, ids[i]), child})
			c.part(child, own, place)
		}
	}
}

func (c *cutter) part(b, own *block, place string) {
	// A helper is fitted to the old code as a whole, and half of a row is another row.
	isHelper := own != nil && b.signature() != "" && !b.isTest() && !b.holds((*block).isTest)
	if isHelper && !b.holds((*block).isRow) || b.isRow() {
		c.write(b.text(), b)
		return
	}
	c.write(b.lead+b.head, b)
	c.children(b, own, place+"\n"+b.key)
	c.write(b.tail, b)
}

// isEmptied reports that all children of a block are left out, which not every language allows.
func (c *cutter) isEmptied(b *block, place string) bool {
	isKept := func(id string) bool { return !slices.Contains(c.without, id) }
	return len(c.without) > 0 && len(b.children) > 0 && !slices.ContainsFunc(idsIn(b, place+"\n"+b.key), isKept)
}

// idsIn returns one for each child of a block at a place.
func idsIn(b *block, place string) (ids []string) {
	seen := map[string]int{}
	for _, child := range b.children {
		text := strings.Join(strings.Fields(child.text()), " ")
		seen[text]++
		ids = append(ids, fmt.Sprintf("%.4x", sha256.Sum256(fmt.Append(nil, place, seen[text], text))))
	}
	return ids
}

func partOf(b, parent *block, id string) Part {
	line := strings.Join(strings.Fields(strings.TrimPrefix(b.text(), b.lead)), " ")
	isDeclaration := b.kind == importing || b.kind == list || parent.kind == list || b.signature() != ""
	return Part{
		ID: id, Line: line,
		IsStep: !isDeclaration && !b.isTest() && !b.isRow() && !asserts.MatchString(b.text()),
		IsCase: b.isRow() || b.isTest() && !b.holds((*block).isTest) && !b.holds((*block).isRow),
	}
}

// listsValues reports that a block's children are arguments or elements, and no statements.
func (b *block) listsValues() bool {
	endsInComma := func(child *block) bool { return strings.HasSuffix(strings.TrimSpace(child.text()), ",") }
	opensList := strings.HasSuffix(b.head, "(\n") || strings.HasSuffix(b.head, "[\n")
	return b.head != "" && b.kind != list && (opensList || slices.ContainsFunc(b.children, endsInComma))
}
