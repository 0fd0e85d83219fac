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
	// Bad is the oldest commit on which it saw the failure, if any, and Good lists
	// those on which it did not.
	Bad  string
	Good []string
	// Found says that it named Bad as the culprit.
	Found bool
}

// fromEarlier returns the commits that the newest session with something to say about
// this range was left with.
func fromEarlier(
	ctx context.Context, repo *git.Repo, scope Scope, sessions []Earlier, weaker []state.Suspect,
) (suspects []state.Suspect, from Earlier) {
	for _, e := range sessions[:min(len(sessions), maxEarlier)] {
		reason := "still in question in session " + e.Session
		if e.Found {
			reason = "the culprit of session " + e.Session
		}
		if suspects := single(scope.Count, e.leftIn(ctx, repo, scope), weaker, reason); suspects != nil {
			return suspects, e
		}
	}
	return nil, Earlier{}
}

// leftIn lists the commits of the scope that the session had not ruled out. Its commits
// may be gone by now, so an error only means that it has nothing to say.
func (e Earlier) leftIn(ctx context.Context, repo *git.Repo, scope Scope) []string {
	tips := []string{cmp.Or(e.Bad, scope.Range.Tips[0])}
	outside, err := repo.List(ctx, git.Range{Tips: tips, Hidden: scope.Range.Tips}, 1)
	if err != nil || len(outside) > 0 {
		return nil // It searched another line of history.
	}
	span := git.Range{Tips: tips, Hidden: slices.Concat(scope.Range.Hidden, e.Good)}
	limit := maxSuspects + 1
	if e.Found {
		limit = 1
	}
	left, err := repo.List(ctx, span, limit)
	if err != nil || len(left) > maxSuspects {
		return nil
	}
	return left
}
