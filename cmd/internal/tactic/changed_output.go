package tactic

import (
	"context"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/failure"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/state"
)

// shortOutput is the most distinct lines that an output has which a person reads as a whole.
const shortOutput = 50

// changedOutput is for a bad end that passes, as a script does that only prints the wrong
// thing. If its output is short and steady and names no test, the search finds where that
// output began. No commit is blamed for it, as only the user knows whether it is the bug.
func changedOutput(ctx context.Context, l *lab.Lab, c Case, next Solver) (Finding, error) {
	passing, err := next(ctx, c)
	t := c.settings()
	isAskedOtherwise := t.NeverOutputChanges || t.FindFix || t.Test != "" || t.BadIf != "" || t.Expect != "" || c.isFlaky()
	if err != nil || !passing.Is(bisect.BadIsGood) || passing.Uncommitted != nil || isAskedOtherwise {
		return passing, err
	}
	runs := RunsOfEnd(l, c)
	if len(runs) < 2 || runs.Any(func(r ledger.Run) bool { return !printsLike(r, runs[0]) }) {
		return passing, nil
	}
	l.Note("The check passes, so the search looks for where its output changed; --no-output-changes turns that off.")
	c.Shown = &runs[0]
	c.Tests = nil
	c.Question = &state.Question{Failures: []string{runs[0].Facts.Output}, ByOutput: true}
	found, err := compareEnds(ctx, l, c, chain(l, []Tactic{prove, ladder}))
	if err != nil {
		found.IsLikely = false
		return found, err
	}
	if found.IsProven {
		passing.ChangedOutput = &found
	}
	return passing, nil
}

// printsLike reports that a run passed with a short output of its own, the same as another's.
func printsLike(r, other ledger.Run) bool {
	e := r.Facts.Evidence
	if r.Verdict != bisect.Good || e == nil || other.Facts.Evidence == nil || len(e.Runs) > 0 {
		return false
	}
	return isShort(e) && e.Sketch.Digest == other.Facts.Evidence.Sketch.Digest
}

// isShort reports that an output is worth comparing as a whole, unasked.
func isShort(e *state.Evidence) bool {
	lines := failure.SampledLines(e)
	return 0 < lines && lines <= shortOutput
}
