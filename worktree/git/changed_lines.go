package git

import (
	"bytes"
	"context"
	"strconv"
	"strings"
)

// A ChangedLine is one that a commit adds to a file or takes from it.
type ChangedLine struct{ Commit, Path, Text string }

// ChangedLines calls visit for the lines that some commits change, in their order, but not
// in binary files or those over 256 KiB. It fetches nothing, and so stops at a file that
// a partial clone lacks.
func (db Database) ChangedLines(ctx context.Context, commits []string, visit func(ChangedLine)) error {
	git := db.git.offline().setting("core.bigFileThreshold=256k", "core.quotePath=false")
	parser := patchParser{visit: visit}
	return git.reading(lines(commits)).stream(ctx, &recordWriter{sep: '\n', emit: parser.line},
		"diff-tree", "--stdin", "-p", "-U0", "--root", "--always", "--no-renames")
}

// A patchParser reads the hash of each commit, and then its patch.
type patchParser struct {
	visit        func(ChangedLine)
	commit, path string
	inHunk       bool
}

func (p *patchParser) line(line []byte) {
	starts := func(prefix string) bool { return bytes.HasPrefix(line, []byte(prefix)) }
	switch {
	case p.inHunk && (starts("+") || starts("-")):
		p.visit(ChangedLine{Commit: p.commit, Path: p.path, Text: string(line[1:])})
	case starts("@@ "):
		p.inHunk = true
	case starts("diff "):
		p.inHunk = false
	case starts("--- ") || starts("+++ "):
		// A path starts with a/ or b/, and /dev/null stands for none. Odd ones are quoted.
		side, path, _ := strings.Cut(strings.Trim(string(line[len("--- "):]), "\"\t"), "/")
		if side != "" {
			p.path = path
		}
	case hashPattern.Match(line):
		p.commit = string(line)
		p.inHunk = false
	}
}

// Blame counts, for each commit of a range, the lines of a file that the range's tip has from it.
// It fetches nothing, and so fails for a file whose past a partial clone lacks.
func (db Database) Blame(ctx context.Context, span Range, path string) (map[string]int, error) {
	args := []string{"blame", "--incremental", "--ignore-revs-file=", span.Tips[0]}
	for _, hidden := range span.Hidden {
		args = append(args, "^"+hidden)
	}
	lines, err := db.git.offline().split(ctx, "\n", append(args, "--", path)...)
	counts := map[string]int{}
	for _, line := range lines {
		// An entry begins with the commit, two line numbers and the count.
		if fields := strings.Fields(line); len(fields) == 4 && hashPattern.MatchString(fields[0]) {
			count, _ := strconv.Atoi(fields[3])
			counts[fields[0]] += count
		}
	}
	return counts, err
}
