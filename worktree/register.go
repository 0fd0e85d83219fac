package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/git-culprit/git-culprit/worktree/git"
	"github.com/git-culprit/git-culprit/worktree/internal/proc"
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
	// The record may be another session's, if its folder was deleted by hand.
	return dropRecords(ctx, w.repo, func(_ string, r git.Linked) bool { return r.IsIn(top) })
}

// writeGitFile restores the .git file, which a check may have deleted or replaced.
func writeGitFile(t *git.Tree) error {
	if path := filepath.Join(t.Dir, ".git"); isDir(path) {
		unlockFolders(path)
	}
	return t.WriteGitFile()
}

// Remove deletes the probe worktrees of the sessions that gone selects: their
// files in the given places, git's records of them, and any process still in them.
// No one may be driving those sessions.
func Remove(ctx context.Context, repo *git.Repo, places []string, gone func(session string) bool) error {
	var errs []error
	for _, place := range places {
		claims, _, err := readPlace(place)
		errs = append(errs, err)
		for _, c := range claims {
			if gone(c.session) && !c.ofTwin(repo, place) {
				errs = append(errs, removeClaimed(ctx, repo, place, c))
			}
		}
	}
	errs = append(errs, dropRecords(ctx, repo, func(session string, _ git.Linked) bool { return gone(session) }))
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("remove worktrees: %w", err)
	}
	return nil
}

func removeClaimed(ctx context.Context, repo *git.Repo, place string, c claim) error {
	file, err := seize(ctx, c.path(place))
	if err == nil && file != nil {
		err = proc.Release(file)
	}
	if err == nil {
		err = errors.Join(removeTree(filepath.Join(place, c.number)), removeTree(c.store(place)))
	}
	if err != nil {
		return err
	}
	return exclusively(ctx, repo, func() error { return os.Remove(c.path(place)) })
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

// removeTree is RemoveAll for a whole worktree. Deleting mostly waits for the disk,
// so its folders go side by side.
func removeTree(dir string) error {
	var group errgroup.Group
	group.SetLimit(16)
	var remove func(dir string, depth int)
	remove = func(dir string, depth int) {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if path := filepath.Join(dir, entry.Name()); entry.IsDir() && depth > 0 {
				remove(path, depth-1)
			} else {
				group.Go(func() error { return os.RemoveAll(path) })
			}
		}
	}
	if isDir(dir) {
		remove(dir, 1)
	}
	_ = group.Wait() // What is left is tried again, with more force.
	return RemoveAll(dir)
}

// RemoveAll is [os.RemoveAll] for what checks and installs leave: it also deletes folders
// that they made read-only.
func RemoveAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	unlockFolders(path)
	return os.RemoveAll(path)
}

// unlockFolders makes every folder writable that it can. It follows no links.
func unlockFolders(path string) {
	_ = filepath.WalkDir(path, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			if info, err := entry.Info(); err == nil && info.Mode().Perm()&0o700 != 0o700 {
				_ = os.Chmod(path, info.Mode().Perm()|0o700)
			}
		}
		return nil
	})
}
