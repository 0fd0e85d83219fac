package tactic

import (
	"context"
	"math"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/failure"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

const (
	// shortOutput is the most distinct lines that an output has which a person reads as a whole.
	shortOutput = 50
	// maxOutputChanges is how many changes of one output are found.
	maxOutputChanges = 3
	// quickSeconds is the longest run of which a few more are not worth saving.
	quickSeconds = 5
)

// changedOutput is for a bad end that passes, as a script does that only prints the wrong
// thing. If its output is short and steady and names no test, the search finds where that
// output began. Of any other it follows the lines that announce a failure, as not every
// runner has an exit code for that. No commit is blamed for it, as only the user knows whether it is the bug.
func changedOutput(ctx context.Context, l *lab.Lab, c Case, next Solver) (Finding, error) {
	passing, err := next(ctx, c)
	if err != nil || !passing.Is(bisect.BadIsGood) || passing.Uncommitted != nil || !c.mayCompareOutput() {
		return passing, err
	}
	runs := RunsOfEnd(l, c)
	if c.Seen != nil {
		runs = append(runs, *c.Seen)
	}
	if len(runs) == 1 && (mayBeSteady(runs) || announcesFailure(runs)) {
		return Finding{}, l.Want(runs[0].Facts.Trial, bisect.Probe{Purpose: bisect.Endpoint})
	}
	lastLines, isSteady := steadyPart(runs)
	if !isSteady && !announcesFailure(runs) {
		return passing, nil
	}
	l.Note("The check passes, so the search looks for where its output changed; --no-output-changes turns that off.")
	c.Shown = &runs[0]
	c.Tests = nil
	c.Question = &state.Question{Failures: []string{runs[0].Facts.Output}, ByOutput: true, LastLines: lastLines}
	if !isSteady {
		c.Question.Alarms = true
		c.Question.LastLines = 0
	}
	found, err := compareEnds(ctx, l, c.asking(othersPass), chain(l, []Tactic{prove}))
	if err != nil {
		found.IsLikely = false
		return found, err
	}
	for found.Is(bisect.Found) {
		passing.OutputChanges = append(passing.OutputChanges, found)
		if len(passing.OutputChanges) == maxOutputChanges || !isSteady {
			break
		}
		if found, err = changeBefore(l, found); err != nil {
			return found, err
		}
	}
	return passing, nil
}

// mayCompareOutput reports that the user has not said in any other way what a bad run is.
func (c Case) mayCompareOutput() bool {
	t := c.settings()
	return !t.NeverOutputChanges && !t.FindFix && t.Test == "" && t.BadIf == "" && t.Expect == "" && !c.isFlaky()
}

// changeBefore finds where the output from before a change began, as that may have been wrong already. It only
// looks if some older run, of a release perhaps, has passed with yet another, and few could not be tested.
func changeBefore(l *lab.Lab, later Finding) (Finding, error) {
	_, parent := later.Sides()
	passes := func(r ledger.Run) bool { return ledger.Plain.Answer(r.Facts).Verdict == bisect.Good }
	before, hasPassed := later.Case.runsAt(l, parent).Where(passes).Last()
	if !hasPassed || parent.Onto != bisect.None || !isShort(before.Facts.Evidence) {
		return Finding{}, nil
	}
	c := later.Case.in(later.Case.Commits.Below(before.Commit)).aboutRun(before).asking(func(q *state.Question) { q.Passing = "" })
	older := c.runs(l).Where(func(r ledger.Run) bool { return c.number(r.Commit) < parent.Commit })
	if len(older.With(bisect.Skip)) >= hopelessSkips {
		return Finding{}, nil
	}
	if !older.With(bisect.Good).Any(passes) {
		return Finding{}, askReleases(l, c)
	}
	l.Note("The output changed at " + text.Short(later.culprit()) + ". Older commits print yet another, so the search goes on below.")
	found, err := locate(l, c)
	if err == nil && found.Is(bisect.Found) {
		// A first run may say more than any other.
		_, err = l.Repeat(c.Commits.Trial(found.Plan.Conclusion.Parent), c.Question, 2)
	}
	return found, err
}

// askReleases runs the check on some that are older than a case's new end, until one is slow.
func askReleases(l *lab.Lab, c Case) error {
	if c.Commits.PassingEnd() != "" {
		return nil
	}
	for _, release := range releasesToTry(c) {
		if run, err := c.try(l, release, bisect.Search); err != nil || run.Facts.Seconds+run.Facts.SetupSeconds > quickSeconds {
			return err
		}
	}
	return nil
}

// announcesFailure reports that some runs all pass, although each has the first one's lines that say
// otherwise. If a runner lists the tests and none that fails, those lines are only a log.
func announcesFailure(runs ledger.Runs) bool {
	return len(runs) > 0 && failure.Announces(runs[0].Facts.Evidence) && !runs.Any(func(r ledger.Run) bool {
		e := r.Facts.Evidence
		return r.Verdict != bisect.Good || e == nil || len(e.Runs) > 0 && len(e.Failed) == 0 || failure.AlarmsLacked(runs[0].Facts.Evidence, e) > 0
	})
}

// mayBeSteady reports that some runs all pass and name no test, and that one is short.
func mayBeSteady(runs ledger.Runs) bool {
	isUnfit := func(r ledger.Run) bool {
		return r.Verdict != bisect.Good || r.Facts.Evidence == nil || len(r.Facts.Evidence.Runs) > 0
	}
	return !runs.Any(isUnfit) && runs.Any(func(r ledger.Run) bool { return isShort(r.Facts.Evidence) })
}

// steadyPart finds what all of some runs print. That is the whole output, and lastLines is 0, or else its
// end: a check that builds first says so only when there is something to build.
func steadyPart(runs ledger.Runs) (lastLines int, isSteady bool) {
	if !mayBeSteady(runs) {
		return 0, false
	}
	first := runs[0].Facts.Evidence
	if !runs.Any(func(r ledger.Run) bool { return r.Facts.Evidence.Sketch.Digest != first.Sketch.Digest }) {
		return 0, true
	}
	lastLines = math.MaxInt
	for _, r := range runs {
		lastLines = min(lastLines, failure.SharedEnd(first, r.Facts.Evidence))
	}
	// What comes before that end must not be noise of the check's own, which is new in every run.
	isSteadyToo := func(r ledger.Run) bool {
		alike := runs.Where(func(other ledger.Run) bool {
			return failure.OutputDistance(r.Facts.Evidence, other.Facts.Evidence) == 0
		})
		return len(alike) > 1 || 2*lastLines >= failure.OwnLines(r.Facts.Evidence)
	}
	return lastLines, lastLines > 0 && runs.Any(isSteadyToo)
}

// isShort reports that an output is worth comparing as a whole, unasked.
func isShort(e *state.Evidence) bool {
	lines := failure.SampledLines(e)
	return 0 < lines && lines <= shortOutput
}
