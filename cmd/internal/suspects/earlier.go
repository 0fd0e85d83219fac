package suspects

import (
	"cmp"
	"context"
	"slices"

	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// maxEarlier is how many earlier sessions are asked. Each costs a few calls of git.
const maxEarlier = 3

// Earlier is how far another session with the same check got. The check may have
// changed since, or the world around it, so none of this is taken as a verdict.
type Earlier struct {
	Session string
	// Tip is its bad end.
	Tip string
	// Culprits are those that it named.
	Culprits []string
	// If it named none, Bad is the oldest commit on which it saw the failure, if any,
	// and Good lists those on which it did not.
	Bad  string
	Good []string
}

// fromEarlier returns the commits that the newest session with something to say about
// this range was left with.
func fromEarlier(
	ctx context.Context, repo *git.Repo, scope Scope, sessions []Earlier, weaker []state.Suspect,
) (suspects []state.Suspect, from Earlier) {
	for _, e := range sessions[:min(len(sessions), maxEarlier)] {
		reason := "still in question in session " + e.Session
		if len(e.Culprits) > 0 {
			reason = "the culprit of session " + e.Session
		}
		if suspects := single(scope.Count, e.leftIn(ctx, repo, scope), weaker, reason); suspects != nil {
			return suspects, e
		}
	}
	return nil, Earlier{}
}

// leftIn lists the commits of the scope that the session had not ruled out.
func (e Earlier) leftIn(ctx context.Context, repo *git.Repo, scope Scope) []string {
	var left []string
	for _, culprit := range e.Culprits {
		left = append(left, scope.below(ctx, repo, culprit, nil, 1)...)
	}
	if len(e.Culprits) == 0 {
		left = scope.below(ctx, repo, cmp.Or(e.Bad, scope.Range.Tips[0]), e.Good, maxSuspects+1)
	}
	if len(left) > maxSuspects {
		return nil
	}
	return left
}

// below lists the newest of the scope's commits that tip has and hidden lack, at most
// limit. It lists none if tip is on another line of history, or gone.
func (s Scope) below(ctx context.Context, repo *git.Repo, tip string, hidden []string, limit int) []string {
	if isAncestor, _ := repo.IsAncestor(ctx, tip, s.Range.Tips[0]); !isAncestor {
		return nil
	}
	commits, _ := repo.List(ctx, git.Range{Tips: []string{tip}, Hidden: slices.Concat(s.Range.Hidden, hidden)}, limit)
	return commits
}
