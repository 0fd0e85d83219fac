package search

import (
	"context"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/tactic"
	"github.com/git-culprit/git-culprit/state"
)

// Standing puts the last plan into the terms of a session.
func (x *Search) Standing(ctx context.Context) (state.Standing, error) {
	plan := x.plan
	st := state.Standing{
		Status:   state.Open,
		Failure:  x.found.Failure,
		Question: x.found.Case.Question,
		Next:     x.next(),
	}
	x.addExplanations(&st)
	st.Leads = x.found.Leads
	st.Borrowed = x.found.Borrowed
	commits := plan
	if x.found.Plan.Conclusion != nil {
		commits = x.found.Plan // What may still be searched is something other than commits.
	}
	st.Base = x.history.Hash(commits.Base)
	st.Candidates = commits.Candidates
	st.Remaining = commits.Remaining
	if err := x.addFindings(ctx, &st); err != nil {
		return st, err
	}
	if err := x.addWork(ctx, &st); err != nil {
		return st, err
	}
	if x.bounds.Moved && len(x.session.Old) > 0 {
		st.Candidates = max(st.Candidates, x.session.Standing.Candidates)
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
	st.Shift = c.Shift
	st.Rates = c.Rates
	isWrongEnd := c.Ending == bisect.GoodIsBad || c.Ending == bisect.BadIsGood
	isGivenEnd := st.Witness == x.bounds.New || slices.Contains(x.bounds.Old, st.Witness)
	switch {
	case c.Ending == bisect.Found:
		return x.name(ctx, st, c)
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

// name makes the commit that was found the culprit, unless only the history made it look so.
func (x *Search) name(ctx context.Context, st *state.Standing, c *bisect.Conclusion) error {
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
	culprit, err := x.culprit(ctx, x.found)
	if err != nil {
		return err
	}
	st.Status = state.Found
	st.Remaining = 1
	st.Culprit = culprit
	return nil
}

func (x *Search) hasProbed(commit string) bool { return len(ledger.Read(x.session).On(commit)) > 0 }

// next returns the commit that a person can test, or "".
func (x *Search) next() string {
	if !x.isOpen || len(x.plan.Start) == 0 {
		return ""
	}
	// Who joins in has no use for the end that the check is about to show its failure on.
	if x.found.Failure == nil && x.plan.Start[0].Purpose == bisect.Endpoint && tactic.FollowsFailure(x.session) {
		if picks := x.lab.Peek(x.start.Commits, nil).Start; len(picks) > 0 && picks[0].Onto == bisect.None {
			return x.history.Hash(picks[0].Commit)
		}
	}
	if trial := x.lab.Trial(x.plan.Start[0]); trial.Onto == "" {
		return trial.Commit
	}
	return ""
}
