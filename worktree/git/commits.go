package git

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
)

// A Commit is what people want to know about one.
type Commit struct {
	Hash    string
	Parents []string
	// Author is "Name <address>", and Date the author's date in RFC 3339.
	Author, Date, Subject string
}

// Commits describes the given commits, each once, in the given order.
func (db Database) Commits(ctx context.Context, hashes ...string) ([]Commit, error) {
	if len(hashes) == 0 {
		return nil, nil
	}
	return describe(ctx, db.git, hashes, "--no-walk=unsorted")
}

// Log describes the commits of a range, oldest first.
func (db Database) Log(ctx context.Context, span Range) ([]Commit, error) {
	return describe(ctx, db.git, span.args(), "--topo-order", "--reverse")
}

func describe(ctx context.Context, git runner, revs []string, order ...string) ([]Commit, error) {
	const format = "--format=%H%x00%P%x00%aN <%aE>%x00%aI%x00%s"
	args := []string{"rev-list", "--no-commit-header", "--encoding=UTF-8", format, "--stdin"}
	records, err := git.reading(lines(revs)).split(ctx, "\n", append(args, order...)...)
	commits := make([]Commit, 0, len(records))
	for _, record := range records {
		f := strings.SplitN(record, "\x00", 5)
		if len(f) != 5 {
			return nil, fmt.Errorf("read commit: unexpected %q from git", record)
		}
		c := Commit{Hash: f[0], Parents: strings.Fields(f[1]), Author: f[2], Date: f[3], Subject: f[4]}
		commits = append(commits, c)
	}
	return commits, err
}

// A Change is what a commit did to one file.
type Change struct {
	// Path is the new name, and From the old one of a renamed file.
	Path    string `json:"path"`
	From    string `json:"from,omitempty"`
	Added   int    `json:"added"`
	Deleted int    `json:"deleted"`
	Binary  bool   `json:"binary,omitempty"`
}

// Changes lists the files that differ between two commits. For a root commit, from
// is empty.
func (db Database) Changes(ctx context.Context, from, to string) ([]Change, error) {
	fields, err := db.git.split(ctx, "\x00", "diff-tree", "-r", "-z", "-M", "--numstat",
		"--ignore-submodules=none", "--no-commit-id", cmp.Or(from, "--root"), to)
	var changes []Change
	for ; len(fields) > 0; fields = fields[1:] {
		f := strings.SplitN(fields[0], "\t", 3)
		if len(f) != 3 || f[2] == "" && len(fields) < 3 {
			return nil, fmt.Errorf("read changes: unexpected %q from git", fields[0])
		}
		c := Change{Path: f[2], Binary: f[0] == "-"}
		c.Added, _ = strconv.Atoi(f[0])
		c.Deleted, _ = strconv.Atoi(f[1])
		if c.Path == "" {
			c.From = fields[1]
			c.Path = fields[2]
			fields = fields[2:]
		}
		changes = append(changes, c)
	}
	return changes, err
}

// Diff returns the patch from one commit to another, as `git apply` takes it.
func (db Database) Diff(ctx context.Context, from, to string) ([]byte, error) {
	plain := db.git.setting("diff.suppressBlankEmpty=false", "core.quotePath=true")
	lines := "--unified=3"
	if db.isByLine {
		lines = "--unified=0"
	}
	return plain.bytes(ctx, "diff-tree", "-r", "-p", "-M", "--binary", "--full-index", lines, "--ignore-submodules=none", from, to)
}

// identity makes our commits the same wherever and whenever they are made.
var identity = []string{
	"GIT_AUTHOR_NAME=git-culprit", "GIT_AUTHOR_EMAIL=git-culprit@localhost", "GIT_AUTHOR_DATE=1700000000 +0000",
	"GIT_COMMITTER_NAME=git-culprit", "GIT_COMMITTER_EMAIL=git-culprit@localhost",
	"GIT_COMMITTER_DATE=1700000000 +0000",
}

// Undo makes a child of commit that has the files of before. No ref leads to it.
func (db Database) Undo(ctx context.Context, commit, before string) (string, error) {
	return commitTree(ctx, db.git, commit, "Revert "+commit, before+"^{tree}")
}

// CheckPatch returns an error if git cannot read the patch.
func (db Database) CheckPatch(ctx context.Context, patch string) error {
	return db.git.reading(strings.NewReader(patch)).run(ctx, "apply", "--numstat")
}
