package search

import (
	"context"
	"fmt"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/revgraph"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// addFindings lists the culprits that are proven so far, each with the runs of its proof.
func (x *Search) addFindings(ctx context.Context, st *state.Standing) error {
	if !x.followsFailure() {
		return nil
	}
	edge, err := x.repo.ShallowCommits()
	if err != nil {
		return err
	}
	for _, o := range x.last.found {
		culprit, err := x.culprit(ctx, o)
		if err != nil {
			return err
		}
		if slices.Contains(edge, culprit.Commit) {
			continue
		}
		c := o.plan.Conclusion
		question := ledger.Asking(x.session, o.inquiry.question)
		if o.plan.UnrunnableIsBad {
			question = ledger.CannotStart{Of: question}
		}
		runs := ledger.Ask(x.session, question).Counting().Where(o.inquiry.sees)
		at := func(t bisect.Target) ledger.Runs { return runs.Of(x.history.Hash(t.Commit), x.history.Hash(t.Onto)) }
		found := state.Finding{Culprit: *culprit, OnCulprit: at(c.Culprit).Rate(), OnParent: at(c.Parent).Rate()}
		shows, _ := x.sides(c)
		if run, ok := at(shows).With(bisect.Bad).Last(); ok {
			found.Run = run.Facts.Output
		}
		st.Findings = append(st.Findings, found)
	}
	return nil
}

// culprit describes the commit that an outcome has found.
func (x *Search) culprit(ctx context.Context, o outcome) (*state.Culprit, error) {
	c := o.plan.Conclusion
	culprit, known := x.described[c.Culprit.Commit]
	if !known {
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
	culprit.Tests = namesOf(o.tests)
	culprit.ChangedAt = o.changedAt
	culprit.AddsTest = o.addsTest
	culprit.RepairedBy = o.repairedBy
	culprit.TestAddedBy = o.testAddedBy
	culprit.TestFailsSince = o.testFailsSince
	culprit.WithBranch = o.withBranch
	return &culprit, nil
}

// describe returns what git says of a commit.
func (x *Search) describe(ctx context.Context, commit string) (state.Culprit, error) {
	commits, err := x.repo.Commits(ctx, commit)
	if err != nil {
		return state.Culprit{}, err
	}
	info, history, tip := commits[0], x.history, x.bounds.Tip()
	if tip != x.bounds.New {
		history, err = revgraph.Read(ctx, x.repo, git.Range{Tips: []string{tip}, Hidden: info.Parents})
		if err != nil {
			return state.Culprit{}, err
		}
	}
	mergedBy := history.Hashes(history.Graph.MergedBy(history.Commit(commit), history.Commit(tip)))
	return state.Culprit{Commit: commit, Subject: info.Subject, Author: info.Author, Date: info.Date, MergedBy: mergedBy}, nil
}
