package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-culprit/git-culprit/worktree/files"
)

// copyEdits makes the tracked files what they are in the user's checkout.
func (w *Worktree) copyEdits(ctx context.Context) error {
	status, err := w.usersStatus(ctx)
	if err != nil {
		return err
	}
	for _, name := range status.Edited {
		from := filepath.Join(w.check.Root, name)
		switch {
		case files.WithinAny(name, w.check.Link) || !files.Reachable(w.dir, name):
		case !files.Occupied(from):
			err = w.removeFromTree(name)
		case w.measure(name, MaxCopied).exceeds(MaxCopied):
		default:
			err = files.Copy{From: from, To: filepath.Join(w.dir, name), AsLink: true, Over: true, Skip: isGitsOwn}.Run(ctx)
		}
		if err != nil {
			return fmt.Errorf("copy %s: %w", name, err)
		}
	}
	return nil
}

// endReference takes the user's files out again, if the last probe was the reference. Some are their work or today's output, which no
// other probe may find.
func (w *Worktree) endReference(ctx context.Context) (err error) {
	if !w.hasReference || w.tree == nil {
		return nil
	}
	w.hasReference = false
	tracked, _ := w.tree.Tracked(ctx) // Whatever goes in error, the next checkout brings back.
	for _, name := range slices.Concat(w.loans.copied, w.loans.mounted) {
		if _, isOwn := slices.BinarySearch(tracked, name); !isOwn {
			err = errors.Join(err, w.removeFromTree(name))
		}
	}
	return err
}

// spoilage is nothing that any compiler or interpreter takes, nor a sound configuration file.
const spoilage = "\x01(spoiled by git-culprit, to see whether the check notices]\n"

// spoil overwrites tracked files. The next checkout restores them.
func spoil(top string, names []string) (err error) {
	for _, name := range names {
		path := filepath.Join(top, name)
		if info, missing := os.Lstat(path); missing == nil && info.Mode().IsRegular() && files.Reachable(top, name) {
			err = errors.Join(err, os.Remove(path), os.WriteFile(path, []byte(spoilage), info.Mode().Perm()))
		}
	}
	return err
}
