package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/inputs"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/revgraph"
	"github.com/git-culprit/git-culprit/cmd/internal/search"
	"github.com/git-culprit/git-culprit/cmd/internal/suspects"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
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

func (c *catalog) describe(ctx context.Context, s *state.Session) (*result.Result, error) {
	r, err := result.Describe(ctx, c.repo, s)
	if err == nil {
		r.MarkRunning(c.store)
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
	// The search is gone through again without its lock. That takes nothing from the checkout,
	// and keeps nothing that it makes.
	if !inputs.HasWork(e.repo, s) {
		s.Work = &state.Work{}
	}
	temp, err := private.NewTemp("objects")
	if err != nil {
		return nil, err
	}
	defer temp.Remove() //nolint:errcheck // A sweep finds what stays.
	repo := e.repo.WithPrivateObjects(temp.Path("objects"))
	err = revgraph.ExplainGone(ctx, e.repo, s, search.Replay(ctx, repo, s, timeline))
	if errors.Is(err, revgraph.ErrGone) {
		r.Notes = append(r.Notes, "The searched commits are no longer in the repository, so there are no charts.")
		return timeline, nil
	}
	return timeline, err
}

// List describes all sessions, without the details that would take calls of git.
func (c *catalog) List() (*result.List, error) {
	sessions, unreadable, err := c.sessions()
	list := &result.List{Version: result.Version, Sessions: []*result.Result{}, Unreadable: unreadable}
	list.Current, _ = c.sessionID("")
	for _, s := range sessions {
		r := result.Summary(c.repo, s)
		r.MarkRunning(c.store)
		r.Bytes = c.store.Size(s.ID)
		list.Sessions = append(list.Sessions, r)
	}
	return list, err
}

// Output returns the probe whose output tells most about a revision, with that output: its last
// failure, or else its last run. With no revision that is the culprit's, the wrong end's, or the
// last probe's.
func (e *Engine) Output(ctx context.Context, id, rev string) (result.Probe, []byte, error) {
	s, err := e.load(id)
	if err != nil {
		return result.Probe{}, nil, err
	}
	run, err := e.tellingRun(ctx, s, rev)
	if err != nil {
		return result.Probe{}, nil, err
	}
	probe := result.ProbeOf(e.repo, s, run)
	if e.Limits.Confine != nil {
		if err := e.Limits.Confine(probe.Output); err != nil {
			return probe, nil, err
		}
	}
	printed, err := os.ReadFile(probe.Output) // A probe's file holds a few MiB at most.
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("the output on %s has been deleted, as git culprit gc does", text.Short(probe.Commit))
	}
	return probe, printed, err
}

func (e *Engine) tellingRun(ctx context.Context, s *state.Session, rev string) (ledger.Run, error) {
	runs := ledger.Read(s)
	if rev == "" {
		for _, commit := range []string{result.Shown(s), ""} {
			if run, ok := runs.BestOutput(commit); ok {
				return run, nil
			}
		}
		return ledger.Run{}, fmt.Errorf("the check has not run to a verdict in session %s", s.ID)
	}
	commit, err := revgraph.Resolve(ctx, e.repo, rev)
	run, hasRun := runs.BestOutput(commit)
	if err == nil && !hasRun {
		err = fmt.Errorf("the check has not run on %s", text.Short(commit))
		err = advice.Attach(err, advice.Try("see where it has with", advice.On(s.ID, "status")))
	}
	return run, err
}

// Log returns the session's verdicts in the format of `git bisect log`.
func (e *Engine) Log(ctx context.Context, id string) (string, error) {
	s, err := e.load(id)
	if err != nil {
		return "", err
	}
	log, err := result.LogOf(ctx, e.repo, s)
	if err != nil {
		return "", revgraph.ExplainGone(ctx, e.repo, s, err)
	}
	return log.String(), nil
}

// Remaining returns the arguments with which git log lists the commits that are left.
func (e *Engine) Remaining(ctx context.Context, id string) ([]string, error) {
	s, err := e.load(id)
	if err != nil {
		return nil, err
	}
	return result.Remaining(ctx, e.repo, s)
}

// Suspects shows the first of the commits that a session suspected before it probed them.
func (e *Engine) Suspects(ctx context.Context, id string, limit int) (*result.Ranking, error) {
	s, err := e.load(id)
	if err != nil {
		return nil, err
	}
	s.Probes = nil // Verdicts by hand would move the ends.
	x, err := search.New(ctx, search.Config{Repo: e.repo, Session: s, Cache: &revgraph.Cache{}, Note: func(string) {}})
	if err != nil {
		return nil, err
	}
	ranking := &result.Ranking{
		Version:    result.Version,
		Session:    s.ID,
		Candidates: x.Scope().Count,
		Pending:    suspects.AwaitsGuess(s) && s.Standing.Status == state.Open,
	}
	return ranking, ranking.Fill(ctx, e.repo, x.Ranking(), limit)
}
