package tactic

import (
	"context"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/state"
)

// anyFailure is for a flaky search that saw no change in the failure that it followed. The
// first failure of the end may have been a stray one, so all are then counted together.
func anyFailure(ctx context.Context, l *lab.Lab, c Case, next Solver) (Finding, error) {
	found, err := next(ctx, c)
	if err != nil || c.Question == nil || !c.isFlaky() || !found.Is(bisect.NoChange) || c.settings().Test != "" {
		return found, err
	}
	all := c.about().asking(othersFail)
	if len(all.runs(l).With(bisect.Bad)) == len(found.Case.runs(l).With(bisect.Bad)) {
		return found, nil
	}
	l.Note("The check fails in several ways, so any failure counts.")
	found, err = next(ctx, all)
	found.Failure = &state.Failure{}
	return found, err
}
