package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/cmd/internal/explain"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/probe"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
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
	case s.Standing.Culprit == nil:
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

// explain runs the probes that the culprit's explanation lacks.
func (d *driver) explain(ctx context.Context) error {
	s := d.session
	x, err := explain.New(ctx, explain.Config{Repo: d.repo, Session: s, Options: d.search.Options(), Tip: d.search.Tip(), Alter: d.search.Alter})
	if err != nil {
		return err
	}
	if !x.Continues() {
		ledger.Discard(s, func(r ledger.Run) bool { return r.Role == ledger.Explaining })
	}
	task := explainTask{driver: d, explainer: x}
	plan, err := task.Plan(ctx, nil)
	if err == nil && plan.Conclusion == nil {
		d.observer.Noted(fmt.Sprintf("Narrowing %s: %s.", text.Short(s.Explanation.Culprit), text.Count(s.Explanation.Of, "hunk")))
		if err := d.prober.Run(ctx, task, 0); err != nil {
			return err
		}
		plan, err = task.Plan(ctx, nil)
	}
	if err != nil || plan.Remedy == 0 {
		return err
	}
	return d.remedy(ctx, plan)
}

// An explainTask is an explanation that is saved with every plan.
type explainTask struct {
	driver    *driver
	explainer *explain.Explainer
}

func (t explainTask) Order(ctx context.Context, p bisect.Probe, slot int) (probe.Order, error) {
	return t.explainer.Order(ctx, p, slot)
}

func (t explainTask) Plan(ctx context.Context, slots []bisect.Slot) (bisect.Plan, error) {
	plan, err := t.explainer.Plan(ctx, slots)
	if err != nil {
		return plan, err
	}
	explanation, err := t.explainer.Explanation(context.WithoutCancel(ctx))
	if err != nil {
		return plan, err
	}
	t.driver.session.Explanation = explanation
	return plan, t.driver.save(plan.Remaining)
}
