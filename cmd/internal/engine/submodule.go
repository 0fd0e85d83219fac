package engine

import (
	"context"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/explain"
	"github.com/git-culprit/git-culprit/cmd/internal/probe"
	"github.com/git-culprit/git-culprit/state"
)

// explainInside goes on in a submodule that an explanation's hunks move: it searches that
// one's commits, and narrows the culprit among them.
func (d *driver) explainInside(ctx context.Context, outer *explain.Explainer, stored *state.Explanation) error {
	descent, err := outer.Descend(ctx)
	if descent == nil {
		return err
	}
	task := descentTask{driver: d, descent: descent}
	plan, err := task.Plan(ctx, nil)
	if err == nil && plan.Conclusion == nil {
		d.observer.Noted("Searching the commits of the submodule " + descent.Path() + ".")
		err = d.prober.Run(ctx, task, 0)
	}
	if err != nil {
		return err
	}
	found, explainer, err := descent.Culprit(ctx)
	if err != nil {
		return err
	}
	if found == nil {
		d.note("No one commit of the submodule " + descent.Path() + " could be proven to be at fault.")
		return d.save(0)
	}
	stored.Submodule = found
	return d.narrow(ctx, explainTask{driver: d, explainer: explainer, stored: &found.Explanation})
}

// A descentTask is a search in a submodule, whose runs are saved with every plan.
type descentTask struct {
	driver  *driver
	descent *explain.Descent
}

func (t descentTask) Order(ctx context.Context, p bisect.Probe, slot int) (probe.Order, error) {
	return t.descent.Order(ctx, p, slot)
}

func (t descentTask) Plan(ctx context.Context, slots []bisect.Slot) (bisect.Plan, error) {
	plan, err := t.descent.Plan(ctx, slots)
	if err != nil {
		return plan, err
	}
	return plan, t.driver.save(plan.Remaining)
}
