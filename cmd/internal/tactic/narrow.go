package tactic

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

const (
	// Narrowing costs a run, so it is tried only for a check of slowSeconds or more, and
	// with more than fewCommits to search.
	slowSeconds = 2
	fewCommits  = 4
	// narrowShare is the most of the whole check's time that the narrow one may take.
	narrowShare = 0.8
)

// errMisleads says that the whole check does not bear out what the narrow one found.
var errMisleads = errors.New("the narrow check misleads")

// narrow searches with only the failing tests, to save time. That is a guess, as a test may
// behave differently without the others. So it must first fail as it did among them, the whole
// check must bear out the result, and otherwise the search is made again with the whole.
func narrow(ctx context.Context, l *lab.Lab, c Case, next Solver) (Finding, error) {
	if !isWorthNarrowing(c) {
		return next(ctx, c)
	}
	only, err := c.Source.Select(ctx, c.Tests)
	if err != nil {
		return Finding{}, fmt.Errorf("narrow the check: %w", err)
	}
	if only == nil || only.IsPicked {
		return next(ctx, c)
	}
	narrowed := c.in(c.Commits.Selecting(only))
	l.Expect(narrowed.Commits, narrowed.Question)

	run, failsAlone, err := tryAlone(l, narrowed, bisect.Target{Commit: c.number(c.Shown.Commit)})
	switch what := describeTests(c.Tests); {
	case err != nil:
		return Finding{}, err
	case !failsAlone:
		l.Note("Running only " + what + " does not show the failure, so the search runs the whole check.")
		return next(ctx, c)
	case run.Facts.Seconds > narrowShare*wholeSeconds(*c.Shown):
		l.Note("Running only " + what + " saves little time, so the search runs the whole check.")
		return next(ctx, c)
	case disagrees(l, narrowed):
		l.Note("The whole check disagrees with the narrow one, so the search starts again with the whole.")
		return next(ctx, c)
	default:
		l.Note("The search runs only " + what + ", and checks its answer with all tests; --no-narrow turns that off.")
	}

	found, err := next(ctx, narrowed)
	if err == nil {
		found, err = checkWithAllTests(l, found)
	}
	if errors.Is(err, errMisleads) || errors.As(err, new(*lab.RemedyError)) {
		l.Note("The narrow check proves no culprit, so the search starts again with the whole.")
		return next(ctx, c)
	}
	return found, err
}

func isWorthNarrowing(c Case) bool {
	// A statistical search has no proof that could overrule the narrow runs.
	isAllowed := !c.settings().NoNarrow && !c.isFlaky() && len(c.Tests) > 0
	return isAllowed && c.Shown.Commit == c.Commits.FailingEnd() &&
		wholeSeconds(*c.Shown) >= slowSeconds && len(c.Commits.Candidates()) > fewCommits
}

// wholeSeconds is the most that the whole check may be taken to last. A run that had results
// from a cache sets no limit, as other commits will not find theirs there.
func wholeSeconds(end ledger.Run) float64 {
	if end.Facts.Cached {
		return math.Inf(1)
	}
	return end.Facts.Seconds
}

func describeTests(tests []state.Test) string {
	if len(tests) > 1 {
		return "the " + text.Count(len(tests), "failing test")
	}
	return text.Line(tests[0].String())
}

// tryAlone is the control for a selection: on a target that shows the failure, each of the
// question's tests must fail without the others as it does among them.
func tryAlone(l *lab.Lab, c Case, at bisect.Target) (run ledger.Run, failsAlike bool, err error) {
	for _, test := range c.Question.Tests {
		alike := c.about(test).asking(sameKind)
		run, err = l.Try(c.Commits.Trial(at), alike.Question, bisect.Search)
		if err != nil || run.Sighting != ledger.Shows {
			return run, false, err
		}
	}
	return run, true, nil
}

// disagrees reports that a narrow and a whole run gave one commit opposite verdicts.
func disagrees(l *lab.Lab, c Case) bool {
	return slices.ContainsFunc(c.Tests, func(test state.Test) bool {
		runs := c.about(test).runs(l)
		passes := runs.Where(saw(ledger.Clear, ledger.Inferred))
		return runs.Where(saw(ledger.Shows)).Any(func(failed ledger.Run) bool {
			return passes.Any(func(passed ledger.Run) bool {
				isSameCode := passed.Facts.HasCodeOf(failed.Facts.Trial)
				// A test that is merely missing among the failures may not have had its turn.
				contradicts := passed.Sighting == ledger.Clear || failed.Facts.Only == nil
				return isSameCode && contradicts && !passed.Facts.Only.Is(failed.Facts.Only)
			})
		})
	})
}

// checkWithAllTests runs the whole check on the commits that a finding rests on.
func checkWithAllTests(l *lab.Lab, found Finding) (Finding, error) {
	parts := found.all()
	for i, part := range parts {
		if err := checkPart(l, part); err != nil {
			waiting := part.unproven()
			if found.Is(bisect.Found) && !part.Is(bisect.Found) {
				waiting = found.unproven() // The culprit stays likely while another test is looked at.
			}
			waiting.Failure = found.Failure
			waiting.Parts = parts[:i]
			return waiting, err
		}
	}
	return found, nil
}

func checkPart(l *lab.Lab, part Finding) error {
	c, conclusion := part.Case, part.Plan.Conclusion
	isNot := func(t bisect.Target, wrong ledger.Sighting) error {
		run, err := l.Try(c.Commits.Trial(t).Whole(), c.Question, bisect.Confirm)
		if err == nil && run.Sighting == wrong {
			return errMisleads
		}
		return err
	}
	switch {
	case part.Is(bisect.Found):
		shows, other := part.Sides()
		if err := isNot(shows, ledger.Clear); err != nil {
			return err
		}
		return isNot(other, ledger.Shows)
	case part.Is(bisect.GoodIsBad) || part.Is(bisect.NoGoodCommit):
		oldest, _ := c.oldestFailure(l)
		run, err := l.Try(oldest.Facts.Whole(), c.Question, bisect.Endpoint)
		if err == nil && run.Verdict == bisect.Good {
			return errMisleads
		}
		return err
	case conclusion.Ending == bisect.Ambiguous:
		return nil // What does not build for some tests does not for all.
	}
	return errMisleads
}
