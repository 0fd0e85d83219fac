package search

import (
	"context"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/failure"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/state"
)

// flakyEndRuns is how often the failing end of a flaky search is run to see its failure.
// If it has not failed by then, the search goes on with any failure until it does.
const flakyEndRuns = 20

// A course is how the whole search stands.
type course struct {
	// current is the inquiry that is under way, or else the one that the result is about.
	current outcome
	// found holds the proven culprits, oldest first.
	found   []outcome
	failure *state.Failure
	// byHand, if set, holds what to offer a person in place of the current probes.
	byHand []bisect.Probe
	// uncommitted is set if those changes are to blame. keptTests is the part of them that is not.
	uncommitted *state.Uncommitted
	keptTests   []byte
}

func only(o outcome) course {
	if o.is(bisect.Found) {
		return course{current: o, found: []outcome{o}}
	}
	return course{current: o}
}

// play goes through the search from its start, on the runs that there are, up to the first
// step that needs another. It keeps no state of its own, so any stop can be resumed.
func (x *Search) play(ctx context.Context) (course, error) {
	t := &x.session.Settings
	if o, isHopeless := x.doubtMetricStart(ctx); isHopeless {
		return only(o), nil
	}
	if !x.followsFailure() {
		return only(x.ask(inquiry{})), nil
	}
	if probe, ok := x.firstProbe(); ok {
		// A person who joins in has no use for the end.
		return course{current: x.wanting(probe, inquiry{}), byHand: x.ask(inquiry{}).plan.Start}, nil
	}
	shown := x.failuresOfEnd()
	if c, applies, err := x.followUncommitted(ctx, shown); applies || err != nil {
		return c, err
	}
	if len(shown) == 0 {
		return x.withoutFailure(ctx)
	}

	end := shown[0]
	var c course
	var err error
	switch tests := x.followedTests(shown); {
	case t.BadIf != "" || t.AnyFailure:
		c, err = x.followSignature(ctx, end, inquiry{})
	case t.OutputChanges:
		c, err = x.followOutput(ctx, end)
	case len(tests) > 0:
		c, err = x.narrowly(ctx, inquiry{}, end, tests, func(base inquiry) (course, error) {
			return x.followTests(ctx, base, end, tests)
		})
	default:
		c, err = x.followSignature(ctx, end, inquiry{question: &state.Question{Failures: []string{end.Facts.Output}}})
	}
	if c.failure == nil {
		c.failure = &state.Failure{}
	}
	c.failure.Run = end.Facts.Output
	c.failure.BeginsAt = c.current.changedAt
	return c, err
}

// followsFailure reports whether the search begins by looking at how the check fails.
func (x *Search) followsFailure() bool {
	return x.session.Settings.HasCheck() && !x.options.Metric
}

// failingEnd returns the end on which the check should fail, or "" in a search for a fix
// that has to find one.
func (x *Search) failingEnd() string {
	if !x.options.FindFix {
		return x.bounds.New
	}
	return x.oldEnd()
}

// passingEnd returns the end on which it should pass, or "".
func (x *Search) passingEnd() string {
	if x.options.FindFix {
		return x.bounds.New
	}
	return x.oldEnd()
}

func (x *Search) oldEnd() string {
	if len(x.bases) == 0 {
		return ""
	}
	return x.bases[0]
}

// runsOfEnd returns the runs on the failing end, and on any commit that was that end before
// a verdict by hand moved it. With no such end, any run may stand in.
func (x *Search) runsOfEnd() ledger.Runs {
	all := ledger.Ask(x.session, ledger.Plain)
	runs := all.Counting().Unaltered()
	if x.failingEnd() == "" {
		return runs.Where(func(r ledger.Run) bool { return r.Facts.Evidence != nil && !r.Facts.Evidence.Unbuilt && r.Decided() })
	}
	ends := []string{x.failingEnd()}
	if !x.options.FindFix {
		ends = append(ends, x.session.New.Commit)
		for _, r := range all.As(ledger.ByHand).With(bisect.Bad) {
			ends = append(ends, r.Commit)
		}
	}
	return runs.Where(func(r ledger.Run) bool { return r.Facts.Onto == "" && slices.Contains(ends, r.Commit) })
}

// firstProbe returns the run of the failing end that must come before all else, if any.
func (x *Search) firstProbe() (bisect.Probe, bool) {
	if x.failingEnd() == "" {
		return bisect.Probe{}, false
	}
	runs := x.runsOfEnd()
	probe := x.endProbe(x.failingEnd())
	probe.Clean = len(runs) == 0
	keepsPassing := len(runs.Decided()) == len(runs) && len(x.failuresOfEnd()) == 0
	mayFailYet := x.options.Flaky && keepsPassing && len(runs) < min(flakyEndRuns, x.options.MaxRuns/2)
	return probe, len(runs) == 0 || mayFailYet
}

// failuresOfEnd returns the runs in which the failing end did what the user asks about.
func (x *Search) failuresOfEnd() ledger.Runs {
	t := &x.session.Settings
	return x.runsOfEnd().Where(func(r ledger.Run) bool {
		switch {
		case r.Facts.Evidence == nil:
			return false
		case t.BadIf != "":
			return r.Verdict == bisect.Bad
		case r.Cause == state.Unrunnable:
			return true
		case t.OutputChanges:
			return r.Decided()
		case t.Test != "":
			return r.Verdict == bisect.Bad && len(x.followedTests(ledger.Runs{r})) > 0
		}
		return r.Verdict == bisect.Bad
	})
}

// followedTests returns the failing tests of the first run. A flaky check may show the one
// that matters only later, so then those of all runs count.
func (x *Search) followedTests(runs ledger.Runs) []state.Test {
	if !x.options.Flaky {
		runs = runs[:min(len(runs), 1)]
	}
	var tests []state.Test
	seen := map[string]bool{}
	for _, r := range runs {
		for _, test := range r.Facts.Evidence.Failed {
			isWanted := x.session.Settings.Test == "" || failure.Matches(test, x.session.Settings.Test)
			if isWanted && !seen[test.ID()] {
				tests = append(tests, test)
			}
			seen[test.ID()] = true
		}
	}
	return tests
}

// withoutFailure goes on although the failing end has shown no failure to follow. The
// strategy doubts an end that passes, and searches below one that is skipped.
func (x *Search) withoutFailure(_ context.Context) (course, error) {
	failed, hasFailed := x.runsOfEnd().With(bisect.Bad).Last()
	if x.session.Settings.Test != "" && hasFailed && x.failingEnd() != "" {
		// Any other failure would be taken for that test's.
		return only(x.ending(inquiry{}, bisect.BadIsGood, failed.Commit)), nil
	}
	return only(x.ask(inquiry{})), nil
}

// followSignature searches for a failure that names no test.
func (x *Search) followSignature(ctx context.Context, end ledger.Run, q inquiry) (course, error) {
	if end.Cause == state.Unrunnable {
		if o, isHopeless := x.doubtStart(ctx, q); isHopeless {
			return only(o), nil
		}
	}
	o, err := x.withWork(ctx, q, func() (outcome, error) { return x.followHere(ctx, q) })
	if q.question == nil {
		return only(o), err
	}
	return x.orAnyFailure(only(o), end), err
}

// orAnyFailure is for a flaky search that saw no change in the failure that it followed. The
// first failure of the end may have been a stray one, so all are then counted together.
func (x *Search) orAnyFailure(c course, end ledger.Run) course {
	if !x.options.Flaky || !c.current.is(bisect.NoChange) || x.session.Settings.Test != "" {
		return c
	}
	all := inquiry{question: &state.Question{Failures: []string{end.Facts.Output}, Others: state.OthersFail}}
	if len(x.runsOf(all).With(bisect.Bad)) == len(x.runsOf(c.current.inquiry).With(bisect.Bad)) {
		return c
	}
	x.note("The check fails in several ways, so any failure counts.")
	return only(x.ask(all))
}

// followOutput searches for where the output turns from one end's into the other's.
func (x *Search) followOutput(ctx context.Context, end ledger.Run) (course, error) {
	q := inquiry{question: &state.Question{Failures: []string{end.Facts.Output}, ByOutput: true}}
	if other := x.passingEnd(); other != "" {
		runs := x.runsOf(q).Counting().Of(other, "")
		switch {
		case len(runs) == 0:
			return only(x.wanting(x.endProbe(other), q)), nil
		case !runs[0].Decided():
			// With nothing to compare, whatever differs from the bad end's is good.
		case runs[0].Verdict == bisect.Bad:
			return only(x.ending(q, bisect.NoChange, other)), nil
		default:
			q.question.Passing = runs[0].Facts.Output
		}
	}
	o, err := x.follow(ctx, q)
	return only(o), err
}
