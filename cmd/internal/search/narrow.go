package search

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/bisect"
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

// narrowPrefix starts the name of a narrow variant.
const narrowPrefix = "narrow "

// A step searches for some failing tests, with the variants of an inquiry.
type step func(base inquiry) (course, error)

// narrowly takes a step with a check that runs only the failing tests. That is a guess, as
// a test may behave differently without the others. So it must first fail on the failing
// end, the proof runs the whole check, and whenever the two disagree or no culprit comes of
// it, the step is taken again with the whole.
func (x *Search) narrowly(
	ctx context.Context, base inquiry, end ledger.Run, tests []state.Test, search step,
) (course, error) {
	v, err := x.narrowVariant(ctx, end, tests)
	if err != nil {
		return course{}, err
	}
	if v != nil {
		base.narrow = v
		c, stands, err := x.tryNarrow(base, end, tests, search)
		if stands || err != nil {
			return c, err
		}
	}
	return search(base.whole())
}

// tryNarrow reports false if the search has to be made with the whole check.
func (x *Search) tryNarrow(base inquiry, end ledger.Run, tests []state.Test, search step) (course, bool, error) {
	name := text.Line(tests[0].String())
	if len(tests) > 1 {
		name = "the " + text.Count(len(tests), "failing test")
	}
	groups := x.groupsOf(base, end, tests)
	trial, wasTried := groups[0].runs.Of(end.Commit, "").Where(isNarrow).Last()
	switch {
	case !wasTried:
		probe := x.endProbe(end.Commit)
		probe.Purpose = bisect.Search
		c := only(x.wanting(probe, groups[0].inquiry))
		c.failure = &state.Failure{Tests: namesOf(tests)}
		return c, true, nil
	case slices.ContainsFunc(groups, func(g group) bool { return g.passesNarrowed(end.Commit) }):
		x.note("Running only " + name + " does not show the failure, so the search runs the whole check.")
		return course{}, false, nil
	case trial.Facts.Seconds > narrowShare*wholeSeconds(end):
		x.note("Running only " + name + " saves little time, so the search runs the whole check.")
		return course{}, false, nil
	}
	x.note("The search runs only " + name + ", and the proof the whole check; --no-narrow turns that off.")

	if slices.ContainsFunc(groups, group.disagrees) {
		x.note("The whole check disagrees with the narrow one, so the search starts again with the whole.")
		return course{}, false, nil
	}
	c, err := search(base)
	if err != nil {
		return c, false, err
	}
	c, stands := x.checkNarrow(c)
	if !stands {
		x.note("The narrow check proves no culprit, so the search starts again with the whole.")
	}
	return c, stands, nil
}

// wholeSeconds is the most that the whole check may be taken to last. A run that had results
// from a cache sets no limit, as other commits will not find theirs there.
func wholeSeconds(end ledger.Run) float64 {
	if end.Facts.Cached {
		return math.Inf(1)
	}
	return end.Facts.Seconds
}

func isNarrow(r ledger.Run) bool { return strings.Contains(r.Facts.Variant, narrowPrefix) }

func isWhole(r ledger.Run) bool { return !isNarrow(r) }

// narrowest keeps the runs that tell whether a commit has the test. A whole check that passes
// often lists no test, so beside narrow runs only the user's own verdicts count.
func (q inquiry) narrowest(runs ledger.Runs) ledger.Runs {
	return runs.Where(func(r ledger.Run) bool { return q.narrow == nil || isNarrow(r) || r.Role == ledger.ByHand })
}

// narrowestPurpose is for a run of an end that is to be narrow if the inquiry is. Only the
// search's own runs always are.
func (q inquiry) narrowestPurpose() bisect.Purpose {
	if q.narrow != nil {
		return bisect.Search
	}
	return bisect.Endpoint
}

// passesNarrowed reports that a narrow run of a commit did not show the group's failure.
func (g group) passesNarrowed(commit string) bool {
	return g.runs.Of(commit, "").Where(isNarrow).Any(func(r ledger.Run) bool { return r.Verdict != bisect.Bad })
}

// disagrees reports that a narrow and a whole run gave one commit opposite verdicts.
func (g group) disagrees() bool {
	decided := g.runs.Decided()
	return decided.Where(isNarrow).Any(func(narrowed ledger.Run) bool {
		whole := decided.Where(isWhole).Of(narrowed.Commit, narrowed.Facts.Onto)
		return len(whole.With(narrowed.Verdict)) < len(whole)
	})
}

// checkNarrow reports whether a narrow search is still under way, or has found culprits that
// the whole check bears out. It asks for those runs if no proof has made them.
func (x *Search) checkNarrow(c course) (course, bool) {
	// The narrow check does not run a test under its earlier name.
	isRenamed := func(o outcome) bool { return o.inquiry.question != nil && len(o.inquiry.question.Tests) > 1 }
	gaveUpOnSome := c.failure != nil && len(c.failure.Unresolved) > 0 && len(c.found) < maxCulprits
	switch {
	case c.current.plan.Remedy != 0 || isRenamed(c.current) || slices.ContainsFunc(c.found, isRenamed):
		return c, false
	case c.current.isOpen(), c.uncommitted != nil && c.uncommitted.FailsSince != "":
		return c, true
	case len(c.found) == 0 || gaveUpOnSome:
		return c, false
	}
	for i, o := range c.found {
		if o.inquiry.narrow == nil {
			continue // It was found with the whole check, and the user's branch on top.
		}
		shows, other := x.sides(o.plan.Conclusion)
		for _, side := range []bisect.Target{shows, other} {
			want := bisect.Good
			if side == shows {
				want = bisect.Bad
			}
			whole := x.runsAt(o.inquiry, side).Where(isWhole)
			if len(whole) == 0 {
				c.current = x.wanting(bisect.Probe{Target: side, Purpose: bisect.Confirm}, o.inquiry)
				c.found = c.found[:i]
				return c, true
			}
			if len(whole.With(want)) == 0 {
				return c, false
			}
		}
	}
	return c, true
}
