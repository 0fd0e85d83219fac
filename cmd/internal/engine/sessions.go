package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/git-culprit/git-culprit/cmd/internal/hint"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
)

// stopPatience is how long Stop waits for a driver to end its probes.
const stopPatience = time.Minute

// Status describes a session, which another process may be driving.
func (e *Engine) Status(ctx context.Context, id string) (*Result, error) {
	s, err := e.load(id)
	if err != nil {
		return nil, err
	}
	r, err := e.describe(ctx, s)
	if err == nil {
		e.markRunning(r)
	}
	return r, err
}

func (e *Engine) markRunning(r *Result) {
	if r.Status == state.Open && e.store.Busy(r.ID) {
		r.Status, r.Next, r.Hints = state.Running, nil, nil
	}
}

// sessions returns those that open, the last used first, and why others do not.
func (e *Engine) sessions() (sessions []*state.Session, unreadable []string, err error) {
	ids, err := e.store.IDs("")
	for _, id := range ids {
		if s, err := e.store.Load(id); err == nil {
			sessions = append(sessions, s)
		} else if !errors.Is(err, state.ErrNotFound) {
			unreadable = append(unreadable, err.Error())
		}
	}
	slices.SortFunc(sessions, func(a, b *state.Session) int { return b.Updated.Compare(a.Updated) })
	return sessions, unreadable, err
}

// List describes all sessions, without the details that would take calls of git.
func (e *Engine) List() (*List, error) {
	sessions, unreadable, err := e.sessions()
	list := &List{Version: Version, Sessions: []*Result{}, Unreadable: unreadable}
	list.Current, _ = e.sessionID("")
	for _, s := range sessions {
		r := e.summary(s)
		e.markRunning(r)
		list.Sessions = append(list.Sessions, r)
	}
	return list, err
}

// Stop pauses a session that someone is driving, and waits until they have let go.
func (e *Engine) Stop(ctx context.Context, id string) (*Result, error) {
	id, err := e.sessionID(id)
	if err != nil {
		return nil, err
	}
	if !e.store.Busy(id) {
		e.Observer.Noted(fmt.Sprintf("Session %s is not running.", id))
	}
	for began := time.Now(); e.store.Busy(id); time.Sleep(stopPoll / 4) {
		if time.Since(began) > stopPatience {
			return nil, fmt.Errorf("session %s has not stopped after %v; its process may be suspended", id, stopPatience)
		}
		if err := errors.Join(context.Cause(ctx), e.store.RequestStop(id)); err != nil {
			return nil, err
		}
	}
	return e.Status(ctx, id)
}

// Reset deletes a session with its worktrees, output and refs, and returns its id.
// A damaged one goes only if the user has named it.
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
	places := e.commonPlaces()
	if s, err := e.store.Load(id); errors.Is(err, state.ErrNewer) {
		return "", hint.With(err, "upgrade git-culprit to reset it")
	} else if err == nil {
		places = append(e.placeDirs(s), e.store.WorktreeDir())
	} else if named == "" {
		return "", hint.With(err, "to delete it all the same: git culprit reset --session "+id)
	}
	// The refs go first, as git cannot start in a worktree that was removed.
	if err := e.repo.Unpin(ctx, refPrefix(id)); err != nil {
		return "", err
	}
	if err := e.removeWorktreesOf(ctx, id, places); err != nil {
		return "", err
	}
	return id, e.store.Delete(id)
}

// ResetAll deletes every session that opens and is not running, and what is left of
// sessions whose files were deleted by hand. It returns the ids that it deleted.
func (e *Engine) ResetAll(ctx context.Context) ([]string, error) {
	sessions, unreadable, err := e.sessions()
	for _, problem := range unreadable {
		e.Observer.Noted("Kept: " + problem + ".")
	}
	if i := slices.IndexFunc(sessions, func(s *state.Session) bool { return s.ID == e.owner }); i >= 0 {
		last := len(sessions) - 1
		sessions[i], sessions[last] = sessions[last], sessions[i]
	}
	orphan := func(id string) bool {
		ids, err := e.store.IDs(id)
		return err == nil && len(ids) == 0
	}
	err = errors.Join(err, worktree.Remove(ctx, e.repo, []string{e.store.WorktreeDir()}, orphan))
	pinned, pinErr := e.repo.Pinned(ctx, "refs/culprit/")
	for _, id := range pinned {
		if orphan(id) {
			pinErr = errors.Join(pinErr, e.repo.Unpin(ctx, refPrefix(id)))
		}
	}
	deleted := []string{}
	for _, s := range sessions {
		if id, failed := e.Reset(ctx, s.ID); failed == nil {
			deleted = append(deleted, id)
		} else {
			err = errors.Join(err, failed)
		}
	}
	return deleted, errors.Join(err, pinErr)
}

// Output returns the probe whose output tells most about a revision: its last
// failure, or else its last run. With no revision that is the culprit's, the wrong
// end's, or the last probe's.
func (e *Engine) Output(ctx context.Context, id, rev string) (Probe, error) {
	s, err := e.load(id)
	if err != nil {
		return Probe{}, err
	}
	commit := subjectOfOutput(s)
	if rev != "" {
		if commit, err = e.resolve(ctx, rev); err != nil {
			return Probe{}, err
		}
	}
	p, ok := telling(s, commit)
	if !ok && rev == "" {
		p, ok = telling(s, "")
	}
	if !ok && rev == "" {
		return Probe{}, fmt.Errorf("the check has not run to a verdict in session %s", s.ID)
	} else if !ok {
		return Probe{}, hint.With(fmt.Errorf("the check has not run on %s", text.Short(commit)), "see where it has with: git culprit status --session "+s.ID)
	}
	return e.probeOf(s, p), nil
}
