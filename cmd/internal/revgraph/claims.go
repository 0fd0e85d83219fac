package revgraph

import (
	"context"
	"fmt"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// A claim is a verdict that a new one must agree with.
type claim struct {
	commit  string
	verdict bisect.Verdict
	// source says who gave it, and retraction how to be rid of it.
	source     string
	retraction advice.Advice
}

// claimsOf lists a session's claims, the latest first.
func claimsOf(s *state.Session) []claim {
	direction := ledger.DirectionOf(s)
	startOver := advice.Say("if that end is wrong, start a new session")
	var all []claim
	for _, end := range s.Old {
		all = append(all, claim{end.Commit, direction.Old, "as the end " + end.Name, startOver})
	}
	if !s.NewAssumed || s.Settings.HasCheck() {
		all = append(all, claim{s.New.Commit, direction.New, "as the end " + s.New.Name, startOver})
	}
	for _, r := range ledger.Read(s).Decided() {
		switch {
		case r.Role == ledger.ByHand:
			undo := advice.Try("take that one back with", advice.At("", "undo", text.Short(r.Commit)))
			all = append(all, claim{r.Commit, r.Verdict, "by hand", undo})
		case r.Role == ledger.Searching && r.Facts.Onto == "" && r.Facts.IsPlain() && !ledger.IsStatistical(s):
			undo := advice.Try("take the last one back with", advice.On("", "undo"))
			all = append(all, claim{r.Commit, r.Verdict, "by the check", undo})
		}
	}
	slices.Reverse(all)
	return all
}

// A ContradictionError refuses a verdict that would put an old commit after a new one.
type ContradictionError struct {
	message string
	// Retraction says how to be rid of the verdict that is in the way.
	Retraction advice.Advice
}

func (e *ContradictionError) Error() string { return e.message }

// CheckVerdict returns a [ContradictionError] if a good or bad verdict goes against
// what the session knows.
func CheckVerdict(ctx context.Context, repo *git.Repo, s *state.Session, commit string, verdict bisect.Verdict) error {
	isNew := verdict == ledger.DirectionOf(s).New
	for _, c := range claimsOf(s) {
		if c.verdict == verdict {
			continue
		}
		ancestor, descendant, relation := c.commit, commit, "its ancestor "+text.Short(c.commit)
		if isNew {
			ancestor = commit
			descendant = c.commit
			relation = "its descendant " + text.Short(c.commit)
		}
		contradicts, err := repo.IsAncestor(ctx, ancestor, descendant)
		if err != nil {
			return err
		}
		if !contradicts {
			continue
		}
		if c.commit == commit {
			relation = "it"
		} else if isNew {
			// That the merge base is new is a finding, which ends the search.
			isBase, err := isUntestedBase(ctx, repo, s, commit)
			if isBase || err != nil {
				return err
			}
		}
		message := fmt.Sprintf("cannot mark %s %s: %s is %s, %s",
			text.Short(commit), ledger.TermFor(s, verdict), relation, ledger.TermFor(s, c.verdict), c.source)
		return &ContradictionError{message: message, Retraction: c.retraction}
	}
	return nil
}

// isUntestedBase reports that a commit is where the old commits part from the new end,
// and has no verdict of its own.
func isUntestedBase(ctx context.Context, repo *git.Repo, s *state.Session, commit string) (bool, error) {
	var old []string
	for _, c := range claimsOf(s) {
		if c.commit == commit {
			return false, nil
		}
		if c.verdict == ledger.DirectionOf(s).Old {
			old = append(old, c.commit)
		}
	}
	b, err := BoundsOf(ctx, repo, s)
	if err != nil || b.Assumed {
		return false, err
	}
	bases, err := repo.MergeBases(ctx, b.Tip(), old...)
	return slices.Contains(bases, commit), err
}
