package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
)

// BisectHead is where git bisect --no-checkout puts the commit to test.
const BisectHead = "BISECT_HEAD"

// ErrBisecting is returned for a change that would disturb a git bisect in progress.
var ErrBisecting = errors.New("a git bisect is in progress")

// SetBisectHead points the worktree's BISECT_HEAD at a revision.
func (t *Tree) SetBisectHead(ctx context.Context, rev string) error {
	return t.git.shelter().run(ctx, "update-ref", "--no-deref", BisectHead, rev)
}

// SetBisectHead points the checkout's BISECT_HEAD at a commit, or with "" deletes it.
func (r *Repo) SetBisectHead(ctx context.Context, commit string) error {
	if _, err := os.Stat(filepath.Join(r.GitDir, "BISECT_START")); err == nil {
		return ErrBisecting
	}
	git := r.git.with(configArgs("core.logAllRefUpdates=false")...).shelter()
	if commit == "" {
		return git.run(ctx, "update-ref", "--no-deref", "-d", BisectHead)
	}
	return git.run(ctx, "update-ref", "--no-deref", BisectHead, commit)
}
