package search

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/state"
)

const (
	// maxCulprits is how many a result lists.
	maxCulprits = 5
	// maxFruitless is how many groups of tests are searched in vain before the rest are
	// left alone.
	maxFruitless = 5
)

// A group holds failing tests that have had the same verdict in every run so far. They are
// followed as one until a run parts them.
type group struct {
	tests   []state.Test
	inquiry inquiry
	runs    ledger.Runs
}

func (g group) hasPassed() bool { return len(g.runs.With(bisect.Good)) > 0 }

// groupsOf puts first the groups that have passed somewhere, as those must have a culprit.
func (x *Search) groupsOf(base inquiry, end ledger.Run, tests []state.Test) []group {
	var groups []group
	byVerdicts := map[string]int{}
	for _, test := range tests {
		q := base
		q.question = &state.Question{Failures: []string{end.Facts.Output}, Tests: []state.Test{test}}
		runs := x.runsOf(q).Counting()
		var verdicts strings.Builder
		for _, r := range runs {
			verdicts.WriteString(string(r.Verdict) + string(r.Cause) + " ")
		}
		if _, ok := byVerdicts[verdicts.String()]; !ok {
			byVerdicts[verdicts.String()] = len(groups)
			groups = append(groups, group{inquiry: q, runs: runs})
		}
		g := &groups[byVerdicts[verdicts.String()]]
		g.tests = append(g.tests, test)
	}
	passed := slices.DeleteFunc(slices.Clone(groups), func(g group) bool { return !g.hasPassed() })
	return append(passed, slices.DeleteFunc(groups, group.hasPassed)...)
}

// followTests searches for the culprit of each failing test. All share the same runs, so a
// later search starts from what the earlier ones have left.
func (x *Search) followTests(ctx context.Context, base inquiry, end ledger.Run, tests []state.Test) (course, error) {
	groups := x.groupsOf(base, end, tests)
	c := course{failure: &state.Failure{}}
	var fruitless []outcome
	for _, g := range groups {
		names := namesOf(g.tests)
		if len(groups) > 1 && x.isAlreadyFailing(g, groups) {
			c.failure.AlreadyFailing = append(c.failure.AlreadyFailing, names...)
			continue
		}
		c.failure.Tests = append(c.failure.Tests, names...)
		hasEnough := len(c.found) >= maxCulprits || x.options.Flaky && len(c.found) > 0
		if c.isWaiting() {
			continue
		}
		if hasEnough || len(fruitless) >= maxFruitless {
			c.leaveAlone(g, x.provenAlready(g, c.found))
			continue
		}
		o, err := x.withWork(ctx, g.inquiry, func() (outcome, error) { return x.followGroup(ctx, g, len(groups) > 1) })
		if err != nil {
			return c, err
		}
		if !c.take(g, o, len(groups) > 1) {
			fruitless = append(fruitless, o)
		}
	}

	slices.SortStableFunc(c.found, func(a, b outcome) int {
		return cmp.Compare(a.plan.Conclusion.Culprit.Commit, b.plan.Conclusion.Culprit.Commit)
	})
	switch {
	case c.isWaiting():
	case len(c.found) > 0:
		c.current = c.found[0]
	case end.Facts.Evidence.Unbuilt && len(c.failure.AlreadyFailing) == len(tests) && x.session.Settings.Test == "":
		// The tests are an old trouble, but some other code does not build.
		unbuilt, err := x.followSignature(ctx, end, inquiry{question: &state.Question{Failures: []string{end.Facts.Output}}})
		unbuilt.failure = &state.Failure{AlreadyFailing: c.failure.AlreadyFailing}
		return unbuilt, err
	default:
		c.current = fruitless[0]
		if together := x.orAnyFailure(c, end); together.failure == nil {
			return together, nil
		}
	}
	return c, nil
}

// isWaiting reports that one group's search needs probes, which the others then wait for.
func (c *course) isWaiting() bool { return c.current.inquiry.question != nil && c.current.isOpen() }

// take adds a group's outcome, and reports false if that is a dead end. Beside other
// groups, one that turns out flaky is set aside instead of making the whole search so.
func (c *course) take(g group, o outcome, hasOthers bool) bool {
	names := namesOf(g.tests)
	switch {
	case hasOthers && (o.plan.Remedy == bisect.RunFlaky || o.is(bisect.Unstable)):
		c.failure.Flaky = append(c.failure.Flaky, names...)
	case o.isOpen():
		c.current = o
		return true
	case o.is(bisect.Found):
		c.addCulprit(o, g.tests)
		return true
	case o.is(bisect.GoodIsBad) || o.is(bisect.NoGoodCommit):
		c.failure.AlreadyFailing = append(c.failure.AlreadyFailing, names...)
	default:
		c.failure.Unresolved = append(c.failure.Unresolved, names...)
	}
	return false
}

func (c *course) addCulprit(o outcome, tests []state.Test) {
	culprit := o.plan.Conclusion.Culprit
	i := slices.IndexFunc(c.found, func(other outcome) bool { return other.plan.Conclusion.Culprit == culprit })
	if i < 0 {
		i = len(c.found)
		c.found = append(c.found, o)
	}
	c.found[i].tests = append(c.found[i].tests, tests...)
}

// leaveAlone spends no run on a group. It still joins the culprit that is known to break it.
func (c *course) leaveAlone(g group, culprit int) {
	if culprit >= 0 {
		c.found[culprit].tests = append(c.found[culprit].tests, g.tests...)
	} else {
		c.failure.Unresolved = append(c.failure.Unresolved, namesOf(g.tests)...)
	}
}

// provenAlready returns the index of a culprit whose proof holds for the group too, or -1.
func (x *Search) provenAlready(g group, found []outcome) int {
	o := x.ask(g.inquiry)
	return slices.IndexFunc(found, func(other outcome) bool {
		return o.is(bisect.Found) && o.plan.Conclusion.Culprit == other.plan.Conclusion.Culprit
	})
}

// followGroup first runs the passing end for tests that have never passed while others
// have, as that is the quickest way to find that they are an old trouble.
func (x *Search) followGroup(ctx context.Context, g group, hasOthers bool) (outcome, error) {
	end := x.passingEnd()
	if hasOthers && !g.hasPassed() && end != "" && len(g.runs.Of(end, "")) == 0 {
		return x.wanting(x.endProbe(end), g.inquiry), nil
	}
	return x.follow(ctx, g.inquiry)
}

// isAlreadyFailing reports that a group has never passed and fails on the passing end, where
// another group does not. Without such an end, that is a group that fails as far back as it
// exists, beside one that has passed.
func (x *Search) isAlreadyFailing(g group, all []group) bool {
	end := x.passingEnd()
	failsOnEnd := func(g group) bool { return !g.hasPassed() && len(g.runs.Of(end, "").With(bisect.Bad)) > 0 }
	if end != "" {
		return failsOnEnd(g) && slices.ContainsFunc(all, func(other group) bool { return !failsOnEnd(other) })
	}
	wasMissing := g.runs.Any(func(r ledger.Run) bool { return r.Cause == state.NotRun })
	return !g.hasPassed() && wasMissing && slices.ContainsFunc(all, group.hasPassed)
}

func namesOf(tests []state.Test) []string {
	var names []string
	for _, test := range tests {
		names = append(names, test.String())
	}
	return names
}
