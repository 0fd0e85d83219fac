package tactic

import (
	"context"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
)

// prove has the audit confirm what the steps after it found, with the edits and the question
// that they ended on. Those steps prove nothing themselves, so no run is spent on a commit
// that a later step clears.
func prove(ctx context.Context, l *lab.Lab, c Case, next Solver) (Finding, error) {
	found, err := next(ctx, c)
	if err != nil || found.isRuled {
		return found, err
	}
	plan, err := l.Prove(found.Case.Commits, found.Case.Question)
	if err != nil {
		return found.unproven(), err
	}
	found.Plan = plan
	found.IsProven = found.Is(bisect.Found)
	return found, nil
}
