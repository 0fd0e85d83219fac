package tactic

import (
	"context"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/failure"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/project"
	"github.com/git-culprit/git-culprit/state"
)

// cannotStart deals with a check that cannot start on the failing end. That is the bug if
// it could start before, but far more often it is a typo or a missing tool.
func cannotStart(ctx context.Context, l *lab.Lab, c Case, next Solver) (Finding, error) {
	if c.Shown.Cause != state.Unrunnable {
		return next(ctx, c)
	}
	return ifItOnceStarted(ctx, l, c, next)
}

// cannotMeasure does the same for a metric, as long as its check has never started.
func cannotMeasure(ctx context.Context, l *lab.Lab, c Case, next Solver) (Finding, error) {
	runs := c.runs(l)
	neverStarted := len(runs) > 0 && len(runs.Where(ledger.Run.CannotStart)) == len(runs)
	if !c.Commits.Options().Metric || !neverStarted {
		return next(ctx, c)
	}
	if _, err := c.try(l, c.Commits.New(), bisect.Endpoint); err != nil {
		return Finding{}, err
	}
	return ifItOnceStarted(ctx, l, c, next)
}

// mistyped is for a failure that misses a word of the command, as in "npm run tset". If an older
// commit fails in the same way, and that with its sources spoiled, neither age nor code has a say.
// For a source file that the checkout lacks too, the older commit is enough.
func mistyped(ctx context.Context, l *lab.Lab, c Case, next Solver) (Finding, error) {
	word := failure.Mistyped(c.Shown.Facts.Evidence, c.settings())
	if word == "" || !mayControl(c) {
		return next(ctx, c)
	}
	other, ending := olderThanEnd(ctx, c)
	if c.number(other) == bisect.None {
		return next(ctx, c)
	}
	spoiling, err := c.Checkout.Spoil(ctx, other, nil)
	var run ledger.Run
	switch {
	case spoiling == nil:
	case c.Checkout.Lacks(word) && sharesLanguage([]string{word}, spoiling.Sources):
		run, err = c.try(l, other, bisect.Endpoint)
	default:
		ending = state.NotTested
		run, err = trySpoiled(l, c, *c.Shown, c.Commits.At(other), spoiling)
	}
	if err != nil {
		return Finding{}, err
	}
	if run.Facts == nil || run.Sighting != ledger.Shows || ending == state.NotTested && mayReadCode(run) {
		return next(ctx, c)
	}
	return ruled(l, c, ending, other), nil
}

func mayReadCode(run ledger.Run) bool {
	return run.Facts.Read == nil || slices.ContainsFunc(run.Facts.Read.Paths, func(name string) bool { return !project.IsSetting(name) })
}

// olderThanEnd returns the commit on which the check is most likely to work, and how the search
// ends if it does not.
func olderThanEnd(ctx context.Context, c Case) (string, bisect.Ending) {
	if end := c.Commits.PassingEnd(); end != "" {
		return end, bisect.GoodIsBad
	}
	return c.Source.LikelyToStart(ctx, c.Commits.New()), bisect.NoGoodCommit
}

// ifItOnceStarted tries one older commit, and ends the search if the check cannot start there.
func ifItOnceStarted(ctx context.Context, l *lab.Lab, c Case, next Solver) (Finding, error) {
	other, ending := olderThanEnd(ctx, c)
	if c.number(other) == bisect.None {
		return next(ctx, c)
	}
	run, err := c.try(l, other, bisect.Endpoint)
	switch {
	case err != nil:
		return Finding{}, err
	case run.CannotStart():
		return ruled(l, c, ending, other), nil
	}
	return next(ctx, c)
}
