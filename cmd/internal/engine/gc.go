package engine

import (
	"context"
	"errors"
	"time"

	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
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
