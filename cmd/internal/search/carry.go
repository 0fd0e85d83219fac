package search

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/failure"
	"github.com/git-culprit/git-culprit/cmd/internal/inputs/newtest"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// A testSource is the commit that has today's test. Its name is for [state.Culprit].TestAddedBy.
type testSource struct{ commit, name string }

// carried is what a change did to the failing tests, as a variant for older commits.
type carried struct {
	variant *variant
	paths   []string
	// patch gives them to the commit before the change.
	patch []byte
	// inAllFiles says that the uncommitted changes are to those paths alone.
	inAllFiles bool
}

// carry returns nil if the change from one commit to another leaves the failing tests alone.
func (x *Search) carry(ctx context.Context, from, to string, failing []state.Test) (*carried, error) {
	names := namesOf(failing)
	key := strings.Join(append([]string{from, to}, names...), "\x00")
	if known, isKnown := x.work.tests[key]; isKnown {
		return known, nil
	}
	tests, err := newtest.Between(ctx, x.repo, from, to, names)
	if err != nil {
		return nil, fmt.Errorf("look for a new test: %w", err)
	}
	patch, err := tests.Patch(ctx, from, "")
	if err != nil {
		return nil, fmt.Errorf("carry the new test back: %w", err)
	}
	var c *carried
	if len(patch) > 0 {
		name := fmt.Sprintf("tests %.6x", sha256.Sum256(append([]byte(from), patch...)))
		c = &carried{variant: withTests(name, tests), paths: tests.Paths(), patch: patch}
	}
	if work := x.work.uncommitted; c != nil && work != nil && from == x.bounds.New && to == work.Commit {
		if err := x.noteIfAllOfWork(ctx, c); err != nil {
			return nil, err
		}
	}
	x.work.tests[key] = c
	return c, nil
}

// noteIfAllOfWork spares the bad end a second run if the tests are all that is uncommitted.
func (x *Search) noteIfAllOfWork(ctx context.Context, c *carried) error {
	patched, err := x.repo.Patched(ctx, x.bounds.New, c.patch)
	if err != nil {
		return err
	}
	rest, err := x.repo.Changes(ctx, patched, x.work.uncommitted.Commit)
	if err != nil {
		return err
	}
	if len(rest) == 0 {
		c.variant.sameAs = wholeWork
	}
	c.inAllFiles = !slices.ContainsFunc(rest, func(change git.Change) bool { return !slices.Contains(c.paths, change.Path) })
	return nil
}

func withTests(name string, tests *newtest.Tests) *variant {
	alter := func(ctx context.Context, code *worktree.Probe) error {
		patch, err := tests.Patch(ctx, code.Commit, code.Onto)
		switch {
		case err != nil:
			return fmt.Errorf("carry the new test to %s: %w", text.Short(code.Commit), err)
		case len(patch) == 0:
		case len(code.Diff) == 0:
			code.Diff = patch
		default:
			code.Patches = append(code.Patches, worktree.Patch{Name: "with the new test", Diff: patch})
		}
		return nil
	}
	return &variant{name: name, covers: everyProbe, alter: alter}
}

// both returns the variant that has a test and, where that applies, a repair of the build.
func both(tests, repair *variant) *variant {
	alter := func(ctx context.Context, code *worktree.Probe) error {
		return errors.Join(tests.alter(ctx, code), repair.alter(ctx, code))
	}
	return &variant{name: tests.name + ", " + repair.name, covers: everyProbe, alter: alter}
}

// mayCarry reports that a failure can be a test's. Code that does not build is broken by
// the change that made it so.
func (x *Search) mayCarry(q inquiry) bool {
	if x.session.Settings.NoCarryTests {
		return false
	}
	if q.question == nil || len(q.question.Tests) > 0 {
		return true
	}
	shown, ok := ledger.Ask(x.session, ledger.Plain).Named(q.question.Failures[0])
	return ok && !shown.Facts.Evidence.Unbuilt
}

// behindTest goes on past a culprit that only brought the failing test.
//
// If the culprit changes that test, its parent is tried with the change. Should the parent
// still pass, the culprit's own code is to blame. Should it fail, the bug is older.
func (x *Search) behindTest(ctx context.Context, q inquiry, found outcome, source testSource) (outcome, error) {
	if !x.mayCarry(q) {
		return found, nil
	}
	var failing []state.Test
	if q.question != nil {
		failing = q.question.Tests
	}
	c := found.plan.Conclusion
	culprit := x.history.Hash(c.Culprit.Commit)
	parent := x.history.Hash(c.Parent.Commit)
	if line := x.history.Graph.FirstParents(c.Culprit.Commit); len(line) > 1 && c.Culprit.Onto != bisect.None {
		parent = x.history.Hash(line[1])
	}
	if own, err := x.carry(ctx, parent, culprit, failing); own == nil {
		return found, err
	}
	tests, err := x.carry(ctx, parent, source.commit, failing)
	if tests == nil {
		return found, err
	}
	if source.commit == culprit {
		x.note(fmt.Sprintf("%s changes %s. Trying that test on older commits; --no-carry-tests turns this off.",
			text.Short(culprit), result.TestList(tests.paths)))
	}
	q.variant = tests.variant
	if len(found.repairedBy) > 0 {
		q.variant = both(tests.variant, found.inquiry.variant)
	}

	// A test from a branch may reveal a bug of the line that it was merged into, or of the branch.
	for _, top := range slices.Compact([]string{x.history.Hash(c.Culprit.Onto), parent}) {
		if top == "" {
			continue
		}
		older, err := x.carryBack(ctx, q, top, source)
		switch {
		case err != nil:
			return found, err
		case older.outcome != nil:
			older.outcome.repairedBy = slices.Concat(older.outcome.repairedBy, found.repairedBy)
			return *older.outcome, nil
		case older.failsSince != "" && source.commit == culprit:
			found.testFailsSince = older.failsSince
			return found, nil
		case older.failsSince != "":
			return found, nil
		}
	}
	return found, nil
}

// A reach is what came of carrying a test back.
type reach struct {
	// outcome is set if probes are needed, or if the test passes on an older commit.
	outcome *outcome
	// Otherwise, top is its verdict on the newest commit. If that is bad, failsSince is the
	// oldest commit on which it was seen to fail.
	top        bisect.Verdict
	failsSince string
}

// carryBack searches the commits from top down, with the inquiry's test carried to them.
func (x *Search) carryBack(ctx context.Context, q inquiry, top string, source testSource) (reach, error) {
	shown, waiting := x.tryTop(q, top)
	if waiting != nil || shown.Verdict != bisect.Bad {
		return reach{outcome: waiting, top: shown.Verdict}, nil
	}
	line := x.history.Graph.FirstParents(x.history.Commit(top))
	at := func(depth int) string { return x.history.Hash(line[depth]) }
	seen := map[int]newtest.Outcome{0: newtest.FailsAlike}
	kinds := failureKinds{shown}
	passes := -1
	for passes < 0 {
		depth, more := newtest.NextDepth(seen, len(line)-1, x.oldEnd() != "")
		if !more {
			deepest := deepestFailure(seen, len(line))
			if deepest == len(line)-1 {
				return reach{top: bisect.Bad, failsSince: at(deepest)}, nil
			}
			return x.carryIntoBranch(ctx, q, at(deepest), source)
		}
		run, waiting := x.try(q, at(depth), bisect.Search)
		if waiting != nil {
			waiting.plan.Remaining = len(line)
			return reach{outcome: waiting}, nil
		}
		seen[depth] = kinds.outcomeOf(run)
		if seen[depth] == newtest.Passes {
			passes = depth
		}
	}

	o, err := x.part(at(passes), top).followHere(ctx, q)
	o.testAddedBy = source.name
	if err == nil && o.is(bisect.Found) {
		// Of a test that older commits have too, only the new lines were carried. The commit
		// that was found may merely have added others.
		o, err = x.behindTest(ctx, inquiry{question: q.question, narrow: q.narrow}, o, source)
	}
	return reach{outcome: &o}, err
}

// tryTop returns the run that those of older commits are compared with. If they are narrow,
// so is this one, as the whole check prints much else.
func (x *Search) tryTop(q inquiry, top string) (ledger.Run, *outcome) {
	runs := x.runsAt(q, bisect.Target{Commit: x.history.Commit(top)})
	if failures := runs.With(bisect.Bad).Where(isNarrow); len(failures) > 0 {
		return failures[0], nil
	}
	return x.try(q, top, q.narrowestPurpose())
}

// carryIntoBranch goes on from the oldest commit of a line on which the test fails as today.
// If that is a merge, what the test needs came with the branch, where it may have passed.
func (x *Search) carryIntoBranch(ctx context.Context, q inquiry, oldest string, source testSource) (reach, error) {
	described, err := x.repo.Commits(ctx, oldest)
	if err != nil {
		return reach{}, err
	}
	parents := described[0].Parents
	for _, tip := range x.history.Commits(parents[min(1, len(parents)):]) {
		inside, err := x.carryBack(ctx, q, x.history.Hash(tip), source)
		if err != nil || inside.outcome != nil || inside.failsSince != "" {
			return inside, err
		}
	}
	return reach{top: bisect.Bad, failsSince: oldest}, nil
}

// failureKinds holds one run for each way in which a test has failed, today's first.
type failureKinds []ledger.Run

func (kinds *failureKinds) outcomeOf(run ledger.Run) newtest.Outcome {
	today := (*kinds)[0]
	switch {
	case run.Verdict == bisect.Good:
		return newtest.Passes
	case run.Verdict == bisect.Skip && run.Cause != state.Different:
		return newtest.CannotRun
	case run.Facts.Evidence == nil || today.Facts.Evidence == nil:
		return newtest.FailsAlike
	case run.Cause != state.Different && failure.Same(today.Facts.Evidence, run.Facts.Evidence, nil):
		return newtest.FailsAlike
	}
	others := (*kinds)[1:]
	kind := slices.IndexFunc(others, func(other ledger.Run) bool {
		return failure.Same(other.Facts.Evidence, run.Facts.Evidence, nil)
	})
	if kind < 0 {
		kind = len(others)
		*kinds = append(*kinds, run)
	}
	return newtest.FailsOtherwise + newtest.Outcome(kind)
}

// deepestFailure returns the depth at which the failures like today's end.
func deepestFailure(seen map[int]newtest.Outcome, depths int) int {
	deepest := 0
	for depth := range depths {
		if outcome, tried := seen[depth]; tried && outcome == newtest.FailsAlike {
			deepest = depth
		}
	}
	return deepest
}
