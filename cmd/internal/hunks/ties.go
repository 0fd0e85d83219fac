package hunks

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
)

var identifier = regexp.MustCompile(`[A-Za-z_]\w+`)

// Ties returns groups of hunks that may only build together, such as an import and
// its uses, the smallest group first. They are those whose changed lines share a
// word, within one file or across all.
func (d *Diff) Ties() [][]int {
	type use struct {
		word string
		in   *file
	}
	users := map[use][]int{}
	for i, h := range d.hunks {
		for _, word := range h.changedWords() {
			for _, u := range []use{{word, h.file}, {word, nil}} {
				users[u] = append(users[u], i)
			}
		}
	}
	ties := slices.DeleteFunc(slices.Collect(maps.Values(users)), func(tie []int) bool { return len(tie) < 2 })
	slices.SortFunc(ties, func(a, b []int) int { return cmp.Or(cmp.Compare(len(a), len(b)), slices.Compare(a, b)) })
	return slices.CompactFunc(ties, slices.Equal)
}

func (h hunk) changedWords() []string {
	text := h.text
	if h.kind == wholeFile {
		text = h.file.text
	}
	_, text, _ = strings.Cut(text, "@@")
	words := map[string]bool{}
	for line := range strings.Lines(text) {
		if h.kind != binary && (line[0] == '+' || line[0] == '-') {
			for _, word := range identifier.FindAllString(line, -1) {
				words[word] = true
			}
		}
	}
	return slices.Collect(maps.Keys(words))
}
