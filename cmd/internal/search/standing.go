package search

import (
	"context"
	"fmt"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/revgraph"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// Standing puts the last plan into the terms of a session.
func (x *Search) Standing(ctx context.Context) (state.Standing, error) {
	plan := x.last
	st := state.Standing{
		Status:          state.Open,
		Base:            x.history.Hash(plan.Base),
		Candidates:      plan.Candidates,
		Remaining:       plan.Remaining,
		UnrunnableIsBad: plan.UnrunnableIsBad,
	}
	if x.bounds.Moved && len(x.session.Old) > 0 {
		st.Candidates = max(st.Candidates, x.session.Standing.Candidates)
	}
	if len(plan.Start) > 0 && plan.Start[0].Onto == bisect.None {
		st.Next = x.history.Hash(plan.Start[0].Commit)
	}
	switch {
	case x.bounds.Assumed:
		// As in git bisect, nothing is narrowed before someone has named a new end.
		st.Next = x.bounds.New
		if x.baseIsNew() || x.hasProbed(st.Next) {
			st.Next = ""
		}
	case x.baseIsNew():
		fail(&st, result.BaseIsBad, x.bounds.New)
	case plan.Conclusion != nil:
		err := x.conclude(ctx, &st, plan.Conclusion)
		return st, err
	}
	return st, nil
}

func fail(st *state.Standing, reason bisect.Ending, witness string) {
	st.Status = state.Failed
	st.Reason = string(reason)
	st.Witness = witness
}

func (x *Search) conclude(ctx context.Context, st *state.Standing, c *bisect.Conclusion) error {
	st.Confidence = c.Confidence
	st.Witness = x.history.Hash(c.Witness)
	st.Shift = (*state.Shift)(c.Shift)
	if r := c.Rates; r != nil {
		st.Rates = &state.Rates{Before: state.Rate(r.Before), After: state.Rate(r.After)}
	}
	isWrongEnd := c.Ending == bisect.GoodIsBad || c.Ending == bisect.BadIsGood
	isGivenEnd := st.Witness == x.bounds.New || slices.Contains(x.bounds.Old, st.Witness)
	switch {
	case c.Ending == bisect.Found:
		return x.found(ctx, st, c)
	case c.Ending == bisect.Ambiguous:
		st.Status = state.Ambiguous
		st.Suspects = x.history.Hashes(c.Suspects)
		st.Untried = c.Untried
	case isWrongEnd && !isGivenEnd:
		fail(st, result.BaseIsBad, st.Witness)
	default:
		fail(st, c.Ending, st.Witness)
	}
	return nil
}

func (x *Search) found(ctx context.Context, st *state.Standing, c *bisect.Conclusion) error {
	commit, parent := x.history.Hash(c.Culprit.Commit), x.history.Hash(c.Parent.Commit)
	// The edge of a shallow clone only looks like the commit that added everything.
	if edge, err := x.repo.ShallowCommits(); err != nil || slices.Contains(edge, commit) {
		fail(st, bisect.NoGoodCommit, commit)
		return err
	}
	if x.options.Trusted && !slices.Contains(x.bounds.Old, parent) {
		// The user's word covers the ends, but not their merge base.
		bases, err := x.repo.MergeBases(ctx, x.bounds.Tip(), x.bounds.Old...)
		switch {
		case err != nil:
			return err
		case slices.Contains(bases, parent) && x.hasProbed(parent):
			st.Status = state.Ambiguous
			st.Suspects = []string{commit}
			return nil
		case slices.Contains(bases, parent):
			st.Next = parent
			return nil
		}
	}
	culprit, err := x.culprit(ctx, c)
	if err != nil {
		return fmt.Errorf("describe the culprit: %w", err)
	}
	st.Status = state.Found
	st.Remaining = 1
	st.Culprit = culprit
	st.Culprit.Repeats = c.Repeats
	return nil
}

func (x *Search) culprit(ctx context.Context, c *bisect.Conclusion) (*state.Culprit, error) {
	commits, err := x.repo.Commits(ctx, x.history.Hash(c.Culprit.Commit))
	if err != nil {
		return nil, err
	}
	info, history, tip := commits[0], x.history, x.bounds.Tip()
	if tip != x.bounds.New {
		history, err = revgraph.Read(ctx, x.repo, git.Range{Tips: []string{tip}, Hidden: info.Parents})
		if err != nil {
			return nil, err
		}
	}
	return &state.Culprit{
		Commit:   info.Hash,
		Subject:  info.Subject,
		Author:   info.Author,
		Date:     info.Date,
		Parent:   x.history.Hash(c.Parent.Commit),
		Onto:     x.history.Hash(c.Culprit.Onto),
		Clash:    x.history.Hashes(c.Clash),
		MergedBy: history.Hashes(history.Graph.MergedBy(history.Commit(info.Hash), history.Commit(tip))),
	}, nil
}

func (x *Search) hasProbed(commit string) bool { return len(ledger.Read(x.session).On(commit)) > 0 }
