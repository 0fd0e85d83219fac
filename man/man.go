// Package man holds the manual of git-culprit, for its built-in help.
//
// The Markdown files here are the sources. The roff beside them is made from them
// by "make man".
package man

import (
	"embed"
	"io/fs"
	"maps"
	"slices"
	"strings"
)

//go:embed *.md
var sources embed.FS

// pages maps each topic to its file: git-culprit-statistics.7.md is "statistics",
// and git-culprit.1.md is "".
func pages() map[string]string {
	names, _ := fs.Glob(sources, "git-culprit*.md") // fails only on a bad pattern
	files := make(map[string]string, len(names))
	for _, name := range names {
		page, _, _ := strings.Cut(name, ".")
		files[strings.TrimPrefix(strings.TrimPrefix(page, "git-culprit"), "-")] = name
	}
	return files
}

// Topics lists, sorted, the pages other than git-culprit(1), such as "benchmarks".
func Topics() []string { return slices.Sorted(maps.Keys(pages()))[1:] }

// Source returns the Markdown of a topic, whose letter case does not matter. The
// topic "" is git-culprit(1).
func Source(topic string) (string, bool) {
	text, err := sources.ReadFile(pages()[strings.ToLower(topic)])
	return strings.ReplaceAll(string(text), "\r\n", "\n"), err == nil
}

// Text returns a topic as plain text for a terminal with width columns. Examples are
// never wrapped, so that they can be pasted.
func Text(topic string, width int) (string, bool) {
	source, ok := Source(topic)
	if !ok {
		return "", false
	}
	return plainText(source, width), true
}
