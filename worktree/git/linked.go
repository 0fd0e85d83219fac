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
		if link, err := os.ReadFile(filepath.Join(l.GitDir, "gitdir")); err == nil {
			if l.Dir = filepath.Dir(strings.TrimSuffix(string(link), "\n")); !filepath.IsAbs(l.Dir) {
				l.Dir = filepath.Join(l.GitDir, l.Dir)
			}
		}
		all = append(all, l)
	}
	return all, nil
}

// AddWorktree makes an empty, locked worktree at commit. Two calls must not
// overlap, even in different processes. Git inherits hold, which may be nil.
func (r *Repo) AddWorktree(ctx context.Context, dir, commit, reason string, hold *os.File) error {
	// It gets no reflog, as the user's gc fails if one goes while it is being expired.
	git := r.git.with(configArgs("core.sparseCheckout=false", "core.logAllRefUpdates=false", "worktree.useRelativePaths=false")...).shelter()
	git.hold = hold
	return git.run(ctx, "worktree", "add", "-q", "--detach", "--no-checkout", "--lock", "--reason", reason, dir, commit)
}
