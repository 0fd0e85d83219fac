package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// baseIsBad is the reason for a merge base that behaves like the new end.
const baseIsBad = "base-is-bad"

// standing puts a plan into the terms of a session.
func (x *search) standing(ctx context.Context, plan bisect.Plan) (state.Standing, error) {
	st := state.Standing{
		Status: state.Open, Base: x.hash(plan.Base), Candidates: plan.Candidates, Remaining: plan.Remaining,
		UnrunnableIsBad: plan.UnrunnableIsBad,
	}
	if x.bounds.moved && len(x.s.Old) > 0 {
		st.Candidates = max(st.Candidates, x.s.Standing.Candidates)
	}
	if len(plan.Start) > 0 && plan.Start[0].Onto == bisect.None {
		st.Next = x.hash(plan.Start[0].Commit)
	}
	c := plan.Conclusion
	switch {
	case x.bounds.assumed:
		// As in git bisect, nothing is narrowed before someone has named a new end.
		if st.Next = x.bounds.new; slices.Contains(x.bases, st.Next) || x.hasProbed(st.Next) {
			st.Next = ""
		}
		return st, nil
	case slices.Contains(x.bases, x.bounds.new):
		st.Status, st.Reason, st.Witness = state.Failed, baseIsBad, x.bounds.new
		return st, nil
	case c == nil:
		return st, nil
	}

	st.Confidence, st.Witness = c.Confidence, x.hash(c.Witness)
	if r := c.Rates; r != nil {
		st.Rates = &state.Rates{Before: state.Rate(r.Before), After: state.Rate(r.After)}
	}
	if c.Shift != nil {
		st.Shift = (*state.Shift)(c.Shift)
	}
	switch c.Ending {
	case bisect.Found:
		return x.found(ctx, st, c)
	case bisect.Ambiguous:
		st.Status, st.Suspects, st.Untried = state.Ambiguous, x.hashList(c.Suspects), c.Untried
	default:
		st.Status, st.Reason = state.Failed, string(c.Ending)
		wrongEnd := c.Ending == bisect.GoodIsBad || c.Ending == bisect.BadIsGood
		if wrongEnd && st.Witness != x.bounds.new && !slices.Contains(x.bounds.old, st.Witness) {
			st.Reason = baseIsBad
		}
	}
	return st, nil
}

func (x *search) found(ctx context.Context, st state.Standing, c *bisect.Conclusion) (state.Standing, error) {
	commit, parent := x.hash(c.Culprit.Commit), x.hash(c.Parent.Commit)
	// The edge of a shallow clone only looks like the commit that added everything.
	if shallow, err := x.repo.ShallowCommits(); err != nil || slices.Contains(shallow, commit) {
		st.Status, st.Reason, st.Witness = state.Failed, string(bisect.NoGoodCommit), commit
		return st, err
	}
	if x.options.Trusted && !slices.Contains(x.bounds.old, parent) {
		// The user's word covers the ends, but not their merge base.
		bases, err := x.repo.MergeBases(ctx, x.bounds.tip(), x.bounds.old...)
		if err != nil || slices.Contains(bases, parent) {
			if st.Next = parent; x.hasProbed(parent) {
				st.Status, st.Next, st.Suspects = state.Ambiguous, "", []string{commit}
			}
			return st, err
		}
	}

	info, err := x.repo.Commits(ctx, commit)
	if err != nil {
		return st, fmt.Errorf("describe the culprit: %w", err)
	}
	st.Status, st.Remaining = state.Found, 1
	st.Culprit = &state.Culprit{
		Commit: commit, Subject: info[0].Subject, Author: info[0].Author, Date: info[0].Date,
		Parent: parent, Onto: x.hash(c.Culprit.Onto), Clash: x.hashList(c.Clash),
	}
	h, tip := x.history, x.bounds.tip()
	if tip != x.bounds.new {
		if h, err = readHistory(ctx, x.repo, git.Range{Tips: []string{tip}, Hidden: info[0].Parents}); err != nil {
			return st, err
		}
	}
	st.Culprit.MergedBy = h.hashList(h.graph.MergedBy(h.commit(commit), h.commit(tip)))
	return st, nil
}

func (x *search) hasProbed(commit string) bool {
	return slices.ContainsFunc(x.s.Probes, func(p state.Probe) bool { return p.Commit == commit })
}
