package git

import (
	"context"
	"fmt"
	"strings"
)

// An LFSError names a file whose content is kept by Git LFS, outside any pack.
type LFSError struct {
	Commit, Path string
}

func (e *LFSError) Error() string {
	return fmt.Sprintf("commit %.12s keeps %q in Git LFS, whose content cannot be sent to a worker", e.Commit, e.Path)
}

// RefuseLFS returns an [*LFSError] if a commit has such a file.
func (r *Repo) RefuseLFS(ctx context.Context, commit string) error {
	return refuseLFS(ctx, r.git, commit)
}

func refuseLFS(ctx context.Context, git runner, commit string) error {
	grep := func(pattern, pathspec string) ([]string, error) {
		files, err := git.split(ctx, "\x00", "grep", "-l", "-z", "-E", "--no-color", "-e", pattern, commit, "--", pathspec)
		if exitedWith(err, 1) {
			err = nil
		}
		return files, err
	}
	// Looking for pointers reads every file, so the attributes come first.
	files, err := grep(`^[^#]*filter=lfs`, ":(glob)**/.gitattributes")
	if len(files) > 0 {
		files, err = grep(`^oid sha256:[0-9a-f]{64}$`, ":(glob)**")
	}
	if len(files) > 0 {
		return &LFSError{Commit: commit, Path: strings.TrimPrefix(files[0], commit+":")}
	}
	return err
}
