package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/state"
)

// Explain narrows a session's culprit to hunks and tries reverting it, going on from the
// probes that earlier calls ran. The request's flags change the session's settings, and
// may give a check to a session that has none.
func (e *Engine) Explain(ctx context.Context, req Request) (*result.Result, error) {
	resolved, err := e.settings(ctx, req, true)
	if err != nil {
		return nil, err
	}
	d, err := e.drive(req.Session)
	if err != nil {
		return nil, err
	}
	defer d.close()
	if err := e.checkExplainable(d.session, req, resolved); err != nil {
		return nil, err
	}
	if err := d.resume(ctx, req, resolved); err != nil {
		return nil, err
	}
	d.showCommands(resolved)
	d.session.Settings.Explain = true
	return d.run(ctx, 0)
}

func (e *Engine) checkExplainable(s *state.Session, req Request, r *config.Resolved) error {
	switch {
	case s.Standing.Status == state.Open && s.Settings.HasCheck():
		both := advice.Try("find it and explain it with", advice.Resume(s.ID, advice.Switch("explain")))
		return advice.Attach(fmt.Errorf("session %s has no culprit yet", s.ID), both)
	case s.Standing.Culprit == nil && s.Standing.Uncommitted == nil:
		why := advice.Try("see why with", advice.On(s.ID, "status"))
		return advice.Attach(fmt.Errorf("session %s has no culprit to explain", s.ID), why)
	case !s.Settings.HasCheck() && !r.HasCheck():
		give := advice.Command{Verb: "explain", Session: s.ID, Options: []advice.Option{advice.Switch("exec")}, Blank: "<command>"}
		return advice.Attach(errors.New("explaining takes a check, and this search was by hand"), advice.Try("give one", give))
	case req.NamesCheck() && !e.fitsCheck(s, r):
		return advice.Attach(errOtherCheck(s), advice.Try("search anew with", advice.Resume("", advice.Switch("explain"))))
	}
	return nil
}
