package tactic

import (
	"context"
	"fmt"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/state"
)

// borrowed doubts a culprit that failed with the user's dependencies, as its own could not be had.
//
// Say that commit 4 began to use a package, and 9 moved it to a release with a bug. With today's
// packages 3 passes and 4 fails, but 9 is to blame. So 4 and 3 are tried with none of the user's
// packages. If they differ as before, those do not matter. Otherwise 4 and 9 are both suspects.
func borrowed(ctx context.Context, l *lab.Lab, c Case, next Solver) (Finding, error) {
	found, err := next(ctx, c)
	if err != nil || !found.Is(bisect.Found) || c.Outside == nil || !c.looksBack() {
		return found, err
	}
	culprit, parent := found.Sides()
	failures := found.Case.runsAt(l, culprit).With(bisect.Bad)
	if len(failures) == 0 || failures.Any(func(r ledger.Run) bool { return len(r.Facts.Differs) == 0 }) {
		return found, nil
	}
	differs := slices.Compact(slices.Sorted(slices.Values(failures[0].Facts.Differs)))
	later, err := c.Outside.Touching(ctx, found.culprit(), c.Commits.New(), differs)
	if err != nil {
		return found, fmt.Errorf("look for changes to the dependencies: %w", err)
	}
	if len(later) == 0 {
		return found, nil
	}
	// Those commits cannot have caused the failure with packages that the user never took from them.
	if isIgnored, err := c.Outside.UserIgnoresBumps(ctx, found.culprit()); isIgnored || err != nil {
		return found, err
	}

	shows := func(t bisect.Target, sighting ledger.Sighting) (bool, error) {
		trial := found.Case.Commits.Trial(t).Then(state.Edit{Kind: state.UnlentEdit, Label: "without your packages"})
		run, err := l.Try(trial, found.Case.Question, bisect.Search)
		return err == nil && run.Sighting == sighting && run.Facts.Borrowed == "", err
	}
	holds, err := shows(culprit, ledger.Shows)
	if holds {
		holds, err = shows(parent, ledger.Clear)
	}
	switch {
	case err != nil:
		return found.unproven(), err
	case holds:
		return found, nil
	}
	doubted := amongSuspects(l, found.Case, append(c.Commits.History().Commits(later), culprit.Commit))
	doubted.Borrowed = differs
	return doubted, nil
}
