package git

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// Looking for pointers reads every file, so the attributes always come first.
const (
	lfsAttribute = `^[^#]*filter=lfs`
	lfsPointer   = `^oid sha256:[0-9a-f]{64}$`
)

// An LFSError names a file whose content is kept by Git LFS, outside any pack.
type LFSError struct {
	Commit, Path string
}

func (e *LFSError) Error() string {
	return fmt.Sprintf("commit %.12s keeps %q in Git LFS, whose content cannot be sent to a worker", e.Commit, e.Path)
}

// RefuseLFS returns an [*LFSError] if a commit of the range, or one of its ends, has
// such a file. It looks only at the ends if the range hides nothing, and in a partial
// clone, which would fetch every commit's files.
func (r *Repo) RefuseLFS(ctx context.Context, span Range) error {
	inUse := false
	for _, end := range slices.Concat(span.Hidden, span.Tips) {
		uses, err := refuseLFS(ctx, r.git, end)
		if err != nil {
			return err
		}
		inUse = inUse || uses
	}
	if len(span.Hidden) == 0 || hasPromisedObjects(r.CommonDir) {
		return nil
	}
	// A file comes to be in LFS where either its attribute or its pointer is added.
	commits, err := r.changing(ctx, span, lfsAttribute, attributeFiles)
	if err != nil || !inUse && len(commits) == 0 {
		return err
	}
	pointing, err := r.changing(ctx, span, lfsPointer, ":(top)")
	if err != nil {
		return err
	}
	for _, commit := range append(commits, pointing...) {
		if _, err := refuseLFS(ctx, r.git, commit); err != nil {
			return err
		}
	}
	return nil
}

// changing lists the commits, merges aside, that add or delete a matching line.
func (db Database) changing(ctx context.Context, span Range, pattern, pathspec string) ([]string, error) {
	commits, err := db.Touching(ctx, span, []string{pathspec})
	if err != nil || len(commits) == 0 {
		return nil, err
	}
	git := db.git.reading(lines(commits))
	return git.split(ctx, "\n", "diff-tree", "--stdin", "-r", "-s", "--root", "-G"+pattern, "--", pathspec)
}

// refuseLFS also reports whether the commit's attributes name LFS at all.
func refuseLFS(ctx context.Context, git runner, commit string) (inUse bool, err error) {
	grep := func(pattern, pathspec string) ([]string, error) {
		return git.matches(ctx, "\x00", "grep", "-l", "-z", "-E", "--no-color", "-e", pattern, commit, "--", pathspec)
	}
	files, err := grep(lfsAttribute, attributeFiles)
	inUse = len(files) > 0
	if inUse {
		files, err = grep(lfsPointer, ":(top,glob)**")
	}
	if len(files) > 0 {
		err = &LFSError{Commit: commit, Path: strings.TrimPrefix(files[0], commit+":")}
	}
	return inUse, err
}
