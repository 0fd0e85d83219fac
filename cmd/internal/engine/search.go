package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// confirmAfterRemedy is the least number of repeats of a proof once the check has
// contradicted itself. A flaky check that was taken for a stale or crowded one then
// has six runs in which to show it.
const confirmAfterRemedy = 3

// search is the task of finding the culprit.
type search struct {
	*driver
	*history
	bounds bounds
	// bases are the newest commits that the two ends share.
	bases    []string
	options  bisect.Options
	strategy bisect.Strategy
	// told counts the probes that the observer knows of, and saved says that they
	// and the standing are on disk.
	told  int
	saved bool
}

// newSearch reads the history between the ends or, if whole is set, all of it.
func (d *driver) newSearch(ctx context.Context, whole bool) (*search, error) {
	x := &search{driver: d, told: len(d.s.Probes)}
	var err error
	if x.bounds, err = d.boundsOf(ctx, d.s); err != nil {
		return nil, err
	}
	span := git.Range{Tips: []string{x.bounds.new}, Hidden: x.bounds.old}
	read := span
	if whole {
		read.Hidden = nil
	}
	if x.history, err = d.takeHistory(ctx, read); err != nil {
		return nil, err
	}
	if x.bases = x.bounds.old; len(x.commits(x.bases)) < len(x.bases) || len(x.bases) > 1 {
		if x.bases, err = d.repo.MergeBases(ctx, x.bounds.new, x.bounds.old...); err != nil {
			return nil, err
		}
	}
	for _, hash := range slices.Concat(x.bases, x.bounds.old) {
		x.options.Old = append(x.options.Old, x.boundary(hash))
	}
	x.options.New = x.boundary(x.bounds.new)
	if paths := d.s.Settings.Paths; len(paths) > 0 {
		touching, err := d.repo.Touching(ctx, span, paths)
		if err != nil {
			return nil, err
		}
		if x.options.Hinted = x.commits(touching); len(touching) == 0 && len(d.s.Probes) == 0 {
			d.Observer.Noted("No commit in the range touches the given paths, so the hint changes nothing.")
		}
	}
	x.configure()
	return x, nil
}

// configure makes the strategy that the session's settings ask for.
func (x *search) configure() {
	t, o := &x.s.Settings, &x.options
	o.FindFix, o.FirstParent, o.Confirm = t.FindFix, t.FirstParent, t.Confirm
	// By hand there is no second run, so every suspect is offered in the first.
	o.Trusted, o.Thorough, o.CanMove = !t.HasCheck(), x.s.Thorough || !t.HasCheck(), canMove(x.s)
	o.Flaky, o.Metric = t.Flaky && t.HasCheck(), t.Metric != "" && t.HasCheck()
	o.Confidence, o.MaxRuns = t.Confidence, t.MaxRuns
	x.strategy, x.saved = bisect.New(&x.graph, *o), false
}

func (x *search) observations() []bisect.Observation {
	var seen []bisect.Observation
	// A good or bad by hand is no observation but moves an end, and lifts a skip by hand.
	decided := map[string]bool{}
	for _, p := range x.s.Probes {
		if isManual(p) && p.Verdict != string(bisect.Skip) {
			decided[p.Commit] = true
		}
	}
	for i, p := range x.s.Probes {
		target := bisect.Target{Commit: x.commit(p.Commit), Onto: x.commit(p.Onto)}
		if p.Discarded || p.Purpose == string(bisect.Explain) || isManual(p) && decided[p.Commit] ||
			target.Commit == bisect.None || p.Onto != "" && target.Onto == bisect.None {
			continue
		}
		seen = append(seen, observation(x.s, i, target))
	}
	return seen
}

// observation is the session's ith probe as a strategy sees it.
func observation(s *state.Session, i int, target bisect.Target) bisect.Observation {
	p := s.Probes[i]
	o := bisect.Observation{
		Probe: bisect.Probe{
			Target: target, Purpose: bisect.Purpose(p.Purpose), Slot: p.Slot + 1,
			Clean: p.Clean, Alone: p.Alone, Elsewhere: p.Outside && !s.Outside,
		},
		Verdict: bisect.Verdict(p.Verdict), Unrunnable: p.Cause == state.Unrunnable, After: bisect.Verdict(p.After),
		Serial: i, SetupCost: p.SetupSeconds, CheckCost: p.Seconds,
	}
	if p.Value != nil {
		o.Value = *p.Value
	}
	return o
}

func (x *search) plan(ctx context.Context, slots []bisect.Slot) (bisect.Plan, error) {
	var plan bisect.Plan
	if !slices.Contains(x.bases, x.bounds.new) {
		seen := x.observations()
		plan = x.proveOnOneMachine(x.strategy.Plan(seen, slots), seen, slots)
	}
	if plan.Remedy == bisect.RunFlaky && x.s.Settings.NeverFlaky {
		plan.Remedy, plan.Conclusion = 0, &bisect.Conclusion{Ending: bisect.Unstable}
	}
	if x.saved && x.told == len(x.s.Probes) && (plan.Conclusion != nil) == (x.s.Standing.Status != state.Open) {
		return plan, nil
	}
	// A verdict is saved even if the search is being stopped.
	standing, err := x.standing(context.WithoutCancel(ctx), plan)
	if err != nil && x.s.Standing.Status == state.Open {
		return plan, errors.Join(err, x.store.Save(x.s))
	} else if err != nil {
		return plan, err
	}
	x.s.Standing = standing
	if err := x.store.Save(x.s); err != nil {
		return plan, err
	}
	for x.saved = true; x.told < len(x.s.Probes); x.told++ {
		x.Observer.Probed(x.probeOf(x.s, x.s.Probes[x.told]), standing.Remaining)
	}
	return plan, nil
}

func (x *search) code(t bisect.Target) (worktree.Probe, error) {
	return worktree.Probe{Commit: x.hash(t.Commit), Onto: x.hash(t.Onto)}, nil
}

func (x *search) record(_ bisect.Target, p state.Probe) error {
	if p.Cached && (x.options.Flaky || x.options.Metric || p.Purpose == string(bisect.Confirm)) {
		x.note("The output shows a cached test result, so repeated runs prove nothing. Turn the cache off, as with go test -count=1.")
	}
	x.s.Probes = append(x.s.Probes, p)
	return nil
}
