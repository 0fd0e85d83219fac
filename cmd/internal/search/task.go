package search

import (
	"context"
	"errors"
	"strings"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/failure"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/probe"
	"github.com/git-culprit/git-culprit/cmd/internal/tactic"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
)

// untrimmedRuns is how many runs may keep their lists of passing tests while it is not
// known which tests matter.
const untrimmedRuns = 64

// Plan implements [probe.Task].
func (x *Search) Plan(ctx context.Context, slots []bisect.Slot) (bisect.Plan, error) {
	if x.baseIsNew() {
		return bisect.Plan{}, nil
	}
	plan, err := x.lab.Plan(slots, func() (err error) {
		x.found, err = tactic.Solve(ctx, x.lab, x.start)
		x.isOpen = errors.Is(err, lab.ErrPending)
		x.explained = nil
		if err != nil {
			return err
		}
		return x.explain(ctx)
	})
	x.plan = plan
	x.isExplaining = !x.isOpen && plan.Conclusion == nil
	if !x.isOpen {
		x.plan = x.found.Plan
	}
	return plan, err
}

// Order implements [probe.Task].
func (x *Search) Order(ctx context.Context, p bisect.Probe, slot int) (probe.Order, error) {
	trial, explains := x.lab.Begin(p, slot), x.lab.Explains()
	code, err := x.edits.Probe(ctx, trial)
	code.NoteReads = explains == "" && x.notesReads(trial.Commit)
	isRepeat := x.options.Flaky || x.options.Metric || p.Purpose == bisect.Confirm
	isUncached := x.mayBeCached(trial) && x.keepFromCaches(&code)
	complete := func(facts *state.Probe) {
		facts.Trial = trial
		facts.Explains = explains
		facts.Subject = subjectOf(trial, facts.Subject)
		if ledger.Plain.Answer(facts).Verdict != bisect.Good {
			facts.Named = string(x.edits.Named(trial, facts.Output))
		}
		advice, shown := failure.CacheAdvice(facts.Evidence), facts.Evidence
		x.slim(facts)
		// Once a cached result has been seen, later repeats are kept from the cache, if they can be.
		if defeats, _ := x.uncached([]*state.Evidence{shown}, nil); advice != "" && isRepeat && (isUncached || len(defeats) == 0) {
			x.lab.Note(advice)
		}
	}
	return probe.Order{Code: code, Complete: complete}, err
}

// keepFromCaches has a probe's tests run again, and reports whether that took anything.
func (x *Search) keepFromCaches(code *worktree.Probe) bool {
	defeats, note := x.uncached(x.lab.All(nil).Evidence(), code.Env)
	if len(defeats) > 0 {
		x.lab.Note(note)
		code.Env = append(code.Env, defeats...)
	}
	return len(defeats) > 0
}

func (x *Search) uncached(seen []*state.Evidence, env []string) (defeats []string, note string) {
	t := &x.session.Settings
	if t.NoSetup {
		return nil, ""
	}
	return failure.Uncached(seen, strings.Join(t.Command, " ")+t.Exec, env)
}

// mayBeCached reports that a runner could answer a trial with an earlier pass, where a new
// run is what counts. Elsewhere the cache is welcome, as it saves time.
func (x *Search) mayBeCached(trial state.Trial) bool {
	// No cache keeps a failure, so only a trial that has passed needs this.
	hasPassed := len(x.lab.All(x.found.Case.Question).OfTrial(trial).With(bisect.Good)) > 0
	return hasPassed || x.options.Flaky || x.options.Metric
}

// subjectOf says what a trial tests, given the subject of its commit.
func subjectOf(trial state.Trial, subject string) string {
	switch {
	case trial.HasKind(state.SpoilEdit):
		return "(sources spoiled) " + subject
	case trial.Label() != "":
		return trial.Label()
	case trial.HasKind(state.WorkEdit):
		return "your uncommitted changes"
	case trial.HasKind(state.CheckoutEdit) && trial.HasWork():
		return "your checkout as it stands"
	}
	return subject
}

// slim drops what no question will ask of a run, as every save writes all runs.
func (x *Search) slim(facts *state.Probe) {
	e := facts.Evidence
	if e == nil || !tactic.FollowsFailure(x.session) {
		facts.Evidence = nil
		if e != nil && len(e.Caches) > 0 {
			facts.Evidence = &state.Evidence{Caches: e.Caches}
		}
		return
	}
	x.edits.NotePlaces(facts)
	runs := x.lab.All(nil)
	isEnd := facts.Commit == x.start.Commits.FailingEnd()
	isCompared := x.found.Case.Question != nil && x.found.Case.Question.ByOutput
	if !x.session.Settings.OutputChanges {
		// Until a failure is known, it may come to a search for changed output. And one on the end may prove stray.
		if !isCompared && (x.found.Failure != nil && !isEnd || len(runs) > untrimmedRuns) {
			e.Sketch = state.Sketch{}
		}
		if ledger.Plain.Answer(facts).Verdict == bisect.Good {
			e.Lines = failure.Crashes(e.Lines)
			if len(runs) > untrimmedRuns {
				e.Signature = state.Signature{}
			}
		}
	}
	if x.found.Failure == nil && len(runs) < untrimmedRuns && !isEnd {
		return
	}
	var failing []state.Test
	seen := map[string]bool{}
	for _, r := range runs.Where(func(r ledger.Run) bool { return r.Facts.Evidence != nil }) {
		for _, test := range r.Facts.Evidence.Failed {
			if !seen[test.ID()] {
				seen[test.ID()] = true
				failing = append(failing, test)
			}
		}
	}
	// Other runs may come to be compared with how these fail.
	failure.Trim(e, append(failing, e.Failed...))
}
