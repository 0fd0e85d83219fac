package tactic

import (
	"context"
	"fmt"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/edits"
	"github.com/git-culprit/git-culprit/cmd/internal/failure"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/files"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// A Checkout is what tactics learn from the user's own files. [edits.Checkout] is the real one, and
// has the comments.
type Checkout interface {
	Reference(ctx context.Context, commit string) (*state.Edit, error)
	IsCheckedOut(ctx context.Context, commit string) bool
	Inputs(names []string) *state.Edit
	Spoil(ctx context.Context, commit string, spared []string) (*edits.Spoiling, error)
	Ignored(ctx context.Context) ([]string, error)
	Lacks(name string) bool
	Excerpt(output string, lines failure.NewLines) []string
	Changes(ctx context.Context, from, to string) ([]git.Change, error)
}

// reference starts from what the user saw, by running the check in a copy of their checkout.
//
// Say that the check reads an ignored .env, and a dist folder that the user has built. A bare probe
// has neither, and would fail for a reason that the user never saw. The copy shows their failure,
// and that it reads both. Probes then build a dist. What the first of them still lacks is an input,
// and is lent to all. With that it must fail as the copy did: see [calibrate].
func reference(ctx context.Context, l *lab.Lab, c Case, next Solver) (Finding, error) {
	saw, err := runReference(ctx, l, c)
	switch {
	case err != nil:
		return Finding{}, err
	case saw == nil:
		return next(ctx, c)
	}
	isComparable := FollowsFailure(c.Session) && !c.settings().FindFix && !c.settings().OutputChanges &&
		saw.Commit == c.Commits.New() && (saw.Facts.HasWork() || c.Checkout.IsCheckedOut(ctx, saw.Commit))
	if isComparable {
		c.Seen = saw
	}
	if c, err = withInputs(ctx, l, c, *saw); err != nil {
		return Finding{}, err
	}
	return next(ctx, c)
}

// asSeen returns the case about the reference's failure. Its Shown is nil if there is none to follow.
func (c Case) asSeen() Case {
	if c.Seen == nil || c.Seen.CannotStart() {
		return c.ShownBy(nil)
	}
	return c.ShownBy(ledger.Runs{*c.Seen})
}

// runReference returns nil if the search needs none, or has begun without one.
func runReference(ctx context.Context, l *lab.Lab, c Case) (*ledger.Run, error) {
	all, end := l.All(nil), c.Commits.New()
	if run, hasRun := all.Reference(); hasRun {
		return &run, nil
	}
	hadOne := all.Any(func(r ledger.Run) bool { return r.Facts.IsReference })
	if c.Checkout == nil || !c.settings().HasCheck() || !hadOne && len(all.Counting().On(end)) > 0 {
		return nil, nil
	}
	edit, err := c.Checkout.Reference(ctx, end)
	if err != nil {
		return nil, fmt.Errorf("look at the checkout: %w", err)
	}
	if edit == nil {
		return nil, nil
	}
	return nil, l.Want(c.Commits.With(*edit).At(end), bisect.Probe{Purpose: bisect.Endpoint})
}

// withInputs lends every probe what the reference read, and a probe neither has nor makes.
func withInputs(ctx context.Context, l *lab.Lab, c Case, saw ledger.Run) (Case, error) {
	if len(saw.Facts.Use.Read) == 0 {
		return c, nil
	}
	bare, err := c.try(l, saw.Commit, bisect.Endpoint)
	if err != nil {
		return c, err
	}
	seen := c.asSeen()
	if bare.Cause == state.BuildFailed && c.settings().Build == "" {
		// Our build was a guess. The check may well make what it reads by itself.
		unbuilt := c.in(c.Commits.With(state.Edit{Kind: state.InputsEdit, ID: "no build", NoBuild: true}))
		run, err := unbuilt.try(l, saw.Commit, bisect.Endpoint)
		if err != nil {
			return c, err
		}
		if run.Verdict == bisect.Good || seen.isShownBy(l, run) || run.Decided() && len(run.Facts.Evidence.Failed) > 0 && len(run.Facts.Use.Lacked) == 0 {
			l.Note("That build fails, and the check needs none, so probes do without.")
			return unbuilt, nil
		}
	}
	lacked := bare.Facts.Use.Lacked
	ignored := slices.DeleteFunc(slices.Clone(lacked), func(name string) bool {
		return slices.ContainsFunc(saw.Facts.Use.Untracked, func(file string) bool { return files.Within(file, name) })
	})
	lent := c.Checkout.Inputs(ignored)

	// A file that git does not ignore may be the user's work, and the very cause. It is an input
	// only if the check fails for lack of it.
	isSilent := bare.Facts.Evidence == nil || len(bare.Facts.Evidence.Lines) == 0
	if len(ignored) < len(lacked) && bare.Verdict != bisect.Good && (isSilent || !seen.isShownBy(l, bare)) {
		all, err := withUntracked(ctx, l, c, saw, seen, lacked)
		if err != nil {
			return c, err
		}
		if all != nil {
			lent = all
		}
	}
	if lent == nil {
		if read := bare.Facts.Use.Read; len(read) > 0 && c.Session.Place == state.InView {
			l.Note("The check reads your " + text.List(read) + ", which probes start with (--no-setup).")
		}
		return c, nil
	}
	l.Note("The check reads your untracked " + text.List(lent.Paths) + ", so each probe gets a copy (--no-setup).")
	return c.in(c.Commits.With(*lent)), nil
}

// withUntracked returns the edit that lends all that a probe lacks but for new tests, if it then
// does as the reference did.
func withUntracked(ctx context.Context, l *lab.Lab, c Case, saw ledger.Run, seen Case, lacked []string) (*state.Edit, error) {
	tests, err := seen.testChange(ctx, saw.Commit, state.NotCommitted, state.TestHunks)
	if err != nil && seen.Shown != nil {
		return nil, fmt.Errorf("look for a new test: %w", err)
	}
	if tests != nil {
		return nil, nil // They are carried, with what they need.
	}
	edit := c.Checkout.Inputs(lacked)
	if edit == nil || seen.Shown == nil {
		return edit, nil
	}
	run, err := l.Try(c.Commits.With(*edit).At(saw.Commit), nil, bisect.Endpoint)
	if err != nil || !seen.isShownBy(l, run) {
		return nil, err
	}
	return edit, nil
}

// isShownBy reports that a run has all of the failure that the case was shown.
func (c Case) isShownBy(l *lab.Lab, run ledger.Run) bool {
	if c.Shown == nil {
		return false
	}
	if asked := c.withQuestion(); len(asked.Tests) == 0 {
		return l.All(asked.Question)[run.Index].Verdict == bisect.Bad
	}
	return len(c.notShownBy(l, run)) == 0
}

// notShownBy returns those of the case's tests that do not fail in a run.
func (c Case) notShownBy(l *lab.Lab, run ledger.Run) []state.Test {
	asked := c.withQuestion()
	return slices.DeleteFunc(slices.Clone(asked.Tests), func(test state.Test) bool {
		return l.All(asked.about(test).Question)[run.Index].Sighting == ledger.Shows
	})
}
