package tactic

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/state"
)

const (
	// maxCulprits is how many a result lists.
	maxCulprits = 5
	// maxFruitless is how many groups of tests are searched in vain before the rest are left alone.
	maxFruitless = 5
)

// eachTest searches for the culprit of each failing test. All share the same runs, so a later
// search starts from what the earlier ones have left.
func eachTest(ctx context.Context, l *lab.Lab, c Case, next Solver) (Finding, error) {
	if len(c.Tests) == 0 {
		return next(ctx, c)
	}
	// A test that is a wish passes nowhere, and would take all the runs. So each gets a first look.
	groups := groupsOf(l, c)
	if len(groups) > 1 {
		if found, err := eachGroup(ctx, l, c, groups, true, next); err != nil || found.IsProven {
			return found, err
		}
	}
	return eachGroup(ctx, l, c, groups, false, next)
}

func eachGroup(ctx context.Context, l *lab.Lab, c Case, groups []Case, isFirstLook bool, next Solver) (Finding, error) {
	t := tally{hasOthers: len(groups) > 1}
	for i, g := range groups {
		if t.hasOthers && failsOnPassingEnd(l, g) && !allFailOnPassingEnd(l, groups) {
			t.failure.AlreadyFailing = append(t.failure.AlreadyFailing, NamesOf(g.Tests)...)
			t.parts = append(t.parts, ruled(l, g, bisect.GoodIsBad, g.Commits.PassingEnd()))
			continue
		}
		if t.hasEnough(c) {
			t.leaveAlone(l, g)
			continue
		}
		g.isSideline = isFirstLook || len(t.culprits()) > 0
		found, err := followGroup(ctx, l, g.in(g.Commits.Suspecting(t.culprits()...)), t.hasOthers, next)
		if err = t.add(g, found, err); err != nil {
			for _, waiting := range groups[i+1:] {
				t.failure.Tests = append(t.failure.Tests, NamesOf(waiting.Tests)...)
			}
			return t.into(found), err
		}
	}
	if culprits := t.into(Finding{}).Culprits(); len(culprits) > 0 {
		return t.into(culprits[0]), nil
	}
	if c.Shown.Facts.Evidence.Unbuilt && len(t.failure.AlreadyFailing) == len(c.Tests) && c.settings().Test == "" {
		// The tests are an old trouble, but some other code does not build.
		found, err := next(ctx, c.about())
		found.Failure = &state.Failure{AlreadyFailing: t.failure.AlreadyFailing}
		return found, err
	}
	return t.into(t.fruitless[0]), nil
}

// groupsOf returns a case for each set of tests that have had the same verdict in every run
// so far. It asks about the first of them, until a run parts them. Those that have passed
// somewhere come first, as they must have a culprit.
func groupsOf(l *lab.Lab, c Case) []Case {
	var passed, others []*Case
	byVerdicts := map[string]*Case{}
	for _, test := range c.Tests {
		g := c.about(test)
		runs := g.runs(l)
		key := verdictsOf(runs)
		if known := byVerdicts[key]; known != nil {
			known.Tests = append(slices.Clip(known.Tests), test)
			continue
		}
		byVerdicts[key] = &g
		if len(runs.With(bisect.Good)) > 0 {
			passed = append(passed, &g)
		} else {
			others = append(others, &g)
		}
	}
	var groups []Case
	for _, g := range slices.Concat(passed, others) {
		groups = append(groups, *g)
	}
	return groups
}

func verdictsOf(runs ledger.Runs) string {
	var verdicts strings.Builder
	for _, r := range runs {
		verdicts.WriteString(string(r.Verdict) + string(r.Cause) + " ")
	}
	return verdicts.String()
}

// followGroup first runs the passing end for tests that have never passed while others have,
// as that is the quickest way to find that they are an old trouble.
func followGroup(ctx context.Context, l *lab.Lab, g Case, hasOthers bool, next Solver) (Finding, error) {
	end := g.Commits.PassingEnd()
	if hasOthers && end != "" && !g.hasPassed(l) && len(g.runs(l).Of(end, "")) == 0 {
		l.Expect(g.Commits, g.Question)
		return Finding{Case: g}, l.Want(g.Commits.At(end), bisect.Probe{Purpose: bisect.Endpoint})
	}
	return next(ctx, g)
}

// failsOnPassingEnd reports that a group has never passed, and fails on that end just as today.
func failsOnPassingEnd(l *lab.Lab, g Case) bool {
	alike := g.asking(sameKind)
	return !g.hasPassed(l) && alike.runs(l).Of(g.Commits.PassingEnd(), "").Any(saw(ledger.Shows))
}

func allFailOnPassingEnd(l *lab.Lab, groups []Case) bool {
	return !slices.ContainsFunc(groups, func(g Case) bool { return !failsOnPassingEnd(l, g) })
}

// A tally is what has become of the groups so far.
type tally struct {
	hasOthers bool
	failure   state.Failure
	// parts holds all findings that have ended, and fruitless those of searches without a culprit.
	parts, fruitless []Finding
}

// add takes a group's finding, and returns the error if the other groups must wait for it.
// Beside others, a group that turns out flaky is set aside instead of making the whole search so.
func (t *tally) add(g Case, found Finding, err error) error {
	names := NamesOf(g.Tests)
	t.failure.Tests = append(t.failure.Tests, names...)
	remedy, hasRemedy := errors.AsType[*lab.RemedyError](err)
	isFlaky := hasRemedy && remedy.Plan.Remedy == bisect.RunFlaky || err == nil && found.Is(bisect.Unstable)
	found.Case.Tests = g.Tests
	switch {
	case t.hasOthers && isFlaky:
		t.failure.Flaky = append(t.failure.Flaky, names...)
		found.Plan = bisect.Plan{Conclusion: &bisect.Conclusion{Ending: bisect.Unstable}}
		found.IsLikely = false
		t.fruitless = append(t.fruitless, found)
		return nil
	case err != nil:
		return err
	case len(found.Causes) > 0:
	case found.Is(bisect.GoodIsBad) || found.Is(bisect.NoGoodCommit):
		t.failure.AlreadyFailing = append(t.failure.AlreadyFailing, names...)
	case !found.IsProven:
		t.failure.Unresolved = append(t.failure.Unresolved, names...)
	}
	t.parts = append(t.parts, found)
	if !found.IsProven {
		t.fruitless = append(t.fruitless, found)
	}
	return nil
}

func (t *tally) into(found Finding) Finding {
	found.Failure = &t.failure
	found.Parts = t.parts
	return found
}

func (t *tally) culprits() []bisect.Commit {
	var commits []bisect.Commit
	for _, found := range t.into(Finding{}).Culprits() {
		commits = append(commits, found.Plan.Conclusion.Culprit.Commit)
	}
	return commits
}

func (t *tally) hasEnough(c Case) bool {
	found := len(t.culprits())
	return found >= maxCulprits || c.isFlaky() && found > 0 || len(t.fruitless) >= maxFruitless
}

// leaveAlone spends no run on a group. It still joins a culprit that the runs so far point at.
func (t *tally) leaveAlone(l *lab.Lab, g Case) {
	t.failure.Tests = append(t.failure.Tests, NamesOf(g.Tests)...)
	known := Finding{Plan: l.Peek(g.Commits, g.Question)}
	for _, found := range t.parts {
		if found.IsProven && known.Is(bisect.Found) && found.Plan.Conclusion.Culprit == known.Plan.Conclusion.Culprit {
			found.Case.Tests = g.Tests
			t.parts = append(t.parts, found)
			return
		}
	}
	t.failure.Unresolved = append(t.failure.Unresolved, NamesOf(g.Tests)...)
}
