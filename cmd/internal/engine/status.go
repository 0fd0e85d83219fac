package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/inputs"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/revgraph"
	"github.com/git-culprit/git-culprit/cmd/internal/search"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
	"github.com/git-culprit/git-culprit/worktree/private"
)

// Status describes a session, which another process may be driving.
func (e *Engine) Status(ctx context.Context, id string) (*result.Result, error) {
	s, err := e.load(id)
	if err != nil {
		return nil, err
	}
	return e.describe(ctx, s)
}

func (e *Engine) describe(ctx context.Context, s *state.Session) (*result.Result, error) {
	r, err := result.Describe(ctx, e.repo, s)
	if err == nil {
		r.MarkRunning(e.store)
	}
	return r, err
}

// Timeline describes a session with how its range narrowed.
func (e *Engine) Timeline(ctx context.Context, id string) (*result.Timeline, error) {
	s, err := e.load(id)
	if err != nil {
		return nil, err
	}
	r, err := e.describe(ctx, s)
	if err != nil {
		return nil, err
	}
	timeline := result.NewTimeline(ctx, e.repo, s, r)
	repo, done, err := e.onlooker(s)
	if err != nil {
		return nil, err
	}
	defer done()
	err = revgraph.ExplainGone(ctx, e.repo, s, search.Replay(ctx, repo, s, timeline))
	if errors.Is(err, revgraph.ErrGone) {
		r.Notes = append(r.Notes, "The searched commits are no longer in the repository, so there are no charts.")
		return timeline, nil
	}
	return timeline, err
}

// onlooker returns the repository for going through a search again without its lock. That
// takes nothing from the checkout, and what it makes is gone after done.
func (e *Engine) onlooker(s *state.Session) (repo *git.Repo, done func(), err error) {
	if !inputs.HasWork(e.repo, s) {
		s.Work = &state.Work{}
	}
	temp, err := private.NewTemp("objects")
	if err != nil {
		return nil, nil, err
	}
	return e.repo.WithPrivateObjects(temp.Path("objects")), func() { _ = temp.Remove() }, nil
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
func (e *Engine) List() (*result.List, error) {
	sessions, unreadable, err := e.sessions()
	list := &result.List{Version: result.Version, Sessions: []*result.Result{}, Unreadable: unreadable}
	list.Current, _ = e.sessionID("")
	for _, s := range sessions {
		r := result.Summary(e.repo, s)
		r.MarkRunning(e.store)
		r.Bytes = e.store.Size(s.ID)
		list.Sessions = append(list.Sessions, r)
	}
	return list, err
}

// Output returns the probe whose output tells most about a revision: its last failure, or
// else its last run. With no revision that is the culprit's, the wrong end's, or the last
// probe's.
func (e *Engine) Output(ctx context.Context, id, rev string) (result.Probe, error) {
	s, err := e.load(id)
	if err != nil {
		return result.Probe{}, err
	}
	runs := ledger.Read(s)
	if rev == "" {
		for _, commit := range []string{result.Shown(s), ""} {
			if run, ok := runs.BestOutput(commit); ok {
				return withOutput(result.ProbeOf(e.repo, s, run))
			}
		}
		return result.Probe{}, fmt.Errorf("the check has not run to a verdict in session %s", s.ID)
	}
	commit, err := revgraph.Resolve(ctx, e.repo, rev)
	if err != nil {
		return result.Probe{}, err
	}
	run, ok := runs.BestOutput(commit)
	if !ok {
		err := fmt.Errorf("the check has not run on %s", text.Short(commit))
		return result.Probe{}, advice.Attach(err, advice.Try("see where it has with", advice.On(s.ID, "status")))
	}
	return withOutput(result.ProbeOf(e.repo, s, run))
}

// withOutput returns the probe, unless its output file is gone.
func withOutput(p result.Probe) (result.Probe, error) {
	if _, err := os.Stat(p.Output); errors.Is(err, fs.ErrNotExist) {
		return p, fmt.Errorf("the output on %s has been deleted, as git culprit gc does", text.Short(p.Commit))
	}
	return p, nil
}
