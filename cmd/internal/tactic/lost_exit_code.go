package tactic

import (
	"context"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
)

// lostExitCode is for a check like `make test | tail`, which the user saw fail although it exits with 0. If
// the bad end passes while it announces a failure, the search starts anew without that pipe.
func lostExitCode(ctx context.Context, l *lab.Lab, c Case, next Solver) (Finding, error) {
	runs := RunsOfEnd(l, c)
	if c.Seen != nil {
		runs = ledger.Runs{*c.Seen}
	}
	if c.Shown != nil || !c.mayCompareOutput() || !announcesFailure(runs) {
		return next(ctx, c)
	}
	piped := ledger.InForce(c.Session)
	if bare := ledger.Unpiped(*piped); bare.Exec == piped.Exec && slices.Equal(bare.Command, piped.Command) {
		return next(ctx, c)
	}
	return Finding{}, &lab.RemedyError{Plan: bisect.Plan{Remedy: bisect.RunUnpiped}}
}
