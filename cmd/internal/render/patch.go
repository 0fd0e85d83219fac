package render

import (
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

const (
	shownPatchLines = 200
	// leastFolded is the fewest lines that are worth folding.
	leastFolded = 3
)

// steering matches the characters that make a terminal do more than print.
var steering = regexp.MustCompile(`[\x00-\x08\x0e-\x1f\x{80}-\x{9f}]`)

// Code makes a line safe to show, and keeps its tabs so that it can be pasted.
func Code(line string) string {
	cells := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
	for i := range cells {
		cells[i] = text.Line(steering.ReplaceAllString(cells[i], "\ufffd"))
	}
	return strings.Join(cells, "\t")
}

// A PatchLine is one that is safe to show. Kind is "header", "added", "removed", "note" or "".
type PatchLine struct{ Kind, Text string }

// PatchLines returns up to limit lines of a patch, and how many more there are.
func PatchLines(patch string, limit int) (lines []PatchLine, more int) {
	inHunk := false
	for line := range strings.Lines(patch) {
		if len(lines) == limit {
			more++
			continue
		}
		kind := map[byte]string{'+': "added", '-': "removed", '@': "header"}[line[0]]
		inHunk = line[0] == '@' || inHunk && line[0] != 'd'
		switch {
		case line[0] == '#':
			kind = "note"
		case !inHunk:
			kind = "header"
		}
		lines = append(lines, PatchLine{kind, Code(line)})
	}
	return lines, more
}

// foldWhitespace replaces the lines that differ only in whitespace by a note, as when a block
// was indented. If a patch changes nothing else, that is what matters, and it stays whole.
func foldWhitespace(lines []PatchLine) []PatchLine {
	isChange := func(line PatchLine) bool { return line.Kind == "added" || line.Kind == "removed" }
	var folded []PatchLine
	for rest := lines; len(rest) > 0; {
		end := 1
		for isChange(rest[0]) && end < len(rest) && isChange(rest[end]) {
			end++
		}
		folded = append(folded, foldBlock(rest[:end])...)
		rest = rest[end:]
	}
	if !slices.ContainsFunc(folded, isChange) {
		return lines
	}
	return folded
}

// foldBlock folds a block of removed lines and the added ones that follow them.
func foldBlock(block []PatchLine) []PatchLine {
	bare := func(line PatchLine) string { return strings.Join(strings.Fields(line.Text[1:]), "") }
	isPaired := make([]bool, len(block))
	pairs, next := 0, 0
	for i, removed := range block {
		at := slices.IndexFunc(block[next:], func(added PatchLine) bool {
			return removed.Kind == "removed" && added.Kind == "added" && bare(added) == bare(removed)
		})
		if at >= 0 {
			isPaired[i], isPaired[next+at] = true, true
			next += at + 1
			pairs++
		}
	}
	if pairs < leastFolded {
		return block
	}
	var folded []PatchLine
	run := 0
	for i, line := range block {
		switch {
		case !isPaired[i]:
			folded = append(folded, line)
			run = 0
		case line.Kind == "added":
			run++
			folded = folded[:len(folded)-min(1, run-1)] // The note of a run counts on.
			folded = append(folded, PatchLine{"note", "~ " + text.Count(run, "line") + " with only other whitespace"})
		}
	}
	return folded
}

// patchToApply writes a block's patch. A pipe gets it byte for byte or not at all. `git apply`
// passes over the rest of the page, on which foreign text never starts a line.
func (p *page) patchToApply(b Block) {
	p.line("%s:", b.Label)
	switch {
	case p.Width > 0 || p.Color:
		p.patchToRead(b.Patch, "")
	case steering.MatchString(b.Patch):
		p.line("  The patch has control characters, so it is only in its file.")
	default:
		p.WriteString(b.Patch)
	}
}

// patchToRead writes hunks that are safe to show, and not too many.
func (p *page) patchToRead(patch, indent string) {
	lines, more := PatchLines(patch, shownPatchLines)
	colors := map[string]color{"header": cyan, "added": green, "removed": red, "note": dim}
	for _, line := range foldWhitespace(lines) {
		p.line("%s%s", indent, p.paint(colors[line.Kind], line.Text))
	}
	p.more(more, " lines in the patch's file")
}

// Patch writes one for git apply. A terminal gets it safe to show.
func (s Style) Patch(patch string) string {
	if s.Width == 0 {
		return patch
	}
	p := &page{Style: s}
	p.patchToRead(patch, "")
	return p.String()
}
