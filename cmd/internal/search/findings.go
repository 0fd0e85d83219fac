package search

import (
	"context"
	"fmt"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/revgraph"
	"github.com/git-culprit/git-culprit/cmd/internal/tactic"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// addFindings lists the culprits that are proven so far, each with the runs of its proof, and
// the one whose proof is under way.
func (x *Search) addFindings(ctx context.Context, st *state.Standing) (err error) {
	if x.isOpen && x.found.IsLikely {
		if st.Likely, err = x.culprit(ctx, x.found); err != nil {
			return err
		}
	}
	if !tactic.FollowsFailure(x.session) {
		return nil
	}
	for _, changed := range slices.Backward(x.found.OutputChanges) {
		if err := x.addOutputChange(ctx, st, changed); err != nil {
			return err
		}
	}
	edge, err := x.repo.ShallowCommits()
	if err != nil {
		return err
	}
	for _, found := range x.found.Culprits() {
		culprit, err := x.culprit(ctx, found)
		if err != nil {
			return err
		}
		if !slices.Contains(edge, culprit.Commit) {
			st.Findings = append(st.Findings, x.withProof(*culprit, found))
		}
	}
	return nil
}

// addOutputChange takes the earliest first.
func (x *Search) addOutputChange(ctx context.Context, st *state.Standing, found tactic.Finding) error {
	c, located := found.Case, found.Plan.Conclusion
	commit, err := x.edits.Describe(ctx, x.history.Hash(located.Culprit.Commit))
	before, _ := x.lab.RunsAt(c.Commits, located.Parent, c.Question).With(bisect.Good).Last()
	after, _ := x.lab.RunsAt(c.Commits, located.Culprit, c.Question).With(bisect.Bad).Last()
	st.OutputChange = &state.OutputChange{
		Commit: commit.Hash, Subject: commit.Subject, Before: before.Facts.Output, After: after.Facts.Output, Earlier: st.OutputChange,
	}
	return err
}

func (x *Search) withProof(culprit state.Culprit, found tactic.Finding) state.Finding {
	c, commits := found.Plan.Conclusion, found.Case.Commits
	question := ledger.Asking(x.session, found.Case.Question)
	runs := ledger.Ask(x.session, question).Counting().Where(func(r ledger.Run) bool { return commits.Counts(r.Facts.Trial) })
	at := func(t bisect.Target) ledger.Runs { return runs.Of(x.history.Hash(t.Commit), x.history.Hash(t.Onto)) }
	proven := state.Finding{
		Culprit:   culprit,
		OnCulprit: at(c.Culprit).Rate(),
		OnParent:  at(c.Parent).Rate(),
		Question:  found.Case.Question,
	}
	shows, _ := found.Sides()
	if run, ok := at(shows).With(bisect.Bad).Last(); ok {
		proven.Run = run.Facts.Output
	}
	return proven
}

// culprit describes the commit of a finding.
func (x *Search) culprit(ctx context.Context, found tactic.Finding) (*state.Culprit, error) {
	c, commits := found.Plan.Conclusion, found.Case.Commits
	culprit, isKnown := x.described[c.Culprit.Commit]
	if !isKnown {
		var err error
		if culprit, err = x.describe(ctx, x.history.Hash(c.Culprit.Commit)); err != nil {
			return nil, fmt.Errorf("describe the culprit: %w", err)
		}
		x.described[c.Culprit.Commit] = culprit
	}
	culprit.Parent = x.history.Hash(c.Parent.Commit)
	culprit.Onto = x.history.Hash(c.Culprit.Onto)
	culprit.Clash = x.history.Hashes(c.Clash)
	culprit.Repeats = c.Repeats
	culprit.Tests = tactic.NamesOf(found.Case.Tests)
	culprit.ChangedAt = found.ChangedAt
	culprit.AddsTest = found.AddsTest
	culprit.TestFailsSince = found.TestFailsSince
	for _, e := range slices.Concat(commits.Edits(state.RepairEdit), commits.Edits(state.PartEdit)) {
		culprit.RepairedBy = append(culprit.RepairedBy, e.To)
	}
	for _, e := range commits.Edits(state.TestsEdit) {
		culprit.TestAddedBy = e.To
		culprit.TestTrimmed = len(e.Without) > 0
	}
	for _, e := range commits.Edits(state.BranchEdit) {
		culprit.WithBranch = e.To
	}
	return &culprit, nil
}

// describe returns what git says of a commit.
func (x *Search) describe(ctx context.Context, commit string) (state.Culprit, error) {
	info, err := x.edits.Describe(ctx, commit)
	if err != nil {
		return state.Culprit{}, err
	}
	history, tip := x.history, x.bounds.Tip()
	if tip != x.bounds.New {
		history, err = revgraph.Read(ctx, x.repo, git.Range{Tips: []string{tip}, Hidden: info.Parents})
		if err != nil {
			return state.Culprit{}, err
		}
	}
	mergedBy := history.Hashes(history.Graph.MergedBy(history.Commit(commit), history.Commit(tip)))
	return state.Culprit{Commit: commit, Subject: info.Subject, Author: info.Author, Date: info.Date, MergedBy: mergedBy}, nil
}

// addWork tells a standing what of the user's work its result rests on, or is to blame.
func (x *Search) addWork(ctx context.Context, st *state.Standing) error {
	if x.found.Uncommitted != nil {
		return x.blameWork(ctx, st)
	}
	commits := x.found.Case.Commits
	st.Carried = slices.Concat(commits.Edits(state.TestsEdit), commits.Edits(state.BranchEdit))
	for _, e := range st.Carried {
		if e.To == state.NotCommitted {
			st.WorkPaths = e.Paths
		}
	}
	return nil
}

func (x *Search) blameWork(ctx context.Context, st *state.Standing) error {
	work, err := x.edits.Resolve(ctx, state.NotCommitted)
	if err != nil {
		return err
	}
	changes, err := x.repo.Changes(ctx, x.bounds.New, work)
	st.Uncommitted = new(*x.found.Uncommitted)
	for _, change := range changes {
		st.Uncommitted.Paths = append(st.Uncommitted.Paths, change.Path)
	}
	return err
}
