package tactic

import (
	"context"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/edits"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/space"
	"github.com/git-culprit/git-culprit/state"
)

// forExplaining is what follows the proof of a culprit, outermost step first. Beyond the last
// step stands the culprit's own finding. Each adds to what the steps after it return: causes, or
// more of the [Explained].
var forExplaining = []Tactic{
	testOrder,
	inSubmodule,
	bump,
	guiltyHunks,
}

// Explained is what a culprit comes down to.
type Explained struct {
	state.Explanation
	// Maker works in the culprit's repository, and Change is its diff.
	Maker  *edits.Maker
	Change *edits.Change
	// Guilty holds the hunks that are left once the narrowing has ended. Supporting are those of
	// them without which the check gives no verdict.
	Guilty, Supporting []int
	// With is the parent with the guilty hunks, and Without the parent as it was proven to pass.
	With, Without state.Trial

	// nest makes a space of the project from one of the culprit's repository.
	nest func(lab.Space) lab.Space
}

// Explain takes a proven culprit apart, or the uncommitted changes if those are to blame. With
// [lab.ErrPending] its finding says how far it got.
// The revert is tried on tip.
func Explain(ctx context.Context, l *lab.Lab, maker *edits.Maker, tip string, culprit Finding) (Finding, error) {
	culprit.Explained = &Explained{Maker: maker, nest: func(s lab.Space) lab.Space { return s }}
	culprit.Explained.Subject = culprit.Subject()
	culprit.Explained.Tip = tip
	c := culprit.Case
	l.Explain("")
	c.Question = ownFailure(l, culprit)
	l.Explain(culprit.Subject())
	return explainWith(l, forExplaining, culprit)(ctx, c)
}

func explainWith(l *lab.Lab, tactics []Tactic, culprit Finding) Solver {
	return func(ctx context.Context, c Case) (Finding, error) {
		if len(tactics) == 0 {
			return culprit, nil
		}
		return tactics[0](ctx, l, c, explainWith(l, tactics[1:], culprit))
	}
}

// Subject returns what a finding blames: its culprit, or [state.NotCommitted].
func (f Finding) Subject() string {
	if f.Uncommitted != nil {
		return state.NotCommitted
	}
	return f.culprit()
}

// referenceRuns is how many failing runs a part of the culprit is compared with.
const referenceRuns = 6

// ownFailure returns what makes a part of the culprit bad: failing as the whole of it does. Half
// a patch often fails too, even the same test, but for reasons of its own.
func ownFailure(l *lab.Lab, found Finding) *state.Question {
	c := found.Case
	failures := failuresBehind(l, found)
	if c.settings().BadIf != "" || len(failures) == 0 {
		return nil
	}
	// The parent lacks a test that the culprit adds.
	q := &state.Question{AbsentPasses: true}
	for _, r := range failures[max(0, len(failures)-referenceRuns):] {
		q.Failures = append(q.Failures, r.Facts.Output)
	}
	switch searched := c.Question; {
	case searched == nil:
	case searched.OnlyNew:
		return searched
	case searched.ByOutput:
		_, passes := found.Sides()
		q.ByOutput = true
		if run, ok := c.runsAt(l, passes).With(bisect.Good).Last(); ok {
			q.Passing = run.Facts.Output
		}
	case len(searched.Tests) > 0:
		q.Tests = searched.Tests
		if own := failures[len(failures)-1].Failing(q.Tests); len(own) > 0 && !c.isFlaky() {
			q.Tests = own
			q.SameKind = true
			alike := ledger.NewTarget(c.Session, *q)
			q.SameKind = !failures.Any(func(r ledger.Run) bool { return alike.Sight(r.Facts) != ledger.Shows })
		}
	case searched.Others == state.OthersFail && found.ChangedAt == "":
		q.Others = state.OthersFail // The words of the failure were found to tell nothing.
	}
	return q
}

// failuresBehind returns the runs that show a finding's failure. A flaky check may fail in
// several ways, so its failures on all commits count.
func failuresBehind(l *lab.Lab, found Finding) ledger.Runs {
	c := found.Case
	runs := c.runs(l)
	switch {
	case found.Uncommitted != nil && c.Question != nil:
		runs = l.All(c.Question).Where(func(r ledger.Run) bool { return slices.Contains(c.Question.Failures, r.Facts.Output) })
	case found.Uncommitted != nil || c.Commits.Options().Metric:
		return nil
	case !c.isFlaky():
		shows, _ := found.Sides()
		runs = c.runsAt(l, shows)
	}
	return runs.With(bisect.Bad).Where(func(r ledger.Run) bool { return r.Facts.Evidence != nil })
}

// inSubmodule goes on in a submodule that the guilty hunks move. It searches the commits that
// the move brings in, and explains the culprit among those.
func inSubmodule(ctx context.Context, l *lab.Lab, c Case, next Solver) (Finding, error) {
	found, err := next(ctx, c)
	x := found.Explained
	if err != nil || found.Uncommitted != nil || len(x.Guilty) == 0 {
		return found, err
	}
	moved, err := x.Maker.Moved(ctx, x.Change, x.Guilty)
	if moved == nil || err != nil {
		return found, err
	}
	l.Note("Searching the commits of the submodule " + moved.Path + ".")
	nest := func(s lab.Space) lab.Space { return x.nest(space.Submodule{Outer: x.With, Path: moved.Path, Inner: s}) }
	c = c.in(commitsOf(moved, c.Commits.Options()))
	plan, err := l.Prove(nest(c.Commits), c.Question)
	inner := Finding{Case: c, Plan: plan, Explained: &Explained{Maker: moved.Maker, nest: nest}}
	if err != nil {
		return found, err
	}
	if !inner.Is(bisect.Found) {
		l.Note("No one commit of the submodule " + moved.Path + " could be proven to be at fault.")
		return found, nil
	}

	proof, err := proofInside(ctx, l, inner)
	if err != nil {
		return found, err
	}
	inner, err = explainWith(l, []Tactic{inSubmodule, guiltyHunks}, inner)(ctx, c)
	x.Submodule = &state.SubmoduleCulprit{Path: moved.Path, Finding: proof, Explanation: &inner.Explained.Explanation}
	for m := x.Submodule.Explanation.Submodule; m != nil; m = m.Explanation.Submodule {
		m.Path = moved.Path + "/" + m.Path
	}
	return found, err
}

func commitsOf(moved *edits.Submodule, options bisect.Options) space.Commits {
	options.Old = moved.History.Commits(moved.Bases)
	options.New = moved.History.Commit(moved.To)
	options.Suspects = nil
	options.Releases = nil
	options.Places = 0 // The place has served the search of the project.
	options.GrowProof = false
	return space.NewCommits(moved.History, options, moved.From)
}

func proofInside(ctx context.Context, l *lab.Lab, found Finding) (state.Finding, error) {
	c, located, history := found.Case, found.Plan.Conclusion, found.Case.Commits.History()
	info, err := found.Explained.Maker.Describe(ctx, found.culprit())
	rate := func(t bisect.Target) state.Rate {
		return l.RunsAt(found.Explained.nest(c.Commits), t, c.Question).Rate()
	}
	culprit := state.Culprit{
		Commit: info.Hash, Subject: info.Subject, Author: info.Author, Date: info.Date,
		Parent:   c.hash(located.Parent.Commit),
		Onto:     c.hash(located.Culprit.Onto),
		MergedBy: history.Hashes(history.Graph.MergedBy(located.Culprit.Commit, c.Commits.Options().New)),
		Clash:    history.Hashes(located.Clash),
	}
	return state.Finding{Culprit: culprit, OnCulprit: rate(located.Culprit), OnParent: rate(located.Parent)}, err
}
