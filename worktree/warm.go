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

// StartFromUsers gives a worktree that has built nothing yet a copy of some of the user's output,
// to go on from. It reports whether it has. That works only at the user's own path.
func (s Site) StartFromUsers(ctx context.Context, names []string) (isLent bool, err error) {
	w := s.w
	if !w.isUnbuilt || s.Clean || !w.check.SamePath || !w.check.ShowIgnored {
		return false, nil
	}
	var all Bulk
	for _, name := range names {
		all = all.plus(w.measure(name, MaxCopied).Bulk)
	}
	if all.exceeds(MaxCopied) {
		return false, nil
	}
	for _, name := range names {
		err = errors.Join(err, w.copyIn(ctx, name, nil))
	}
	w.loans.isStarted = true
	w.leftovers = true
	return true, err
}

// unignoredOutput returns the user's build output that git does not ignore. Probes treat it as if git did.
func (w *Worktree) unignoredOutput(ctx context.Context) ([]string, error) {
	if !w.check.ShowIgnored || w.check.Root == "" {
		return nil, nil
	}
	status, err := w.usersStatus(ctx)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(status.Untracked), func(name string) bool {
		return !files.WithinAny(name, w.check.Owned) && !files.IsBuildOutput(filepath.Join(w.check.Root, name), w.check.Objects)
	}), nil
}
