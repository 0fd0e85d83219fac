package tactic

import (
	"context"
	"fmt"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/failure"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

// calibrate makes sure that a probe of the bad end shows the failure of the reference. If it takes
// the user's changes to do that, the search goes on with them.
func calibrate(ctx context.Context, l *lab.Lab, c Case, next Solver) (Finding, error) {
	seen, end := c.asSeen(), c.Commits.New()
	switch {
	case c.Seen != nil && c.Seen.Verdict == bisect.Good && !c.isFlaky():
		return next(ctx, c) // Changes with which the check passes cause no failure.
	case c.Seen != nil && c.Seen.CannotStart() && c.Shown != nil && c.Shown.CannotStart():
		return next(ctx, c)
	case seen.Shown == nil || c.Seen.Facts.IsPlain():
		return work(ctx, l, c, next)
	}
	probe, err := l.Try(c.Commits.At(end), nil, bisect.Endpoint)
	if err != nil {
		return Finding{}, err
	}
	mayHideTest := seen.Shown.Facts.HasWork() && !c.isFlaky() && failsMore(*seen.Shown, probe)
	headShows, err := seen.isShownOnceBuilt(l, probe)
	if err != nil {
		return Finding{}, err
	}
	if headShows && !mayHideTest {
		if len(seen.Shown.Facts.Evidence.Lines) == 0 {
			return work(ctx, l, c, next) // A check that prints nothing fails in the same way for any reason.
		}
		return next(ctx, c.limitedTo(seen.Tests))
	}

	changes, err := workIn(ctx, c, *seen.Shown)
	if err != nil {
		return Finding{}, fmt.Errorf("read the uncommitted changes: %w", err)
	}
	if changes == nil && headShows {
		return next(ctx, c)
	}
	if changes == nil {
		return unlikeReference(ctx, l, c, probe, next)
	}
	l.Note("HEAD does not fail as your checkout does. Trying your uncommitted changes too; --no-uncommitted turns this off.")
	changed, err := l.Try(c.Commits.With(*changes).At(end), nil, bisect.Endpoint)
	if err != nil {
		return Finding{}, err
	}
	// A failure that HEAD has anyway must not hide the one that only the changes show.
	if old := oldFailures(probe, *seen.Shown, changed); old != nil && mayHideTest {
		l.Note("HEAD has other failures anyway, so the search follows what your changes add to them.")
		shown := c.ShownBy(ledger.Runs{changed})
		shown.Old = old
		return withWork(ctx, l, c.ShownBy(nil), *changes, shown, next)
	}
	if headShows {
		return next(ctx, c)
	}
	seen.Tests = seen.notShownBy(l, probe)
	switch isShown, err := seen.isShownOnceBuilt(l, changed); {
	case err != nil:
		return Finding{}, err
	case !isShown || changed.Verdict != bisect.Bad:
		return unlikeReference(ctx, l, c, probe, next)
	}
	shown := c.ShownBy(ledger.Runs{changed}).limitedTo(seen.Tests)
	if old := len(changed.Facts.Evidence.Failed) - len(shown.Tests); old > 0 && len(seen.Tests) > 0 && c.settings().Test == "" {
		l.Note("The search leaves out " + text.Count(old, "failing test") + " that your changes make no difference to (--test).")
	}
	return withWork(ctx, l, c.ShownBy(nil), *changes, shown, next)
}

// isShownOnceBuilt allows for a check that builds, and so says more than in the user's checkout, which
// was built already. A run must end in the same words, or else be the same at a second try.
func (c Case) isShownOnceBuilt(l *lab.Lab, run ledger.Run) (bool, error) {
	if isShown := c.isShownBy(l, run); isShown || len(c.Tests) > 0 || run.Verdict != bisect.Bad || c.isFlaky() {
		return isShown, nil
	}
	if failure.EndsAlike(c.Shown.Facts.Evidence, run.Facts.Evidence) {
		return true, nil
	}
	runs, err := l.Repeat(run.Facts.Trial, nil, 2)
	return err == nil && c.isShownBy(l, runs[1]), err
}

// limitedTo drops the tests that the user did not see fail, if that leaves any. Only the way in
// which a probe is set up can have broken those.
func (c Case) limitedTo(seen []state.Test) Case {
	both := slices.DeleteFunc(slices.Clone(c.Tests), func(test state.Test) bool {
		return !slices.ContainsFunc(seen, func(other state.Test) bool { return other.ID() == test.ID() })
	})
	if len(both) > 0 && !c.isFlaky() {
		c.Tests = both
	}
	return c
}

// workIn returns the uncommitted changes, if the reference had any.
func workIn(ctx context.Context, c Case, reference ledger.Run) (*state.Edit, error) {
	if !reference.Facts.HasWork() {
		return nil, nil
	}
	return c.Source.Work(ctx)
}

// unlikeReference is for a probe of the bad end that does not fail as the reference did. The
// search ends, unless the two have a failing test in common, or the check is to blame.
func unlikeReference(ctx context.Context, l *lab.Lab, c Case, probe ledger.Run, next Solver) (Finding, error) {
	seen := c.asSeen()
	if missing := seen.notShownBy(l, probe); len(missing) < len(seen.Tests) {
		l.Note("Only your checkout fails " + text.List(NamesOf(missing)) + ", so the search follows the other tests.")
		return next(ctx, c.limitedTo(seen.Tests))
	}
	if len(seen.Shown.Facts.Use.LeftOut) > 0 || c.isFlaky() && probe.Decided() {
		return next(ctx, c) // The copy was not the checkout either, or its one run says little.
	}
	if probe.Verdict == bisect.Good {
		// The audit repeats an end that passes, and tries it in other places.
		if found, err := next(ctx, c); err != nil || !found.Is(bisect.BadIsGood) {
			return found, err
		}
	}

	copies := l.All(nil).As(ledger.Comparing).OfTrial(seen.Shown.Facts.Trial)
	switch {
	case len(copies) < 2:
		return Finding{}, l.Want(seen.Shown.Facts.Trial, bisect.Probe{Purpose: bisect.Endpoint})
	case seen.isShownBy(l, copies[1]):
		found := ruled(l, seen.withQuestion(), state.NotReproduced, c.Commits.New())
		found.Failure = &state.Failure{Run: seen.Shown.Facts.Output, Tests: NamesOf(seen.Tests)}
		return found, nil
	case copies[1].Verdict == bisect.Good && !c.isFlaky() && !c.settings().NeverFlaky:
		return Finding{}, &lab.RemedyError{Plan: bisect.Plan{Remedy: bisect.RunFlaky}}
	}
	l.Note("The check does not fail in the same way twice in your checkout, so the search follows a probe's failure.")
	return next(ctx, c)
}

// lacksIgnored ends a search for a failure that misses an ignored file, if that is our doing. Probes on
// other machines get none unasked, as it may be a secret. And those that are lent what the checkout read
// as it passed may need others too, which it only looked for.
func lacksIgnored(ctx context.Context, l *lab.Lab, c Case, next Solver) (Finding, error) {
	isHalfLent := c.Seen != nil && c.Seen.Verdict == bisect.Good && len(c.Commits.At(c.Commits.New()).Find(state.InputsEdit).Paths) > 0
	if c.Checkout == nil || c.Question == nil || len(c.settings().Launchers) == 0 && !isHalfLent {
		return next(ctx, c)
	}
	ignored, err := c.Checkout.Ignored(ctx)
	if err != nil {
		return Finding{}, fmt.Errorf("look at the checkout: %w", err)
	}
	if failure.Missed(c.Shown.Facts.Evidence, ignored) != "" {
		return ruled(l, c, state.NotReproduced, c.Shown.Commit), nil
	}
	return next(ctx, c)
}
