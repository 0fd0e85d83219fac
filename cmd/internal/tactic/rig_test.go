package tactic_test

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/failure"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/revgraph"
	"github.com/git-culprit/git-culprit/cmd/internal/schedule"
	"github.com/git-culprit/git-culprit/cmd/internal/sim"
	"github.com/git-culprit/git-culprit/cmd/internal/space"
	"github.com/git-culprit/git-culprit/cmd/internal/tactic"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
)

// maxRuns is more than any search of a world should take.
const maxRuns = 400

// A rig plays the engine for a world: it has the real scheduler run the lab's plans, on a
// clock on which no time passes.
type rig struct {
	world   *world
	session *state.Session
	lab     *lab.Lab
	clock   sim.Clock
	start   tactic.Case

	found tactic.Finding
	plan  bisect.Plan
}

// solve searches a world with the default settings, to the end.
func solve(ctx context.Context, w *world) (*rig, error) {
	r := &rig{world: w, session: state.NewSession()}
	r.session.New = state.End{Commit: hashOf(w.head)}
	if w.good >= 0 {
		r.session.Old = []state.End{{Commit: hashOf(w.good)}}
	}
	r.session.Settings = state.Settings{Exec: "check", Jobs: w.slots, Confirm: 1, MaxRuns: maxRuns, Confidence: 0.95}
	r.lab = lab.New(r.session, func(string) {})
	for {
		r.configure()
		if err := r.drive(ctx); err != nil || r.plan.Remedy == 0 {
			return r, err
		}
		ledger.Adjust(r.session, r.plan)
	}
}

func (r *rig) configure() {
	w := r.world
	history := revgraph.NewHistory(len(hashOf(0)))
	for i, c := range w.commits {
		var parents []string
		for _, parent := range c.parents {
			parents = append(parents, hashOf(parent))
		}
		history.Add(hashOf(i), parents...)
	}
	options := bisect.Options{New: history.Commit(hashOf(w.head))}
	old := ""
	if w.good >= 0 {
		old = hashOf(0)
		options.Old = history.Commits([]string{old, hashOf(w.good)})
	}
	ledger.Configure(r.session, &options)
	r.start = tactic.Case{Session: r.session, Source: w, Commits: space.NewCommits(history, options, old)}
}

// A slot has no state, as a world leaves nothing behind.
type slot struct{}

func (slot) Close() error { return nil }

func (r *rig) drive(ctx context.Context) error {
	jobs := ledger.InForce(r.session).Jobs
	open := func(context.Context, int) (slot, error) { return slot{}, nil }
	pool, err := schedule.Open(ctx, schedule.Options[slot]{
		Size:   schedule.Size{Width: jobs, Need: jobs},
		Opener: func(int) (schedule.Opener[slot], error) { return open, nil },
		Clock:  &r.clock,
	})
	if err != nil {
		return err
	}
	defer pool.Close()
	return pool.Run(ctx, r, 0)
}

func (r *rig) Patience() int { return ledger.Patience(r.session) }

func (r *rig) Plan(ctx context.Context, slots []bisect.Slot) (plan bisect.Plan, err error) {
	if len(r.session.Probes) > maxRuns {
		return plan, fmt.Errorf("it has not ended after %d runs", maxRuns)
	}
	r.plan, err = r.lab.Plan(slots, func() (err error) {
		r.found, err = tactic.Solve(ctx, r.lab, r.start)
		return err
	})
	return r.plan, err
}

func (r *rig) Begin(_ context.Context, p bisect.Probe, index int) (schedule.Job[slot], error) {
	return &job{rig: r, trial: r.lab.Begin(p, index), purpose: p.Purpose}, nil
}

type job struct {
	rig     *rig
	trial   state.Trial
	purpose bisect.Purpose
	facts   state.Probe
}

func (j *job) Commit() string { return j.trial.Commit }
func (j *job) Trial() string  { return j.trial.Key() }
func (*job) Drop()            {}

func (j *job) Run(context.Context, slot) error {
	w := j.rig.world
	// Runs differ a little in length, so that those in several slots end in any order.
	result := worktree.Result{Outcome: worktree.Unfit, Clean: true, Elapsed: time.Duration(10+numberOf(j.trial.Commit)%7) * time.Millisecond}
	if w.isSlow && j.trial.Only == nil {
		result.Elapsed *= 1000
	}
	var evidence *state.Evidence
	if f, fits := w.assemble(j.trial); fits {
		output, code := w.check(f, j.trial.Only)
		result.Outcome = worktree.Exited
		result.ExitCode = code
		reader := failure.NewReader()
		_, _ = reader.Write([]byte(output))
		evidence = reader.Evidence()
		evidence.Stopped = code != 0
	}
	j.facts = ledger.Facts(&j.rig.session.Settings, result)
	j.facts.Evidence = evidence
	j.rig.clock.Spend(result.Elapsed.Seconds())
	return nil
}

func (j *job) Record(ran schedule.Conditions) error {
	s := j.rig.session
	j.facts.Trial = j.trial
	j.facts.Purpose = string(j.purpose)
	j.facts.Output = strconv.Itoa(len(s.Probes))
	j.facts.Slot = ran.Slot
	j.facts.Alone = ran.Alone
	ledger.Add(s, j.facts)
	return nil
}

// story lists the runs, to show with a failure.
func (r *rig) story() string {
	var runs []string
	for _, run := range r.lab.All(r.found.Case.Question) {
		what := strconv.Itoa(numberOf(run.Commit))
		if run.Facts.Onto != "" {
			what += "@" + strconv.Itoa(numberOf(run.Facts.Onto))
		}
		for _, e := range run.Facts.Edits {
			what += "+" + string(e.Kind)
		}
		if run.Facts.Only != nil {
			what += "/" + titles(run.Facts.Only.Tests)
		}
		if e := run.Facts.Evidence; e != nil && len(e.Failed) > 0 {
			what += " (" + titles(e.Failed) + ")"
		}
		runs = append(runs, fmt.Sprintf("%s %s%s", what, run.Verdict, run.Cause))
	}
	return strings.Join(runs, ", ")
}

func titles(tests []state.Test) string {
	var names []string
	for _, test := range tests {
		names = append(names, strings.TrimPrefix(test.Name, "Test")+strings.TrimPrefix(test.Suite, "shop/suite"))
	}
	return strings.Join(names, " ")
}
