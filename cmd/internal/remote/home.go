package remote

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/git-culprit/git-culprit/worktree"
)

// A home is the temporary folder that holds all of a worker's files. The worker
// has a lock in it, so a free lock shows a home whose worker was killed.
type home struct {
	dir  string
	lock *flock.Flock
}

const (
	lockFile = "lock"
	// lockedFile is made once the lock is held.
	lockedFile = "locked"
)

// makeHome also deletes what killed workers have left on this machine.
func makeHome() (*home, error) {
	temp, err := filepath.Abs(os.TempDir())
	if err != nil {
		return nil, err
	}
	// Machines may share the folder without sharing locks.
	host, _ := os.Hostname()
	prefix := "git-culprit-worker-" + url.QueryEscape(host) + "_"
	sweep(temp, prefix)
	dir, err := os.MkdirTemp(temp, prefix)
	if err != nil {
		return nil, fmt.Errorf("make a temporary folder: %w", err)
	}
	h := &home{dir: dir, lock: flock.New(filepath.Join(dir, lockFile))}
	// Where locks do not work, the home is just never swept.
	if held, _ := h.lock.TryLock(); held {
		_ = os.WriteFile(h.path(lockedFile), nil, 0o600)
	}
	return h, nil
}

func sweep(temp, prefix string) {
	entries, _ := os.ReadDir(temp)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}
		h := &home{dir: filepath.Join(temp, entry.Name())}
		if _, err := os.Lstat(h.path(lockedFile)); err != nil || !isOurs(entry) {
			continue
		}
		h.lock = flock.New(h.path(lockFile), flock.SetFlag(os.O_RDWR))
		if held, _ := h.lock.TryLock(); held {
			_ = h.remove() // The next worker tries again.
		}
	}
}

func (h *home) path(name string) string { return filepath.Join(h.dir, name) }

// remove deletes the lock last, so that a home that is half gone is still swept.
func (h *home) remove() error {
	entries, _ := os.ReadDir(h.dir)
	var err error
	for _, entry := range entries {
		if name := entry.Name(); name != lockFile && name != lockedFile {
			err = errors.Join(err, worktree.RemoveAll(h.path(name)))
		}
	}
	if err = errors.Join(err, h.lock.Close()); err != nil {
		return err
	}
	return os.RemoveAll(h.dir)
}
