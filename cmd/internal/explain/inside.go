package explain

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/inputs/submodule"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/probe"
	"github.com/git-culprit/git-culprit/cmd/internal/revgraph"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// misfit applies to no commit. It stands in for a submodule's code that cannot be put
// together, so that the probe is skipped like any other with a conflict.
const misfit = "--- a/.git-culprit-misfit\n+++ b/.git-culprit-misfit\n@@ -1 +1 @@\n-a\n+b\n"

// order makes the order for some code of the explainer's level. In a submodule, the probe
// is one of the culprit's parent, and its facts say what was tested there.
func (x *Explainer) order(ctx context.Context, code worktree.Probe, inside state.Inside) (probe.Order, error) {
	inside.Path = x.level.Path
	inside.Commit = code.Commit
	inside.Onto = code.Onto
	inside.Revert = code.Revert
	lifted, err := x.level.Lift(ctx, code)
	if errors.Is(err, git.ErrConflict) {
		lifted = worktree.Probe{Commit: x.outermost.Commit, Diff: []byte(misfit)}
	} else if err != nil {
		return probe.Order{}, err
	}
	if inside.Path != "" {
		lifted.Onto = x.outermost.Onto
	}
	edits, err := x.alter(ctx, &lifted)
	complete := func(facts *state.Probe) {
		facts.Edits = edits
		facts.Purpose = string(bisect.Explain)
		if inside.Path != "" {
			facts.Inside = &inside
		}
		x.slim(facts)
	}
	return probe.Order{Code: lifted, Complete: complete}, err
}

// tested returns what a run tested at the explainer's level. It reports false for a run
// of another level.
func (x *Explainer) tested(r ledger.Run) (state.Inside, bool) {
	if inside := r.Facts.Inside; inside != nil {
		return *inside, inside.Path == x.level.Path
	}
	own := state.Inside{Commit: r.Commit, Onto: r.Facts.Onto, Revert: r.Facts.Revert, Explains: x.start.Culprit}
	return own, x.level.Path == ""
}

// A Descent searches the commits that a submodule's move brings in. It is a [probe.Task].
type Descent struct {
	// probes has the submodule's level and the question, and no culprit yet.
	probes   *Explainer
	history  *revgraph.History
	options  bisect.Options
	strategy bisect.Strategy
	last     bisect.Plan
}

// Descend returns the search of a submodule that the hunks which are left move. It returns
// nil if they move none whose commits are at hand.
func (x *Explainer) Descend(ctx context.Context) (*Descent, error) {
	c := x.last.Conclusion
	if c == nil || c.Ending == bisect.Unstable {
		return nil, nil
	}
	patch := x.diff.Patch(c.Explanation.Hunks)
	if !submodule.MayMove(patch) {
		return nil, nil
	}
	level, err := x.level.Enter(ctx, x.from, patch)
	if level == nil {
		return nil, err
	}
	history, err := revgraph.Read(ctx, level.Repo, git.Range{Tips: []string{level.To}})
	if err != nil {
		return nil, err
	}
	bases, err := level.Repo.MergeBases(ctx, level.From, level.To)
	if err != nil {
		return nil, err
	}
	d := &Descent{probes: new(*x), history: history, options: x.options}
	d.probes.level = level
	d.options.Old = history.Commits(bases)
	d.options.New = history.Commit(level.To)
	d.options.Suspects = nil
	d.options.InForce = nil
	d.options.Places = 0
	d.options.CanPause = false
	d.options.GrowProof = false
	d.strategy = bisect.New(&history.Graph, d.options)
	return d, nil
}

// Path leads to the submodule from the top of the project.
func (d *Descent) Path() string { return d.probes.level.Path }

func (d *Descent) observe() []bisect.Observation {
	var seen []bisect.Observation
	for _, r := range d.probes.allRuns().As(ledger.Explaining) {
		inside, isHere := d.probes.tested(r)
		target, inHistory := d.history.Target(inside.Commit, inside.Onto)
		if isHere && inHistory && inside.Explains == "" {
			o := r.Observation(target)
			o.Purpose = bisect.Purpose(inside.Purpose)
			seen = append(seen, o)
		}
	}
	return seen
}

// Plan implements [probe.Task]. If runs contradict each other, it goes on with clean ones
// that run alone, and gives up if those do too.
func (d *Descent) Plan(_ context.Context, slots []bisect.Slot) (bisect.Plan, error) {
	slots = slices.Clone(slots)
	for i := range slots {
		slots[i].At = bisect.Target{} // That is a commit of another history.
	}
	seen := d.observe()
	d.last = d.strategy.Plan(seen, slots)
	if d.last.Remedy == 0 {
		return d.last, nil
	}
	isolated := slices.DeleteFunc(seen, func(o bisect.Observation) bool { return !o.Clean || !o.Alone })
	d.last = d.strategy.Plan(isolated, slots[:min(len(slots), 1)])
	d.last.Cancel = nil
	for i := range d.last.Start {
		d.last.Start[i].Clean = true
		d.last.Start[i].Alone = true
	}
	if d.last.Remedy != 0 {
		d.last = bisect.Plan{Conclusion: &bisect.Conclusion{Ending: bisect.Unstable}}
	}
	return d.last, nil
}

// Order implements [probe.Task].
func (d *Descent) Order(ctx context.Context, p bisect.Probe, _ int) (probe.Order, error) {
	code := worktree.Probe{Commit: d.history.Hash(p.Commit), Onto: d.history.Hash(p.Onto)}
	commits, err := d.probes.level.Repo.Commits(ctx, code.Commit)
	if err != nil {
		return probe.Order{}, err
	}
	order, err := d.probes.order(ctx, code, state.Inside{Purpose: string(p.Purpose)})
	record := order.Complete
	order.Complete = func(facts *state.Probe) {
		record(facts)
		facts.Subject = fmt.Sprintf("with %s at %s %s", d.Path(), text.Short(code.Commit), commits[0].Subject)
	}
	return order, err
}

// Culprit returns the commit that the search has found, and an explainer for it. Both are
// nil if it has found none.
func (d *Descent) Culprit(ctx context.Context) (*state.SubmoduleCulprit, *Explainer, error) {
	c := d.last.Conclusion
	if c == nil || c.Ending != bisect.Found {
		return nil, nil, nil
	}
	level := d.probes.level
	commits, err := level.Repo.Commits(ctx, d.history.Hash(c.Culprit.Commit))
	if err != nil {
		return nil, nil, err
	}
	info := commits[0]
	found := &state.SubmoduleCulprit{Path: level.Path}
	found.Finding.Culprit = state.Culprit{
		Commit: info.Hash, Subject: info.Subject, Author: info.Author, Date: info.Date,
		Parent:   d.history.Hash(c.Parent.Commit),
		Onto:     d.history.Hash(c.Culprit.Onto),
		MergedBy: d.history.Hashes(d.history.Graph.MergedBy(c.Culprit.Commit, d.options.New)),
		Clash:    d.history.Hashes(c.Clash),
	}
	rates := map[bisect.Target]*state.Rate{c.Culprit: &found.Finding.OnCulprit, c.Parent: &found.Finding.OnParent}
	for _, o := range d.observe() {
		if rate := rates[o.Target]; rate != nil && o.Verdict != bisect.Skip {
			rate.Runs++
			if o.Verdict == bisect.Bad {
				rate.Failures++
			}
		}
	}
	explainer := new(*d.probes)
	return found, explainer, explainer.takeApart(ctx, &found.Finding.Culprit, level.To)
}
