// Package sim measures searches against made-up checks, on a virtual clock. The scheduler,
// the ledger and the adjustments are those of a real search, and only the probes are not.
// All of it is seeded, so its figures can be reproduced.
package sim

import (
	"context"
	"fmt"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/schedule"
	"github.com/git-culprit/git-culprit/state"
)

// maxRuns ends a search that would never end.
const maxRuns = 20_000

// A Check makes up a run: its Verdict and, if it likes, its Value and CheckCost.
// serial counts the runs that were started before it.
type Check func(t bisect.Target, serial int) bisect.Observation

// A Machine is where a simulated search runs.
type Machine struct {
	Check Check
	// Slots is how many probes run at once; at least one does.
	Slots int
	// Setup is the time that a slot takes to move to another target.
	Setup float64
	// Leftovers says that a run leaves files for the next one in its slot.
	Leftovers bool
	// Spoils, if set, says whether a run fails because of how it ran.
	Spoils func(bisect.Probe) bool
	// Paused, if set, is told when the search pauses, and says whether it is to go on.
	Paused func(runs int) bool
	// BadEndFirst starts the search with a clean run of the new end, as the engine does.
	BadEndFirst bool
}

// An Outcome is how a simulated search went.
type Outcome struct {
	// Plan is the last one. It has a Conclusion or a Remedy.
	Plan bisect.Plan
	// Runs counts those that were set aside too.
	Runs int
	// Pauses counts how often it asked for that remedy.
	Pauses int
	// Time is when the search ended. A check without a CheckCost takes 1.
	Time float64
}

// Run drives a strategy until it has a conclusion or a remedy.
func (m Machine) Run(s bisect.Strategy) (Outcome, error) {
	x := newSearch(m, state.Settings{})
	x.strategy = s
	err := x.drive()
	return x.outcome, err
}

// Search goes from old to tip under the settings, and goes on after each remedy.
func (m Machine) Search(g *bisect.Graph, old, tip bisect.Commit, settings state.Settings) (Outcome, error) {
	x := newSearch(m, settings)
	if m.BadEndFirst {
		x.first = tip
	}
	for {
		opt := bisect.Options{Old: []bisect.Commit{old}, New: tip}
		ledger.Configure(x.session, &opt)
		x.strategy = bisect.New(g, opt)
		if err := x.drive(); err != nil {
			return x.outcome, err
		}
		plan := x.outcome.Plan
		if plan.Remedy == 0 {
			return x.outcome, nil
		}
		ledger.Adjust(x.session, plan)
		if plan.Remedy == bisect.Pause {
			x.outcome.Pauses++
			if m.Paused == nil || !m.Paused(x.outcome.Runs) {
				return x.outcome, nil
			}
		}
	}
}

// A search is the scheduler's task.
type search struct {
	machine  Machine
	session  *state.Session
	strategy bisect.Strategy
	// first is the commit to run before all others, if any.
	first bisect.Commit
	// targets holds that of each probe of the session.
	targets []bisect.Target
	started int
	clock   Clock
	outcome Outcome
}

func newSearch(m Machine, settings state.Settings) *search {
	settings.Exec = "check"
	settings.Jobs = max(1, m.Slots)
	return &search{machine: m, session: &state.Session{Settings: settings}}
}

func (x *search) drive() error {
	jobs := ledger.InForce(x.session).Jobs
	pool, err := schedule.Open(context.Background(), schedule.Options[*worktree]{
		Size:   schedule.Size{Width: jobs, Need: jobs},
		Opener: func(int) (schedule.Opener[*worktree], error) { return openWorktree, nil },
		Clock:  &x.clock,
	})
	if err != nil {
		return err
	}
	defer pool.Close()
	return pool.Run(context.Background(), x, 0)
}

func (x *search) Plan(_ context.Context, slots []bisect.Slot) (bisect.Plan, error) {
	if x.first != bisect.None && len(x.targets) == 0 {
		end := bisect.Probe{Target: bisect.Target{Commit: x.first}, Purpose: bisect.Endpoint, Clean: true, Alone: true}
		return bisect.Plan{Start: []bisect.Probe{end}}, nil
	}
	runs := ledger.Read(x.session)
	seen := make([]bisect.Observation, 0, len(runs))
	for _, r := range runs.ForSearch() {
		seen = append(seen, r.Observation(x.targets[r.Index]))
	}
	x.outcome.Plan = x.strategy.Plan(seen, runs.Slots(slots))
	x.outcome.Runs = len(runs)
	x.outcome.Time = x.clock.now
	return x.outcome.Plan, nil
}

func (*search) Patience() int { return maxRuns }

func (x *search) Begin(_ context.Context, probe bisect.Probe, _ int) (schedule.Job[*worktree], error) {
	return &job{search: x, probe: probe}, nil
}

// A worktree is a slot's runner.
type worktree struct{ built bisect.Target }

func openWorktree(context.Context, int) (*worktree, error) { return &worktree{}, nil }

func (*worktree) Close() error { return nil }

// A job is a made-up probe.
type job struct {
	search *search
	probe  bisect.Probe
	result bisect.Observation
}

func (*job) Commit() string { return "" }

func (j *job) Trial() string { return fmt.Sprint(j.probe.Target) }

func (*job) Drop() {}

func (j *job) Run(_ context.Context, w *worktree) error {
	x := j.search
	j.result = x.machine.Check(j.probe.Target, x.started)
	x.started++
	if j.result.CheckCost == 0 {
		j.result.CheckCost = 1
	}
	isNew := w.built == bisect.Target{}
	isWiped := j.probe.Clean || ledger.InForce(x.session).Fresh
	j.probe.Clean = isNew || isWiped || !x.machine.Leftovers
	if w.built != j.probe.Target || isWiped && x.machine.Leftovers {
		j.result.SetupCost = x.machine.Setup
	}
	w.built = j.probe.Target
	x.clock.Spend(j.result.SetupCost + j.result.CheckCost)
	return nil
}

var exitCodes = map[bisect.Verdict]int{bisect.Good: 0, bisect.Bad: 1, bisect.Skip: 125}

func (j *job) Record(c schedule.Conditions) error {
	x := j.search
	j.probe.Slot = c.Slot + 1
	j.probe.Alone = c.Alone
	if x.machine.Spoils != nil && x.machine.Spoils(j.probe) {
		j.result.Verdict = bisect.Bad
	}
	facts := state.Probe{
		Purpose:      string(j.probe.Purpose),
		Slot:         c.Slot,
		Alone:        c.Alone,
		Clean:        j.probe.Clean,
		Verdict:      string(j.result.Verdict),
		ExitCode:     new(exitCodes[j.result.Verdict]),
		Value:        &j.result.Value,
		Seconds:      j.result.CheckCost,
		SetupSeconds: j.result.SetupCost,
	}
	if j.result.Verdict == bisect.Skip {
		facts.Cause = state.Asked
	}
	ledger.Add(x.session, facts)
	x.targets = append(x.targets, j.probe.Target)
	return nil
}
