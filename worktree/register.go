package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-culprit/git-culprit/worktree/git"
	"github.com/git-culprit/git-culprit/worktree/private"
)

// lockReason, followed by a session's id, is why a probe worktree is locked. It
// tells git's record of that worktree from the user's own, wherever the
// repository has moved and whatever became of the files.
const lockReason = "probe of git-culprit session "

// Owner returns the session whose probe worktree repo was found from, or "".
func Owner(repo *git.Repo) string {
	reason, _ := os.ReadFile(filepath.Join(repo.GitDir, "locked"))
	if session, ok := strings.CutPrefix(strings.TrimSpace(string(reason)), lockReason); ok {
		return session
	}
	return ""
}

// register makes sure that git knows the folder as a worktree, and that the
// folder knows git. It reports whether the worktree is new.
func (w *Worktree) register(ctx context.Context, commit string) (isNew bool, err error) {
	if w.tree == nil {
		if err := w.findRecord(); err != nil {
			return false, err
		}
	}
	if w.tree != nil && isDir(w.dir) && isDir(w.tree.GitDir) {
		return false, writeGitFile(w.tree)
	}
	if err := w.discard(ctx); err != nil {
		return false, err
	}
	err = exclusively(ctx, w.repo, func() error {
		return w.repo.AddWorktree(ctx, w.dir, commit, lockReason+w.check.Session, w.claim)
	})
	if err == nil {
		err = w.findRecord()
	}
	if err == nil && w.tree == nil {
		err = fmt.Errorf("git keeps no record of the new worktree %s", w.dir)
	}
	if err == nil {
		err = errors.Join(w.tree.Settle(), w.tree.LendFilterState(ctx, w.repo.GitDir, w.repo.CommonDir))
	}
	return true, err
}

func (w *Worktree) findRecord() error {
	records, err := w.repo.LockedWorktrees()
	for _, r := range records {
		if r.Reason == lockReason+w.check.Session && r.IsAt(w.dir) {
			w.tree = w.repo.Tree(r.GitDir, w.dir, w.claim)
		}
	}
	return err
}

// discard deletes the files and git's record of them, and keeps the claim.
func (w *Worktree) discard(ctx context.Context) error {
	w.tree = nil
	w.built = ""
	w.leftovers = false
	// The slot's folder may hold a worktree at another depth.
	top := filepath.Clean(strings.TrimSuffix(w.dir, filepath.FromSlash(w.check.Nest)))
	if err := RemoveAll(top); err != nil {
		return err
	}
	if err := w.hideSlot(); err != nil {
		return err
	}
	// The record may be another session's, if its folder was deleted by hand.
	return dropRecords(ctx, w.repo, func(_ string, r git.Linked) bool { return r.IsIn(top) })
}

// writeGitFile restores the .git file, which a check may have deleted or replaced.
func writeGitFile(t *git.Tree) error {
	if path := filepath.Join(t.Dir, ".git"); isDir(path) {
		private.Unlock(path)
	}
	return t.WriteGitFile()
}

// dropRecords does what `git worktree remove` does to a record. That command
// itself refuses a worktree that lost its .git file or whose repository moved.
func dropRecords(ctx context.Context, repo *git.Repo, selects func(session string, r git.Linked) bool) error {
	return exclusively(ctx, repo, func() error {
		// Moving it away first, git never sees half a record.
		trash := filepath.Join(repo.CommonDir, "culprit", "trash")
		records, err := repo.LockedWorktrees()
		for _, r := range records {
			if session, ours := strings.CutPrefix(r.Reason, lockReason); ours && selects(session, r) {
				err = errors.Join(err, RemoveAll(trash), os.Rename(r.GitDir, trash), RemoveAll(trash))
			}
		}
		return err
	})
}

func isDir(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}
