package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
)

// outsideKey remembers that a repository's checks do not work under its git folder.
const outsideKey = "outside"

// insidePlace stands for the usual place in a session's list of places, because
// that one moves with the repository.
const insidePlace = "."

// outsidePlace is a folder in the user's cache. All repositories share it.
func outsidePlace() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("find the cache folder: %w", err)
	}
	return filepath.Join(cache, "git-culprit", "wt"), nil
}

// commonPlaces are the folders to look in when a session cannot say.
func (e *Engine) commonPlaces() []string {
	if outside, err := outsidePlace(); err == nil {
		return []string{e.store.WorktreeDir(), outside}
	}
	return []string{e.store.WorktreeDir()}
}

// canMove reports whether probes may be tried away from the git folder.
func canMove(s *state.Session) bool {
	_, err := outsidePlace()
	return err == nil && !s.Outside && s.Settings.WorktreeDir == "" && len(s.Settings.Launchers) == 0
}

// usePlace returns the folder for the session's worktrees, after recording it so
// that they are found again whatever happens next.
func (d *driver) usePlace(outside bool) (place string, err error) {
	switch {
	case d.s.Settings.WorktreeDir != "":
		place = d.s.Settings.WorktreeDir
	case outside || d.s.Outside:
		place, err = outsidePlace()
	default:
		place = insidePlace
	}
	if err == nil && !slices.Contains(d.s.Places, place) {
		d.s.Places = append(d.s.Places, place)
		err = d.store.Save(d.s)
	}
	return d.placeDir(d.s, place), err
}

// placeDir says where a place is now. One in the checkout has moved with it.
func (e *Engine) placeDir(s *state.Session, place string) string {
	if place == insidePlace {
		return e.store.WorktreeDir()
	}
	if rel, err := filepath.Rel(s.Root, place); err == nil && filepath.IsLocal(rel) && e.checkout(s) != "" {
		return filepath.Join(e.checkout(s), rel)
	}
	return place
}

func (e *Engine) placeDirs(s *state.Session) (dirs []string) {
	for _, place := range s.Places {
		dirs = append(dirs, e.placeDir(s, place))
	}
	return dirs
}

func (e *Engine) removeWorktreesOf(ctx context.Context, id string, dirs []string) error {
	return worktree.Remove(ctx, e.repo, dirs, func(session string) bool { return session == id })
}

// removeWorktrees never fails a search that has its answer; it only says so.
func (d *driver) removeWorktrees(ctx context.Context) error {
	d.closePool()
	if len(d.s.Places) == 0 {
		return nil
	}
	if err := d.removeWorktreesOf(ctx, d.s.ID, d.placeDirs(d.s)); ctx.Err() != nil {
		return context.Cause(ctx)
	} else if err != nil {
		d.Observer.Noted(fmt.Sprintf("Could not %v. Try again with: git culprit reset --session %s", err, d.s.ID))
		return nil
	}
	d.s.Places = nil
	return d.store.Save(d.s)
}

// offer puts the next commit to test into a worktree, and returns its folder.
func (d *driver) offer(ctx context.Context) (string, error) {
	d.closePool()
	place, err := d.usePlace(false)
	if err != nil {
		return "", err
	}
	check, err := d.check()
	if err != nil {
		return "", err
	}
	w, err := worktree.Claim(ctx, d.repo, place, check, 0)
	if err != nil {
		return "", err
	}
	unfit, err := w.Offer(ctx, d.s.Standing.Next)
	if unfit != "" {
		d.Observer.Noted(fmt.Sprintf("This commit cannot be put together: %s. Skip it with: git culprit skip", unfit))
	}
	return w.Dir(), errors.Join(err, w.Close())
}
