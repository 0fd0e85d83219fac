package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A Linked is the record that a repository keeps of a locked worktree.
type Linked struct {
	// GitDir holds the record, with the worktree's HEAD and index.
	GitDir string
	// Dir is where the record says that the files are.
	Dir string
	// Reason is why the worktree is locked.
	Reason string
}

// IsIn reports whether the record's files are in dir, which need not exist any more,
// or below it. Paths are not compared as text, as git may spell one differently: on
// macOS it composes accents, and on Windows it expands short names.
func (l Linked) IsIn(dir string) bool {
	for path := l.Dir; path != filepath.Dir(path); path = filepath.Dir(path) {
		if filepath.Base(path) == filepath.Base(dir) && SameFile(filepath.Dir(path), filepath.Dir(dir)) {
			return true
		}
	}
	return false
}

// IsAt reports whether the record's files are in the existing folder dir.
func (l Linked) IsAt(dir string) bool { return SameFile(l.Dir, dir) }

// LockedWorktrees lists the worktrees that are locked. It reads the records
// itself, as git cannot list one that is half made or whose repository moved.
func (r *Repo) LockedWorktrees() ([]Linked, error) {
	base := filepath.Join(r.CommonDir, "worktrees")
	entries, err := os.ReadDir(base)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("list worktrees: %w", err)
	}
	var all []Linked
	for _, entry := range entries {
		l := Linked{GitDir: filepath.Join(base, entry.Name())}
		reason, err := os.ReadFile(filepath.Join(l.GitDir, "locked"))
		if err != nil {
			continue
		}
		l.Reason = strings.TrimSpace(string(reason))
		if link := readLink(l.GitDir, "gitdir", ""); link != "" {
			l.Dir = filepath.Dir(link)
		}
		all = append(all, l)
	}
	return all, nil
}

// IsForeign reports whether dir is a worktree of another repository: each of the two
// names the other.
func (r *Repo) IsForeign(dir string) bool {
	record := readLink(dir, ".git", "gitdir: ")
	if record == "" {
		record, _ = filepath.EvalSymlinks(filepath.Join(dir, ".git")) // It is a link with git-annex.
	}
	return record != "" && SameFile(readLink(record, "gitdir", ""), filepath.Join(dir, ".git")) &&
		!SameFile(filepath.Dir(record), filepath.Join(r.CommonDir, "worktrees"))
}

// readLink returns the absolute form of the path that a file holds after prefix, or "".
func readLink(dir, name, prefix string) string {
	content, err := os.ReadFile(filepath.Join(dir, name))
	path, ok := strings.CutPrefix(strings.TrimSuffix(string(content), "\n"), prefix)
	switch {
	case err != nil || !ok:
		return ""
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// SameFile reports that two paths lead to one file, which exists.
func SameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// AddWorktree makes an empty, locked worktree at commit. Two calls must not
// overlap, even in different processes. Git inherits hold, which may be nil.
func (r *Repo) AddWorktree(ctx context.Context, dir, commit, reason string, hold *os.File) error {
	// It gets no reflog, as the user's gc fails if one goes while it is being expired.
	git := r.git.setting("core.sparseCheckout=false", "core.logAllRefUpdates=false", "worktree.useRelativePaths=false").shelter()
	git.hold = hold
	return git.run(ctx, "worktree", "add", "-q", "--detach", "--no-checkout", "--lock", "--reason", reason, dir, commit)
}
