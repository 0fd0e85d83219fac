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

// explain runs the probes that the explanation lacks: that of the culprit, or of the user's
// uncommitted changes if those are to blame.
func (d *driver) explain(ctx context.Context) error {
	x, err := d.newExplainer(ctx)
	if err != nil {
		return err
	}
	if !x.Continues() {
		ledger.Discard(d.session, func(r ledger.Run) bool { return r.Role == ledger.Explaining })
	}
	return d.narrow(ctx, explainTask{driver: d, explainer: x, stored: &d.session.Explanation})
}

func (d *driver) newExplainer(ctx context.Context) (*explain.Explainer, error) {
	c := explain.Config{
		Repo: d.repo, Session: d.session, Options: d.search.Options(), Tip: d.search.Tip(), Alter: d.search.Alter,
	}
	if d.session.Standing.Uncommitted == nil {
		return explain.New(ctx, c)
	}
	from, to, err := d.search.Edit(ctx)
	if err != nil {
		return nil, err
	}
	return explain.NewForEdit(ctx, c, from, to)
}

// narrow runs an explanation to its end, and then goes on inside any submodule that it blames.
func (d *driver) narrow(ctx context.Context, task explainTask) error {
	plan, err := task.Plan(ctx, nil)
	if err == nil && plan.Conclusion == nil {
		what := text.Short((*task.stored).Culprit)
		if d.session.Standing.Uncommitted != nil {
			what = "your changes"
		}
		d.observer.Noted(fmt.Sprintf("Narrowing %s: %s.", what, text.Count((*task.stored).Of, "hunk")))
		if err := d.prober.Run(ctx, task, 0); err != nil {
			return err
		}
		plan, err = task.Plan(ctx, nil)
	}
	switch {
	case err != nil:
		return err
	case plan.Remedy != 0:
		return d.remedy(ctx, plan)
	case d.session.Standing.Uncommitted != nil:
		return nil
	}
	return d.explainInside(ctx, task.explainer, *task.stored)
}

// An explainTask is an explanation that is saved with every plan.
type explainTask struct {
	driver    *driver
	explainer *explain.Explainer
	// stored is its place in the session.
	stored **state.Explanation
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
	*t.stored = explanation
	return plan, t.driver.save(plan.Remaining)
}
