package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/places"
	"github.com/git-culprit/git-culprit/cmd/internal/probe"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
)

// Reset deletes a session with its worktrees, output and pins, and returns its id. A
// damaged one goes only if the user has named it.
func (e *Engine) Reset(ctx context.Context, named string) (string, error) {
	id, err := e.sessionID(named)
	if err != nil {
		return "", err
	}
	lock, err := e.lockSession(id)
	if err != nil {
		return "", err
	}
	defer lock.Unlock() //nolint:errcheck // Its file is gone by then.
	dirs := places.Usual(e.repo)
	switch s, err := e.store.Load(id); {
	case err == nil:
		dirs = append(places.Dirs(e.repo, s), e.store.WorktreeDir())
	case errors.Is(err, state.ErrNewer):
		return "", advice.With(err, "upgrade git-culprit to reset it")
	case named == "":
		return "", advice.Attach(err, advice.Try("to delete it all the same", advice.On(id, "reset")))
	}
	if err := e.dropBisectHead(ctx, id); err != nil {
		return "", err
	}
	// The pins go first, as git cannot start in a worktree that was removed.
	if err := worktree.Unpin(ctx, e.repo, worktree.Only(id)); err != nil {
		return "", err
	}
	if err := probe.RemoveWorktrees(ctx, e.repo, id, dirs); err != nil {
		return "", err
	}
	return id, e.store.Delete(id)
}

// ResetAll deletes every session that opens and is not running, and what dead searches
// and deleted repositories left. It returns the ids that it deleted.
func (e *Engine) ResetAll(ctx context.Context) ([]string, error) {
	sessions, unreadable, err := e.sessions()
	for _, problem := range unreadable {
		e.Observer.Noted("Kept: " + problem + ".")
	}
	// The worktree that git is started in goes last.
	if i := slices.IndexFunc(sessions, func(s *state.Session) bool { return s.ID == e.owner }); i >= 0 {
		sessions = slices.Concat(sessions[:i], sessions[i+1:], sessions[i:i+1])
	}
	_, failed := e.reclaim(ctx)
	err = errors.Join(err, failed)
	deleted := []string{}
	for _, s := range sessions {
		id, failed := e.Reset(ctx, s.ID)
		if failed == nil {
			deleted = append(deleted, id)
		}
		err = errors.Join(err, failed)
	}
	return deleted, err
}
