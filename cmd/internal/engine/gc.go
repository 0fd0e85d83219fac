package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/git-culprit/git-culprit/cmd/internal/places"
	"github.com/git-culprit/git-culprit/cmd/internal/repoindex"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/private"
)

// GC deletes the copied files and the output of sessions that finished at least minAge
// ago, and keeps their results. It also removes what dead searches and deleted
// repositories left.
func (e *Engine) GC(ctx context.Context, minAge time.Duration) (*result.Collected, error) {
	sessions, unreadable, err := e.sessions()
	for _, problem := range unreadable {
		e.Observer.Noted("Kept: " + problem + ".")
	}
	collected := &result.Collected{Version: result.Version, Sessions: []string{}}
	for _, s := range sessions {
		if s.Standing.Status == state.Open || e.store.Busy(s.ID) {
			continue
		}
		freed, failed := e.collect(ctx, s.ID, minAge)
		if freed > 0 {
			collected.Sessions = append(collected.Sessions, s.ID)
			collected.Bytes += freed
		}
		err = errors.Join(err, failed)
	}
	leftovers, failed := e.reclaim(ctx)
	collected.Leftovers = leftovers
	return collected, errors.Join(err, failed)
}

// collect returns how many bytes it freed.
func (e *Engine) collect(ctx context.Context, id string, minAge time.Duration) (int64, error) {
	d, err := e.drive(id)
	if errors.Is(err, state.ErrBusy) {
		return 0, nil
	}
	if err != nil {
		return 0, err
	}
	defer d.close()
	// Someone may have gone on with it before we had the lock.
	if d.session.Standing.Status == state.Open {
		return 0, nil
	}
	isOldEnough := minAge == 0 || time.Since(d.session.Updated) >= minAge
	if err := worktree.Unpin(ctx, e.repo, worktree.Only(id)); err != nil || !isOldEnough {
		return 0, err
	}
	if e.owner != id {
		if err := d.prober.Tidy(ctx); err != nil {
			return 0, err
		}
	}
	before := e.store.Size(id)
	err = e.store.Strip(id)
	return before - e.store.Size(id), err
}

// reclaim deletes what belongs to no session any more, says so, and returns how many things
// that were. In this repository, that is what a search left that was killed while it was set
// up, or whose file was deleted by hand. Elsewhere it is probes' folders and temporary ones,
// and nothing else: a repository that is not at its path may only have moved, or be on a disk
// that is not mounted. Its sessions then go on in new worktrees.
func (e *Engine) reclaim(ctx context.Context) (int, error) {
	strays, err := e.removeStrays()
	for _, id := range strays {
		e.Observer.Noted(fmt.Sprintf("Deleted the files of %s, which is no session any more.", id))
	}
	err = errors.Join(err, e.removeOrphans(ctx))

	folders := private.Sweep()
	dirs := places.Usual(e.repo)
	isWanted := sessionFinder(append(repoindex.List(), e.repo.CommonDir))
	for _, place := range dirs {
		removed, failed := worktree.RemoveAbandoned(place, isWanted)
		folders = append(folders, removed...)
		err = errors.Join(err, failed)
	}
	places.Vacate(dirs)
	for _, dir := range folders {
		e.Observer.Noted(fmt.Sprintf("Deleted %s, which a search left behind.", dir))
	}
	return len(strays) + len(folders), err
}

// sessionFinder returns a function that looks for a session in the repository where it was
// last seen, and then in the known ones, as it may have moved to one of those.
func sessionFinder(known []string) func(id, lastSeenIn string) bool {
	return func(id, lastSeenIn string) bool {
		has := func(commonDir string) bool { return commonDir != "" && state.NewStore(commonDir).Has(id) }
		return has(lastSeenIn) || slices.ContainsFunc(known, has)
	}
}

// removeStrays deletes the files in the store that have no session, and returns their ids.
func (c *catalog) removeStrays() (removed []string, err error) {
	for _, id := range c.store.Strays() {
		lock, failed := c.store.Lock(id)
		if errors.Is(failed, state.ErrBusy) {
			continue
		}
		if failed != nil {
			return removed, errors.Join(err, failed)
		}
		// Its set-up may have ended before we had the lock.
		if !c.store.Has(id) {
			failed = c.store.Delete(id)
			removed = append(removed, id)
		}
		err = errors.Join(err, failed, lock.Unlock())
	}
	return removed, err
}

// removeOrphans deletes the worktrees and pins of sessions that have no file.
func (c *catalog) removeOrphans(ctx context.Context) error {
	isOrphan := func(id string) bool { return !c.store.Busy(id) && !c.store.Has(id) }
	removeErr := worktree.Remove(ctx, c.repo, []string{c.store.WorktreeDir()}, isOrphan)
	return errors.Join(removeErr, worktree.Unpin(ctx, c.repo, isOrphan))
}
