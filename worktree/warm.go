package worktree

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/git-culprit/git-culprit/worktree/files"
)

// A build goes by times. New sources are all newer than the user's output, so it would make
// everything again. But a source that is just like the user's may as well have the time of
// theirs, and then only what differs is made. A checkout gives each file that it changes the
// time of day, so that stays true from probe to probe.
//
// The user's output may itself be stale. So such a probe never counts as clean, and for a
// clean one all sources look new again.

// setTimes is called once the user's files are in. hasOutput says that a build may use some.
func (w *Worktree) setTimes(ctx context.Context, p Probe, hasOutput bool) error {
	switch isAged := w.store.isMarked(agedMark); {
	case hasOutput && (p.Reference || w.isNew && !p.Clean):
		w.leftovers = true
		return errors.Join(w.store.mark(agedMark, true), w.ageSources(ctx, p))
	case isAged && p.Clean:
		return errors.Join(w.renewSources(ctx), w.store.mark(agedMark, false))
	case isAged:
		w.leftovers = true
	}
	return nil
}

// ageSources gives the sources that are just like the user's the times of those.
func (w *Worktree) ageSources(ctx context.Context, p Probe) error {
	alike, err := w.tree.StagedAlike(ctx, w.loans.checkout)
	if err != nil {
		return err
	}
	// The user may have typed on since the first look.
	status, err := w.loans.checkout.Status(ctx)
	if err != nil {
		return err
	}
	differing := map[string]bool{}
	for _, name := range slices.Concat(status.Edited, p.Spoiled) {
		differing[name] = true
	}
	for _, name := range alike {
		theirs, missing := os.Lstat(filepath.Join(w.check.Root, name))
		if missing == nil && !differing[name] && !files.WithinAny(name, w.check.Copy) {
			err = errors.Join(err, setTime(w.dir, name, theirs.ModTime()))
		}
	}
	return errors.Join(err, w.tree.Refresh(ctx))
}

func (w *Worktree) renewSources(ctx context.Context) error {
	tracked, err := w.tree.Tracked(ctx)
	now := time.Now()
	for _, name := range tracked {
		err = errors.Join(err, setTime(w.dir, name, now))
	}
	return errors.Join(err, w.tree.Refresh(ctx))
}

// setTime leaves all but regular files alone.
func setTime(top, name string, written time.Time) error {
	path := filepath.Join(top, name)
	if info, missing := os.Lstat(path); missing != nil || !info.Mode().IsRegular() {
		return nil //nolint:nilerr // An edit may have deleted it.
	}
	return os.Chtimes(path, time.Time{}, written)
}
