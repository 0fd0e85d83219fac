package tactic

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/failure"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/space"
	"github.com/git-culprit/git-culprit/state"
)

// maxFirst is how many tests are named that must all run before one fails.
const maxFirst = 4

// passesAlone says that a test fails only among others. Finding out costs a run, which is spent if
// no commit passes, or if the culprit changes other tests.
func passesAlone(ctx context.Context, l *lab.Lab, c Case, next Solver) (Finding, error) {
	found, err := next(ctx, c)
	if err != nil || len(found.Causes) > 0 || len(c.namedTests()) == 0 || !c.looksBack() || c.settings().NoNarrow || c.Commits.Selection() != nil {
		return found, err
	}
	whole, tested := c.Shown.Facts.Trial, c
	switch {
	case found.IsProven:
		shows, _ := found.Sides()
		whole, tested = found.Case.Commits.Trial(shows).Whole(), found.Case
		if isWorth, err := mayPollute(ctx, l, found); !isWorth {
			return found, err
		}
	case !found.Is(bisect.GoodIsBad) && !found.Is(bisect.NoGoodCommit):
		return found, nil
	}
	o, err := orderOf(ctx, l, tested, whole)
	if o != nil {
		found.Causes, err = o.prove(o.whole, nil)
	}
	return found, err
}

// mayPollute reports that a test has passed without the others, or that the culprit changes some of those.
func mayPollute(ctx context.Context, l *lab.Lab, found Finding) (bool, error) {
	c := found.Case
	hasPassed := l.All(c.Question).Counting().Any(func(r ledger.Run) bool {
		return r.Facts.Only != nil && r.Sighting == ledger.Clear && (r.Commit == found.culprit() || r.Commit == c.Shown.Commit)
	})
	own, err := changeToTests(ctx, found, found.culprit(), state.TestHunks)
	if hasPassed || own != nil || err != nil {
		return hasPassed, err
	}
	others, err := c.Source.Tests(ctx, topsBelow(found)[0], found.culprit(), nil, state.TestHunks)
	return others != nil, err
}

// testOrder explains a test that passes alone.
func testOrder(ctx context.Context, l *lab.Lab, c Case, next Solver) (Finding, error) {
	found, err := next(ctx, c)
	if err != nil || len(c.namedTests()) == 0 {
		return found, err
	}
	shown, _ := l.All(c.Question).Named(c.Question.Failures[len(c.Question.Failures)-1])
	o, err := orderOf(ctx, l, c, shown.Facts.Whole())
	if o == nil {
		return found, err
	}
	causes, err := o.explain()
	found.Causes = slices.Concat(found.Causes, causes)
	return found, err
}

// ExplainOrder is [Explain] for a test that passes alone, where no commit is to blame.
func ExplainOrder(ctx context.Context, l *lab.Lab, found Finding) (Finding, error) {
	l.Explain(found.Case.Commits.New())
	return testOrder(ctx, l, found.Case, func(context.Context, Case) (Finding, error) { return found, nil })
}

// An order finds the tests that must run before one fails.
//
// Running ever more of the tests that come before it makes a line to search. The test at which that
// turns bad is needed. If it is not enough by itself, the search goes on among those before it.
type order struct {
	lab          *lab.Lab
	c            Case
	test         state.Test
	whole, alone state.Trial
}

// orderOf returns nil unless the test that a trial fails passes there alone.
func orderOf(ctx context.Context, l *lab.Lab, c Case, whole state.Trial) (*order, error) {
	failed, _ := l.All(c.Question).OfTrial(whole).Where(saw(ledger.Shows)).Last()
	if failed.Facts == nil || failed.Facts.Evidence == nil || c.isFlaky() {
		return nil, nil
	}
	tests := failed.Failing(c.namedTests())
	if len(tests) == 0 {
		return nil, nil // It has another number there, by which it cannot be selected.
	}
	only, err := c.Source.Select(ctx, tests[:1])
	if only == nil || only.IsPicked {
		return nil, err
	}
	o := &order{lab: l, c: c.about(tests[0]), test: tests[0], whole: whole, alone: whole}
	o.alone.Only = only
	if run, err := l.Try(o.alone, o.c.Question, bisect.Search); run.Sighting != ledger.Clear {
		return nil, err
	}
	return o, nil
}

func (o *order) prove(failing state.Trial, first []state.Test) ([]state.RootCause, error) {
	_, _, proof, err := proveLine(o.lab, o.c, []state.Trial{o.alone, failing})
	if proof == nil {
		return nil, err
	}
	cause := state.RootCause{Kind: state.TestOrderCause, Test: o.test.String(), After: NamesOf(first), Commit: o.whole.Commit, Proof: *proof}
	return []state.RootCause{cause}, nil
}

func (o *order) explain() ([]state.RootCause, error) {
	o.lab.Note(o.test.String() + " passes alone. Looking for the tests that must run first.")
	listing := o.whole
	listing.Only = &state.Selection{ID: "list", Tests: o.alone.Only.Tests, IsList: true}
	listed, err := o.lab.Try(listing, o.c.Question, bisect.Search)
	if err != nil || listed.Sighting != ledger.Shows {
		return nil, err
	}
	// One command holds only so many names, so each share of them is tried by itself.
	for _, share := range failure.RanBefore(listed.Facts.Evidence, o.test) {
		first, err := o.fewestOf(share)
		if err != nil {
			return nil, err
		}
		if len(first) > 0 {
			return o.prove(o.line(nil, first)[0], first)
		}
	}
	o.lab.Note("No few tests could be found that make it fail.")
	return o.prove(o.whole, nil)
}

// fewestOf returns none unless some of the tests are enough.
func (o *order) fewestOf(rest []state.Test) (first []state.Test, err error) {
	for len(rest) > 0 && len(first) < maxFirst {
		trials := o.line(rest, first)
		if run, err := o.lab.Try(trials[len(rest)], o.c.Question, bisect.Search); run.Verdict != bisect.Bad {
			return nil, err
		}
		line := space.NewLine(trials, o.c.Commits)
		plan, err := o.lab.Search(line, o.c.Question)
		_, bad, isFound := line.Sides(plan)
		if err != nil || !isFound {
			return nil, err
		}
		first, rest = slices.Insert(first, 0, rest[bad-1]), rest[:bad-1]
		if run, err := o.lab.Try(o.line(nil, first)[0], o.c.Question, bisect.Search); err != nil || run.Verdict == bisect.Bad {
			return first, err
		}
	}
	return nil, nil
}

// line returns the trials that run ever more of some tests, then those that are needed, and then the one
// that fails. The first trial has none of the former.
func (o *order) line(some, needed []state.Test) []state.Trial {
	last := state.Bare(append(slices.Clip(needed), o.test))
	trials := make([]state.Trial, len(some)+1)
	digest := sha256.New()
	fmt.Fprintln(digest, last)
	for i := range trials {
		trials[i] = o.whole
		trials[i].Only = &state.Selection{ID: fmt.Sprintf("%.6x", digest.Sum(nil)), Before: some[:i], Tests: last, IsInOrder: true}
		if i < len(some) {
			fmt.Fprintln(digest, "after", some[i].ID())
		}
	}
	if len(needed) == 0 {
		trials[0] = o.alone
	}
	return trials
}
