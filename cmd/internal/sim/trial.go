package sim

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/schedule"
	"github.com/git-culprit/git-culprit/state"
)

// A trial is one search of an experiment, and the scheduler's task.
type trial struct {
	Experiment
	rng          *rand.Rand
	graph        bisect.Graph
	tip, culprit bisect.Commit
	session      state.Session
	clock        Clock

	// spoil returns the verdict that a run gives in place of its own, and resume whether the
	// search goes on after a pause. leftovers says that a run leaves files for the next one in its
	// slot. A trouble sets these.
	spoil     func(p bisect.Probe, own bisect.Verdict) bisect.Verdict
	resume    func() bool
	leftovers bool

	strategy bisect.Strategy
	plan     bisect.Plan
	// targets holds that of each probe of the session.
	targets                     []bisect.Target
	started, pauses, pauseDelay int
}

func (e Experiment) newTrial(seed int) *trial {
	t := &trial{Experiment: e, rng: rand.New(rand.NewPCG(uint64(seed), 1)), session: state.Session{Settings: e.Settings}}
	t.tip = t.graph.Add()
	for range cmp.Or(e.Commits, 256) {
		t.tip = t.graph.Add(t.tip)
	}
	t.culprit = t.drawUpTo(t.tip)
	t.session.Settings.Exec = "check"
	t.session.Settings.Jobs = max(1, e.Settings.Jobs)
	t.session.Settings.ConfirmGiven = e.Settings.Confirm == 0
	if e.Trouble != nil {
		e.Trouble.begin(t)
	}
	return t
}

// drawUpTo returns any commit after the good end, up to and with last.
func (t *trial) drawUpTo(last bisect.Commit) bisect.Commit {
	return 2 + bisect.Commit(t.rng.IntN(int(last)-1))
}

// search goes on after each remedy.
func (t *trial) search(ctx context.Context) error {
	for {
		opt := bisect.Options{Old: []bisect.Commit{1}, New: t.tip}
		ledger.Configure(&t.session, &opt)
		if err := t.drive(ctx, bisect.New(&t.graph, opt)); err != nil || t.plan.Remedy == 0 {
			return err
		}
		ledger.Adjust(&t.session, t.plan)
		if t.plan.Remedy == bisect.Pause {
			t.pauses++
			if t.resume == nil || !t.resume() {
				return nil
			}
		}
	}
}

// drive follows a strategy until it has a conclusion or a remedy.
func (t *trial) drive(ctx context.Context, strategy bisect.Strategy) error {
	t.strategy = strategy
	jobs := ledger.InForce(&t.session).Jobs
	pool, err := schedule.Open(ctx, schedule.Options[*worktree]{
		Size:   schedule.Size{Width: jobs, Need: jobs},
		Opener: func(int) (schedule.Opener[*worktree], error) { return openWorktree, nil },
		Clock:  &t.clock,
	})
	if err != nil {
		return err
	}
	defer pool.Close()
	return pool.Run(ctx, t, 0)
}

func (t *trial) Plan(_ context.Context, slots []bisect.Slot) (bisect.Plan, error) {
	if t.Trouble != nil && len(t.targets) == 0 {
		end := bisect.Probe{Target: bisect.Target{Commit: t.tip}, Purpose: bisect.Endpoint, Clean: true, Alone: true}
		return bisect.Plan{Start: []bisect.Probe{end}}, nil
	}
	runs := ledger.Read(&t.session)
	seen := make([]bisect.Observation, 0, len(runs))
	for _, r := range runs.ForSearch() {
		seen = append(seen, r.Observation(t.targets[r.Index]))
	}
	t.plan = t.strategy.Plan(seen, runs.Slots(slots))
	return t.plan, nil
}

// Patience ends a search that would never end.
func (*trial) Patience() int { return 20_000 }

func (t *trial) Begin(_ context.Context, probe bisect.Probe, _ int) (schedule.Job[*worktree], error) {
	return &job{trial: t, probe: probe}, nil
}

// A worktree is a slot's runner.
type worktree struct{ built bisect.Target }

func openWorktree(context.Context, int) (*worktree, error) { return &worktree{}, nil }

func (*worktree) Close() error { return nil }

// A job is a made-up probe.
type job struct {
	trial  *trial
	probe  bisect.Probe
	result bisect.Observation
}

func (*job) Commit() string { return "" }

func (j *job) Trial() string { return fmt.Sprint(j.probe.Target) }

func (*job) Drop() {}

func (j *job) Run(_ context.Context, w *worktree) error {
	t := j.trial
	j.result = t.Check.run(t.rng, j.probe.Commit >= t.culprit, t.started)
	j.result.CheckCost = cmp.Or(j.result.CheckCost, t.Seconds, 1)
	t.started++
	isNew := w.built == bisect.Target{}
	j.probe.Clean = j.probe.Clean || isNew || !t.leftovers || ledger.InForce(&t.session).Fresh
	if w.built != j.probe.Target {
		j.result.SetupCost = t.Build
	}
	w.built = j.probe.Target
	t.clock.Spend(j.result.SetupCost + j.result.CheckCost)
	return nil
}

var exitCodes = map[bisect.Verdict]int{bisect.Good: 0, bisect.Bad: 1, bisect.Skip: 125}

func (j *job) Record(c schedule.Conditions) error {
	t, verdict := j.trial, j.result.Verdict
	j.probe.Slot = c.Slot + 1
	j.probe.Alone = c.Alone
	if t.spoil != nil {
		verdict = t.spoil(j.probe, verdict)
	}
	facts := state.Probe{
		Purpose:      string(j.probe.Purpose),
		Slot:         c.Slot,
		Alone:        c.Alone,
		Clean:        j.probe.Clean,
		ExitCode:     new(exitCodes[verdict]),
		Value:        &j.result.Value,
		Seconds:      j.result.CheckCost,
		SetupSeconds: j.result.SetupCost,
	}
	if verdict == bisect.Skip {
		facts.Cause = state.Asked
	}
	ledger.Add(&t.session, facts)
	t.targets = append(t.targets, j.probe.Target)
	return nil
}
