// Package tactic is the search for what broke a check, as a list of steps. Each step is a
// [Tactic] in a file of its own: it may try something, hands the case on to the steps after
// it, perhaps changed or several times, and looks at what they found.
//
// Say that the user's new test fails. [badEnd] sees HEAD pass, and [calibrate] sees it fail with
// the test, which it then has carried to every commit. [locate] finds that commits which
// do not build hide the culprit, so [repair] has it try again with a patch for those. Neither
// knows of the other: each only adds an edit to the case's commits.
//
// Tactics keep no state, and know nothing of slots. See package lab.
package tactic

import (
	"context"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/state"
)

// A Solver finds the culprit of a case. With [lab.ErrPending], its finding says how far it got.
type Solver func(ctx context.Context, c Case) (Finding, error)

// A Tactic is a solver that has the rest of the search to call on.
type Tactic func(ctx context.Context, l *lab.Lab, c Case, next Solver) (Finding, error)

// forFailures is the search for a failure, outermost step first.
var forFailures = []Tactic{
	// What did the user see?
	reference,
	badEnd,
	lostExitCode,
	hang,
	changedOutput,
	calibrate,
	sameFailure,
	cannotStart,
	mistyped,
	lacksIgnored,
	anyIsTested,
	// Which runs will show it?
	anyFailure,
	narrow,
	notACommit,
	eachTest,
	// Is the commit that was found the one to blame?
	passesAlone,
	prove,
	borrowed,
	drift,
	culpritIsTested,
	mended,
	passesNowhere,
	rebase,
	carry,
	// Where does the failure begin?
	repair,
	inPart,
	restOfFiles,
	recentReleases,
	refit,
	intoBranch,
	ladder,
}

// forVerdicts is the search where there is no failure to look at: by hand, or for a metric.
var forVerdicts = []Tactic{reference, cannotMeasure, prove}

// Solve plays the whole search, up to the first step that needs another run.
func Solve(ctx context.Context, l *lab.Lab, c Case) (Finding, error) {
	if FollowsFailure(c.Session) {
		return chain(l, forFailures)(ctx, c)
	}
	return chain(l, forVerdicts)(ctx, c)
}

// FollowsFailure reports whether a search begins by looking at how the check fails.
func FollowsFailure(s *state.Session) bool { return s.Settings.HasCheck() && s.Settings.Metric == "" }

// chain makes a solver of some tactics, which ends in [locate].
func chain(l *lab.Lab, tactics []Tactic) Solver {
	return func(ctx context.Context, c Case) (Finding, error) {
		l.Expect(c.Commits, c.Question)
		if len(tactics) == 0 {
			return locate(l, c)
		}
		found, err := tactics[0](ctx, l, c, chain(l, tactics[1:]))
		if found.Case.Session == nil {
			found.Case = c
		}
		return found, err
	}
}

// locate finds where the case's question turns from good to bad.
func locate(l *lab.Lab, c Case) (Finding, error) {
	if c.Commits.New() == c.Commits.Old() {
		return ruled(l, c, bisect.GoodIsBad, c.Commits.Old()), nil
	}
	plan, err := l.Search(c.Commits, c.Question)
	return Finding{Case: c, Plan: plan}, err
}

// ruled ends a case because of how one commit behaves.
func ruled(l *lab.Lab, c Case, ending bisect.Ending, witness string) Finding {
	var plan bisect.Plan
	if c.Commits.New() != c.Commits.Old() {
		seen := l.Peek(c.Commits, c.Question)
		plan = bisect.Plan{Base: seen.Base, Candidates: seen.Candidates, Remaining: seen.Remaining}
	}
	plan.Conclusion = &bisect.Conclusion{Ending: ending, Witness: c.number(witness)}
	return Finding{Case: c, Plan: plan, isRuled: true}
}

// amongSuspects ends a case with some commits that no run can choose between.
func amongSuspects(l *lab.Lab, c Case, suspects []bisect.Commit) Finding {
	suspects = slices.Compact(slices.Sorted(slices.Values(suspects)))
	found := ruled(l, c, bisect.Ambiguous, c.hash(suspects[0]))
	found.Plan.Conclusion.Suspects = suspects
	found.Plan.Remaining = len(suspects)
	return found
}

// saw returns a test for the runs with one of the sightings.
func saw(sightings ...ledger.Sighting) func(ledger.Run) bool {
	return func(r ledger.Run) bool { return slices.Contains(sightings, r.Sighting) }
}
