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
// a partial clone lacks. It returns the commits that it has read whole, after an error too.
func (db Database) ChangedLines(ctx context.Context, commits []string, visit func(ChangedLine)) ([]string, error) {
	if len(commits) == 0 {
		return nil, nil
	}
	git := db.git.offline()
	git = git.setting("core.bigFileThreshold=256k", "core.quotePath=false")
	parser := patchParser{visit: visit}
	err := git.reading(lines(commits)).stream(ctx, &recordWriter{sep: '\n', emit: parser.line},
		"diff-tree", "--stdin", "-p", "-U0", "--root", "--always", "--no-renames")
	if err != nil {
		return parser.begun[:max(0, len(parser.begun)-1)], err
	}
	return parser.begun, nil
}

// A patchParser reads the hash of each commit, and then its patch.
type patchParser struct {
	visit func(ChangedLine)
	begun []string

	path   string
	inHunk bool
}

func (p *patchParser) line(line []byte) {
	starts := func(prefix string) bool { return bytes.HasPrefix(line, []byte(prefix)) }
	switch {
	case p.inHunk && (starts("+") || starts("-")):
		p.visit(ChangedLine{Commit: p.begun[len(p.begun)-1], Path: p.path, Text: string(line[1:])})
	case starts("@@ "):
		p.inHunk = len(p.begun) > 0
	case starts("diff "):
		p.inHunk = false
	case starts("--- ") || starts("+++ "):
		// A path starts with a/ or b/, and /dev/null stands for none. Odd ones are quoted.
		side, path, _ := strings.Cut(strings.Trim(string(line[len("--- "):]), "\"\t"), "/")
		if side != "" {
			p.path = path
		}
	case hashPattern.Match(line):
		p.begun = append(p.begun, string(line))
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
	git := db.git.offline()
	lines, err := git.split(ctx, "\n", append(args, "--", path)...)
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
