package search

import (
	"context"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/inputs"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
)

// wholeWork names the variant that has all of the uncommitted changes.
const wholeWork = "uncommitted"

// followUncommitted tries the checkout as it stood, if the bad end alone does not show what
// the user saw. shown holds that end's failures. It reports false if the user's changes
// have nothing to do with the search.
func (x *Search) followUncommitted(ctx context.Context, shown ledger.Runs) (c course, applies bool, err error) {
	if worth, err := x.isWorthTrying(ctx, shown); !worth {
		return c, false, err
	}
	head := x.bounds.New
	work := x.work.uncommitted
	if len(shown) == 0 {
		x.note("The check does not fail on HEAD. Trying your uncommitted changes too; --no-uncommitted turns this off.")
	} else {
		x.note("HEAD may only lack the test. Trying your uncommitted changes too; --no-uncommitted turns this off.")
	}
	asItStands := inquiry{variant: beforeAll(wholeWork, head, work.Patch)}
	asItStands.variant.subject = "your uncommitted changes"
	end, waiting := x.try(asItStands, head, bisect.Endpoint)
	if waiting != nil {
		return only(*waiting), true, nil
	}
	if end.Verdict != bisect.Bad || end.Facts.Evidence == nil {
		return c, false, nil
	}
	failing := x.followedTests(ledger.Runs{end})
	needsName := len(shown) > 0 || x.session.Settings.Test != ""
	if needsName && len(failing) == 0 {
		return c, false, nil
	}
	tests, err := x.carry(ctx, head, work.Commit, failing)
	if err != nil || len(shown) > 0 && tests == nil {
		return c, false, err
	}
	c, err = x.blameWork(ctx, end, failing, tests)
	if err != nil {
		return c, false, err
	}
	c.failure.Run = end.Facts.Output
	// One failure of a flaky check proves nothing against the changes.
	return c, c.uncommitted == nil || !x.options.Flaky, nil
}

// isWorthTrying reports that the bad end has passed, or may have failed only because the
// check names a test that is not committed yet. It loads the uncommitted changes if so.
func (x *Search) isWorthTrying(ctx context.Context, shown ledger.Runs) (bool, error) {
	s := x.session
	if s.Settings.NoUncommitted || x.options.FindFix || x.bounds.New != s.New.Commit {
		return false, nil
	}
	if len(shown) > 0 && (len(shown[0].Facts.Evidence.Failed) > 0 || s.Settings.OutputChanges) {
		return false, nil
	}
	if x.work.uncommitted == nil {
		work, err := inputs.NeedWork(ctx, x.repo, s)
		if work == nil {
			return false, err
		}
		x.work.uncommitted = work
	}
	if len(shown) == 0 {
		return true, nil
	}
	tests, err := x.carry(ctx, s.New.Commit, x.work.uncommitted.Commit, nil)
	return tests != nil, err
}

// beforeAll is the variant that gives one commit a patch, before any other change.
func beforeAll(name, commit string, patch []byte) *variant {
	return &variant{
		name:   name,
		covers: func(other string, _ bisect.Purpose) bool { return other == commit },
		alter: func(_ context.Context, code *worktree.Probe) error {
			code.Diff = slices.Concat(patch, code.Diff)
			return nil
		},
	}
}

// blameWork finds out whether the uncommitted changes cause a failure, or only reveal it.
// tests is what they do to the failing tests, or nil.
func (x *Search) blameWork(ctx context.Context, end ledger.Run, failing []state.Test, tests *carried) (course, error) {
	search := func(base inquiry) (course, error) { return x.carryWork(ctx, base, end, failing, tests) }
	if tests == nil {
		return search(inquiry{})
	}
	base := inquiry{variant: tests.variant}
	first := x.groupsOfWork(base, end, failing)[0].inquiry
	// Narrowing pays if the tests fail without the other changes, as older commits follow then.
	alone, _ := x.try(first, x.bounds.New, bisect.Endpoint)
	mayFailAlone := alone.Verdict == bisect.Bad || tests.inAllFiles
	if !mayFailAlone || first.question == nil || len(failing) == 0 || !x.mayCarry(first) {
		return search(base)
	}
	x.noteCarrying(tests)
	return x.narrowly(ctx, base, end, failing, search)
}

func (x *Search) noteCarrying(tests *carried) {
	x.note("Trying your changes to " + result.TestList(tests.paths) +
		" without the rest, and on older commits; --no-carry-tests turns this off.")
}

// carryWork follows each failing test back, and blames the changes if that finds no commit.
func (x *Search) carryWork(
	ctx context.Context, base inquiry, end ledger.Run, failing []state.Test, tests *carried,
) (course, error) {
	c := course{failure: &state.Failure{Tests: namesOf(failing)}}
	groups := x.groupsOfWork(base, end, failing)
	first := groups[0].inquiry
	var firstReach reach
	if tests != nil && x.mayCarry(first) {
		x.noteCarrying(tests)
		source := testSource{commit: x.work.uncommitted.Commit, name: state.NotCommitted}
		for i, g := range groups[:min(len(groups), maxCulprits)] {
			older, err := x.carryBack(ctx, g.inquiry, x.bounds.New, source)
			if i == 0 {
				firstReach = older
			}
			switch o := older.outcome; {
			case err != nil:
				return c, err
			case o != nil && o.isOpen():
				c.current = *o
				return c, nil
			case o != nil && o.is(bisect.Found):
				c.addCulprit(*o, g.tests)
			default:
				c.failure.Unresolved = append(c.failure.Unresolved, namesOf(g.tests)...)
			}
		}
	}
	slices.SortStableFunc(c.found, func(a, b outcome) int {
		return int(a.plan.Conclusion.Culprit.Commit - b.plan.Conclusion.Culprit.Commit)
	})
	switch {
	case len(c.found) > 0:
		c.current = c.found[0]
	case firstReach.outcome != nil:
		c.current = *firstReach.outcome
	default:
		return x.blameEdit(c, first, tests, firstReach), nil
	}
	return c, nil
}

// groupsOfWork returns the questions to ask about a failure of the checkout as it stood.
func (x *Search) groupsOfWork(q inquiry, end ledger.Run, failing []state.Test) []group {
	switch t := &x.session.Settings; {
	case t.BadIf != "" || t.AnyFailure:
	case len(failing) > 0:
		return x.groupsOf(q, end, failing)
	default:
		q.question = &state.Question{Failures: []string{end.Facts.Output}}
	}
	return []group{{inquiry: q}}
}

// blameEdit ends the search, as no commit is to blame.
func (x *Search) blameEdit(c course, q inquiry, tests *carried, older reach) course {
	head := x.bounds.New
	c.failure.Unresolved = nil
	c.uncommitted = &state.Uncommitted{FailsSince: older.failsSince}
	headPassed := older.top == bisect.Good || len(x.runsOfEnd().With(bisect.Good)) > 0
	c.uncommitted.NoBaseline = !headPassed && older.failsSince == ""
	q = inquiry{question: q.question}
	c.current = x.ending(q, bisect.BadIsGood, head)
	if older.top == bisect.Good {
		// The test is fine, so it stays while the other changes are narrowed.
		c.uncommitted.Tests = tests.paths
		c.keptTests = tests.patch
		c.current.inquiry.variant = beforeAll(tests.variant.name, head, tests.patch)
	}
	return c
}

// Edit returns the two commits between which the uncommitted changes that are to blame
// lie. The first is the bad end, with any new test that passes there.
func (x *Search) Edit(ctx context.Context) (from, to string, err error) {
	from, err = x.repo.Patched(ctx, x.bounds.New, x.last.keptTests)
	return from, x.work.uncommitted.Commit, err
}

// addWork tells a standing what of the user's work its result rests on, or is to blame.
func (x *Search) addWork(ctx context.Context, st *state.Standing) error {
	if o := x.last.current; o.testAddedBy != "" || o.withBranch != "" {
		st.Variant = o.inquiry.variant.name
	}
	if x.last.current.testAddedBy == state.NotCommitted {
		tests, err := x.carry(ctx, x.bounds.New, x.work.uncommitted.Commit, nil)
		if tests != nil {
			st.WorkPaths = tests.paths
		}
		return err
	}
	if x.last.uncommitted == nil {
		return nil
	}
	changes, err := x.repo.Changes(ctx, x.bounds.New, x.work.uncommitted.Commit)
	st.Uncommitted = new(*x.last.uncommitted)
	for _, change := range changes {
		st.Uncommitted.Paths = append(st.Uncommitted.Paths, change.Path)
	}
	return err
}
