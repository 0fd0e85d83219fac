package worktree

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-culprit/git-culprit/worktree/git"
	"github.com/git-culprit/git-culprit/worktree/private"
)

// A probe's .git is a stand-in, of which the user's repository knows nothing. Only the worktree
// in which a person tests by hand is linked to it, so that their commits and stashes last.

// lockReason, followed by a session's id, is why that worktree is locked. It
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

// connect gives the folder its repository, and reports whether the folder is new.
func (w *Worktree) connect(ctx context.Context, commit string) (isNew bool, err error) {
	if w.offering {
		return w.register(ctx, commit)
	}
	if w.tree == nil {
		seenAt := ""
		if w.check.SamePath {
			seenAt = w.check.Root
		}
		w.tree = w.repo.StandIn(w.dir, seenAt, w.claim)
	}
	// Without the index, nothing tells the last commit's files from leftovers.
	if isNew = !w.tree.HasStandIn(); isNew {
		if err := w.empty(); err != nil {
			return false, err
		}
	}
	return isNew, w.tree.Renew(ctx)
}

// Reread has later probes see the refs and settings that the repository has by then.
func (w *Worktree) Reread() {
	if w.tree != nil {
		w.tree.Reread()
	}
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

// top is the slot's folder, which may hold a worktree at another depth.
func (w *Worktree) top() string {
	return filepath.Clean(strings.TrimSuffix(w.dir, filepath.FromSlash(w.check.Nest)))
}

// empty deletes the files, and keeps the claim.
func (w *Worktree) empty() error {
	w.built = ""
	w.leftovers = false
	if err := RemoveAll(w.top()); errors.Is(err, fs.ErrPermission) {
		// A container may leave files that only root can delete. Their folder can still be moved.
		stuck := w.store.path("stuck-" + rand.Text())
		if errors.Join(os.MkdirAll(w.store.path(), 0o700), os.Rename(w.top(), stuck)) != nil {
			return err
		}
	} else if err != nil {
		return err
	}
	return errors.Join(w.store.mark(agedMark, false), w.hideSlot())
}

// discard deletes the files and any record that git has of them, and keeps the claim.
func (w *Worktree) discard(ctx context.Context) error {
	w.tree = nil
	if err := w.empty(); err != nil || !w.offering {
		return err
	}
	// The record may be another session's, if its folder was deleted by hand.
	return dropRecords(ctx, w.repo, lockReason, func(_ string, r git.Linked) bool { return r.IsIn(w.top()) })
}

// writeGitFile restores the .git file, which a check may have deleted or replaced.
func writeGitFile(t *git.Tree) error {
	if path := filepath.Join(t.Dir, ".git"); path != t.GitDir && isDir(path) {
		private.Unlock(path)
	}
	return t.WriteGitFile()
}

// dropRecords does what `git worktree remove` does to a record. That command
// itself refuses a worktree that lost its .git file or whose repository moved.
func dropRecords(ctx context.Context, repo *git.Repo, reason string, selects func(session string, r git.Linked) bool) error {
	return exclusively(ctx, repo, func() error {
		// Moving it away first, git never sees half a record.
		trash := filepath.Join(repo.CommonDir, "culprit", "trash")
		records, err := repo.LockedWorktrees()
		for _, r := range records {
			if session, ours := strings.CutPrefix(r.Reason, reason); ours && selects(session, r) {
				err = errors.Join(err, RemoveAll(trash), os.Rename(r.GitDir, trash), RemoveAll(trash))
				_ = os.Remove(filepath.Dir(r.GitDir)) // As git does with the last record.
			}
		}
		return err
	})
}

func isDir(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

// hideSlot closes a slot's folders to other users, where its place lets them in. In a private
// place they keep the usual mode, which a container that runs as another user needs.
func (w *Worktree) hideSlot() error {
	place := filepath.Dir(w.store.path())
	if !private.IsOpen(place) {
		return nil
	}
	return errors.Join(private.Dir(w.top()), private.Dir(w.store.path()))
}
