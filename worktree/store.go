package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-culprit/git-culprit/worktree/files"
	"github.com/git-culprit/git-culprit/worktree/internal/proc"
)

// A store is a folder beside a slot's, for what must outlast a cleaning.
type store string

func (s store) path(names ...string) string { return filepath.Join(string(s), filepath.Join(names...)) }

// Marks are empty files in the store, for what the next process must know too.
const (
	noMountsMark = "no-mounts"
	agedMark     = "aged"
)

// keptList is the file that lists what [Site.Keep] was given.
const keptList = "kept"

func (s store) kept() []string {
	list, _ := os.ReadFile(s.path(keptList)) // Most worktrees have none.
	return strings.FieldsFunc(string(list), func(r rune) bool { return r == 0 })
}

// Keep has later probes treat some untracked paths as if git ignored them.
func (s Site) Keep(names []string) error {
	store := s.w.store
	list := strings.Join(slices.Concat(store.kept(), names), "\x00")
	return errors.Join(os.MkdirAll(store.path(), 0o777), os.WriteFile(store.path(keptList), []byte(list), 0o666))
}

func (s store) isMarked(name string) bool { return files.Exists(s.path(name)) }

func (s store) mark(name string, on bool) error {
	if !on {
		return os.RemoveAll(s.path(name))
	}
	return errors.Join(os.MkdirAll(s.path(), 0o777), os.WriteFile(s.path(name), nil, 0o666))
}

// copyWhole makes a copy that is not there yet. It does so aside, so that half a copy never passes
// for a whole one.
func (s store) copyWhole(ctx context.Context, c files.Copy) error {
	to := c.To
	if files.Occupied(to) {
		return nil
	}
	c.To = s.path("copy")
	err := errors.Join(RemoveAll(c.To), c.Run(ctx))
	if err == nil && files.Occupied(c.To) {
		err = errors.Join(os.MkdirAll(filepath.Dir(to), 0o777), os.Rename(c.To, to))
	}
	if err != nil {
		return fmt.Errorf("copy %s: %w", c.From, err)
	}
	return nil
}

// keepsAccessTimes tries whether a read shows on the worktree's disk.
func (s store) keepsAccessTimes() bool {
	const name = "read-trial"
	file := s.path(name)
	if os.MkdirAll(s.path(), 0o777) != nil || os.WriteFile(file, []byte(name), 0o666) != nil || os.Chtimes(file, never, time.Time{}) != nil {
		return false
	}
	files.Head(file)
	return proc.TimesOf(s.path(), []string{name})[0].Read > never.UnixNano()
}
