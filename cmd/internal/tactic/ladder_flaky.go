package tactic

import (
	"context"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
)

// rewordedFactor is how many times more common other failures must be before a commit than
// after it, to be taken for the same failure in other words.
const rewordedFactor = 3

// amongOtherFailures is the [ladder] of a flaky search that has met other failures. It has to
// skip those: taken for good, an outage would look like a row of passes.
func amongOtherFailures(ctx context.Context, l *lab.Lab, c Case, next Solver) (Finding, error) {
	first, err := next(ctx, c)
	if err != nil || !first.Is(bisect.Ambiguous) && (!first.Is(bisect.Found) || !isReworded(l, first)) {
		return first, err
	}
	found, err := next(ctx, c.asking(othersFail))
	if first.Is(bisect.Found) {
		found = found.changedAt(first)
	}
	return found, err
}

// isReworded reports that other failures end just where the one that is followed begins.
func isReworded(l *lab.Lab, first Finding) bool {
	_, other := first.Sides()
	runs := first.Case.runs(l)
	showing := runs.With(bisect.Bad)
	after := runs.Where(func(r ledger.Run) bool { return len(showing.On(r.Commit)) > 0 })
	return otherShare(first.Case.runsAt(l, other)) > rewordedFactor*otherShare(after)
}

// otherShare is the part of some runs that fail in another way.
func otherShare(runs ledger.Runs) float64 {
	return float64(len(runs.Where(saw(ledger.Different)))) / float64(max(1, len(runs)))
}
