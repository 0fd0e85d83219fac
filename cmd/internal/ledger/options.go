package ledger

import (
	"slices"
	"time"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/state"
)

// Configure sets the options of a strategy that follow from the settings in force.
func Configure(s *state.Session, o *bisect.Options) {
	t := InForce(s)
	o.FindFix = t.FindFix
	o.FirstParent = t.FirstParent
	o.Trusted = !t.HasCheck()
	// By hand there is no second run, so every suspect is offered in the first.
	o.Thorough = s.Thorough || !t.HasCheck()
	o.Flaky = t.Flaky && t.HasCheck()
	o.Metric = t.Metric != "" && t.HasCheck()
	o.Confidence = t.Confidence
	o.MaxRuns = t.MaxRuns

	o.Confirm = t.Confirm
	o.GrowProof = !t.ConfirmGiven
	o.CanPause = t.Confirm > 0
	o.ManyMachines = len(t.Launchers) > 0 && t.Jobs > 1
	o.InForce = nil
	for remedy, kind := range kinds {
		isApplied := slices.ContainsFunc(s.Adjustments, func(a state.Adjustment) bool { return a.Kind == kind })
		if isApplied || remedy == bisect.RunFlaky && t.NeverFlaky {
			o.InForce = append(o.InForce, remedy)
		}
	}
}

// auditRepeats is more than all the repeats that the audit and the proofs of several
// culprits can ask for in a row, apart from those that the user wants.
const auditRepeats = 100

// Patience is how many runs in a row a sound search may spend on what it has run before.
func Patience(s *state.Session) int {
	const sidesOfAllProofs = 10
	patience := auditRepeats + sidesOfAllProofs*s.Settings.Confirm
	if IsStatistical(s) {
		patience += s.Settings.MaxRuns
	}
	return patience
}

// HidingSkips returns the skips of the check that left a session ambiguous.
func HidingSkips(s *state.Session) Runs {
	runs := Read(s).Counting()
	if s.Standing.Status != state.Ambiguous || IsStatistical(s) && len(runs) >= s.Settings.MaxRuns {
		return nil
	}
	if runs.OnlySkips() {
		return runs
	}
	return runs.Where(func(r Run) bool {
		isSuspect := r.Commit == s.Standing.Base || slices.Contains(s.Standing.Suspects, r.Commit)
		return isSuspect && runs.OfTrial(r.Facts.Trial).OnlySkips()
	})
}

// slowFactor is how many times as long as the bad end a run may take, if nobody set a limit.
const slowFactor = 3

// Limit returns the time limit for a run of a commit, or 0 for none. mayOutlast says that the
// run is to go on past it for as long as it prints: nobody set the limit, and it is yet to be
// seen how long the check takes.
func Limit(s *state.Session, commit string) (limit time.Duration, mayOutlast bool) {
	limit = s.Settings.Timeout
	if s.Settings.TimeoutGiven || limit == 0 {
		return limit, false
	}
	mayOutlast = commit == s.New.Commit
	for _, r := range Ask(s, Plain).As(Searching, Comparing).On(s.New.Commit) {
		if r.Cause == state.Timeout {
			mayOutlast = false
		} else {
			limit = max(limit, time.Duration(slowFactor*r.Facts.Seconds*float64(time.Second)))
		}
	}
	return limit, mayOutlast
}

// idleShare is the part of the time limit for which a run may always be idle.
const idleShare = 15

// MaxIdle returns how long a run may neither print nor compute before it is taken to hang, or 0 if
// only the time limit tells. That is a guess, so it is only for a run that picks the next commit, and
// whose timeout is a skip. The audit repeats one that hides the answer.
func MaxIdle(s *state.Session, purpose bisect.Purpose) time.Duration {
	t := &s.Settings
	// Outside the view, the check may wait for a daemon that does its work.
	if purpose != bisect.Search || t.TimeoutGiven || t.Timeout == 0 || t.OnTimeout != "" || t.Metric != "" || s.Place != state.InView {
		return 0
	}
	idle := max(time.Second, t.Timeout/idleShare)
	for _, r := range Ask(s, Plain).As(Searching, Comparing) {
		if r.Cause != state.Timeout || r.Commit == s.New.Commit {
			idle = max(idle, time.Duration(slowFactor*r.Facts.Seconds*float64(time.Second)))
		}
	}
	return idle
}
