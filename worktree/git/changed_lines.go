package git

import (
	"bytes"
	"context"
	"strings"
)

// A ChangedLine is one that a commit adds to a file or takes from it.
type ChangedLine struct{ Commit, Path, Text string }

// ChangedLines calls visit for the lines that some commits change, in their order, but not
// in binary files or those over 256 KiB. It fetches nothing, and so stops at a file that
// a partial clone lacks. It returns the commits that it has read whole, after an error too.
func (r *Repo) ChangedLines(ctx context.Context, commits []string, visit func(ChangedLine)) ([]string, error) {
	if len(commits) == 0 {
		return nil, nil
	}
	git := r.git.withEnv("GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")
	git = git.with(configArgs("core.bigFileThreshold=256k", "core.quotePath=false")...)
	parser := patchParser{visit: visit}
	err := git.reading(lines(commits)).stream(ctx, &lineWriter{emit: parser.line},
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
