package lab

import (
	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/state"
)

const (
	// flakyTries is how often a trial of a flaky check is run to see it fail.
	flakyTries = 20
	// workTries is that for the uncommitted changes, if the user's checkout has failed with them.
	workTries = 100
)

// Try returns the run that tells how one trial does: its first failure, or else its last run.
func (l *Lab) Try(t state.Trial, q *state.Question, purpose bisect.Purpose) (ledger.Run, error) {
	runs := l.All(q).Counting().OfTrial(t)
	if failures := runs.With(bisect.Bad); len(failures) > 0 {
		return failures[0], nil
	}
	last, hasRun := runs.Last()
	if !hasRun || l.MayFailYet(runs) {
		return ledger.Run{}, l.Want(t, bisect.Probe{Purpose: purpose})
	}
	return last, nil
}

// MayFailYet reports that runs of a flaky check have passed, but too few to go by.
func (l *Lab) MayFailYet(runs ledger.Runs) bool {
	t := ledger.InForce(l.session)
	onlyPassed := len(runs.With(bisect.Good)) == len(runs)
	if !t.Flaky || !onlyPassed {
		return false
	}
	tries := flakyTries
	reference, _ := l.All(nil).Reference()
	if reference.Verdict == bisect.Bad && runs.Any(func(r ledger.Run) bool { return r.Facts.HasKind(state.WorkEdit) }) {
		tries = workTries
	}
	return len(runs) < min(tries, t.MaxRuns/2)
}

// Repeat returns the runs of a trial, once there are so many.
func (l *Lab) Repeat(t state.Trial, q *state.Question, times int) (ledger.Runs, error) {
	runs := l.All(q).Counting().OfTrial(t)
	if len(runs) < times {
		return nil, l.Want(t, bisect.Probe{Purpose: bisect.Endpoint})
	}
	return runs, nil
}

// Want asks for one more run of a trial, under the conditions of a probe. It returns [ErrPending].
func (l *Lab) Want(t state.Trial, conditions bisect.Probe) error {
	if s := l.round.expected.space; s != nil {
		conditions.Target, _ = s.Target(t) // That picks the slot whose build is nearest.
	}
	l.want(t, conditions)
	return ErrPending
}
