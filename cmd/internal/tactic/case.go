package tactic

import (
	"context"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/edits"
	"github.com/git-culprit/git-culprit/cmd/internal/inputs/newtest"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/space"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// A Case is what is to be solved. Tactics pass on changed copies of it.
type Case struct {
	// Session is only read, for what the user asked.
	Session *state.Session
	Source  Source
	// Outside is nil if nothing but commits may be tried.
	Outside *edits.Outside
	// Checkout is nil if there is none to compare probes with.
	Checkout Checkout
	Commits  space.Commits

	// Seen is the run in a copy of the checkout, if that was of the bad end.
	Seen *ledger.Run
	// Shown is the run that showed the failure, and Tests are those in it to follow.
	Shown *ledger.Run
	Tests []state.Test
	// Titles are what a runner may call the user's tests that are carried.
	Titles []string
	// Old is set if no test is named, and the bad end has failures anyway beside the one to follow.
	Old *OldFailures
	// isSideline says that other failing tests are waiting, or have their culprit already. If this one
	// passes nowhere, little is tried to make it.
	isSideline bool
	// fitting is set once the carried tests have been fitted anew.
	fitting *fitting
	// parts holds the outputs of the runs that have been followed as a part of the failure.
	parts []string
	// Question says what makes a run bad. If it is nil, any failure does.
	Question *state.Question
}

// A Source is all that tactics learn from the repository. [edits.Maker] is the real one, and
// has the comments.
type Source interface {
	Describe(ctx context.Context, commit string) (git.Commit, error)
	LikelyToStart(ctx context.Context, tip string) string
	Undoing(ctx context.Context, commit, tip string) ([]string, error)

	Work(ctx context.Context) (*state.Edit, error)
	Tests(ctx context.Context, from, to string, failing []state.Test, reach state.Reach) (*edits.TestChange, error)
	Parts(ctx context.Context, tests state.Edit, run *state.Probe) ([]newtest.Part, error)
	Repairs(ctx context.Context, firstBroken, fixer string, named []string) ([]state.Edit, error)
	Pieces(ctx context.Context, commit string) ([]int, error)
	Rebase(ctx context.Context, good state.End, bad string) (*edits.Rebase, error)
	Select(ctx context.Context, tests []state.Test) (*state.Selection, error)
}

// in returns the case in other commits.
func (c Case) in(commits space.Commits) Case {
	c.Commits = commits
	return c
}

// asking returns the case with a changed copy of its question.
func (c Case) asking(change func(*state.Question)) Case {
	question := *c.Question
	change(&question)
	c.Question = &question
	return c
}

// These are the usual changes for [Case.asking].
func othersPass(q *state.Question) { q.Others = state.OthersPass }
func othersFail(q *state.Question) { q.Others = state.OthersFail }
func sameKind(q *state.Question)   { q.SameKind = true }
func sameWords(q *state.Question)  { q.SameWords = true }
func seenOnly(q *state.Question)   { q.SeenOnly = true }

// about returns the case that asks whether one of some tests fails.
func (c Case) about(tests ...state.Test) Case {
	c.Tests = tests
	return c.asking(func(q *state.Question) { q.Tests = tests })
}

// alsoCalled returns the case in which some more tests stand for its own. It runs the whole check, as
// its selection lacks those.
func (c Case) alsoCalled(aliases []state.Test) Case {
	return c.in(c.Commits.Selecting(nil)).asking(func(q *state.Question) { q.Tests = slices.Concat(q.Tests, aliases) })
}

// namedTests returns the tests that the question is about.
func (c Case) namedTests() []state.Test {
	if c.Question == nil {
		return nil
	}
	return c.Question.Tests
}

func (c Case) settings() *state.Settings { return &c.Session.Settings }

func (c Case) isFlaky() bool { return c.Commits.Options().Flaky }

// looksBack reports that the case is about a bug, and that probes may differ from their commits.
func (c Case) looksBack() bool {
	return c.Shown != nil && !c.settings().FindFix && !c.settings().NoCheckout && !c.settings().OutputChanges
}

func (c Case) hash(commit bisect.Commit) string { return c.Commits.History().Hash(commit) }

func (c Case) number(hash string) bisect.Commit { return c.Commits.History().Commit(hash) }

func (c Case) runs(l *lab.Lab) ledger.Runs { return l.Runs(c.Commits, c.Question) }

func (c Case) runsAt(l *lab.Lab, t bisect.Target) ledger.Runs {
	return l.RunsAt(c.Commits, t, c.Question)
}

// try is [lab.Lab.Try] for one of the case's commits.
func (c Case) try(l *lab.Lab, commit string, purpose bisect.Purpose) (ledger.Run, error) {
	return l.Try(c.Commits.At(commit), c.Question, purpose)
}

// showsAlike reports that a run fails much as today's code does.
func (c Case) showsAlike(l *lab.Lab, run ledger.Run) bool {
	return c.Question == nil || l.All(c.asking(sameKind).Question)[run.Index].Sighting == ledger.Shows
}

// oldestFailure returns the run that shows the failure on the oldest commit.
func (c Case) oldestFailure(l *lab.Lab) (oldest ledger.Run, found bool) {
	for _, r := range c.runs(l).With(bisect.Bad) {
		if !found || c.number(r.Commit) < c.number(oldest.Commit) {
			oldest = r
			found = true
		}
	}
	return oldest, found
}

// hasPassed reports that some run is free of the failure, and not for lack of the test.
func (c Case) hasPassed(l *lab.Lab) bool {
	return c.runs(l).Any(isPass)
}
