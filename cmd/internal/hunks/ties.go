package hunks

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/git-culprit/git-culprit/cmd/internal/failure"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

var identifier = regexp.MustCompile(`\b[A-Za-z_]\w*`)

// How much is read of a line of output, and of a hunk.
const (
	maxLine = 500
	maxHunk = 256 << 10
)

// Ties returns groups of hunks that may only build together, such as an import and
// its uses, the smallest group first. They are those whose changed lines share a
// word, within one file or across all.
func (d *Diff) Ties() [][]int {
	d.tied.Do(func() { d.ties = d.findTies() })
	return d.ties
}

func (d *Diff) findTies() [][]int {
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

// inQuotes matches the start of a name in the quotes of gcc, clang, ld, rustc or Go.
var inQuotes = regexp.MustCompile("(?:^|\\s)[‘'`\"]([\\w/.]+)")

// unknownName matches what a program says at run time of a name that nothing has defined.
var unknownName = regexp.MustCompile(`(?i)\b(\w+)['"’]? is not (defined|a function)|\b(?:no attribute|unexpected keyword argument|` +
	`cannot import name|local variable|undefined (?:local variable or )?method|uninitialized constant) ['"‘` + "`" + `]?(\w+)`)

// Named returns the hunks whose changed lines have a name that the errors in an output are
// about. In a build error, that is the last one in quotes, or else the last word.
func (d *Diff) Named(output string) []int {
	names := map[string]bool{}
	for line := range strings.Lines(output) {
		line = text.Line(line[:min(len(line), maxLine)])
		if m := unknownName.FindStringSubmatch(line); m != nil {
			names[m[1]+m[3]] = true
			continue
		}
		if !failure.IsBuildError(line) || strings.HasPrefix(line, "FAIL") {
			continue
		}
		line, _, _ = strings.Cut(line, "; did you mean")
		if all := inQuotes.FindAllStringSubmatch(line, -1); all != nil {
			line = all[len(all)-1][1]
		}
		if words := identifier.FindAllString(line, -1); words != nil {
			names[words[len(words)-1]] = true
		}
	}
	var named []int
	for i := 0; i < len(d.hunks) && len(names) > 0; i++ {
		if slices.ContainsFunc(d.hunks[i].changedWords(), func(word string) bool { return names[word] }) {
			named = append(named, i)
		}
	}
	return named
}

func (h hunk) changedWords() []string {
	words := map[string]bool{}
	room := maxHunk
	for _, fragment := range h.fragments {
		for _, line := range fragment.Lines {
			if room -= len(line.Line); room >= 0 && line.Op != gitdiff.OpContext {
				for _, word := range identifier.FindAllString(line.Line, -1) {
					words[word] = true
				}
			}
		}
	}
	return slices.Collect(maps.Keys(words))
}
