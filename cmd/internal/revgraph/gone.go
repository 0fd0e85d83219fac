package revgraph

import (
	"context"
	"errors"
	"fmt"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// ErrGone is returned for a session whose commits git has collected. Only an unfinished
// session keeps them from that.
var ErrGone = errors.New("is no longer in the repository")

// Needed returns the commits that a session depends on. All that its check probes are
// ancestors of these.
func Needed(s *state.Session) []string {
	ends := Given(s)
	commits := append(ends.Old, ends.New)
	for _, r := range ledger.Read(s).As(ledger.ByHand).Decided() {
		commits = append(commits, r.Commit)
	}
	return commits
}

// ExplainGone returns an [ErrGone] in place of git's error, if a commit of the session is gone.
func ExplainGone(ctx context.Context, repo *git.Repo, s *state.Session, err error) error {
	if !errors.As(err, new(*git.Error)) {
		return err
	}
	for _, commit := range Needed(s) {
		if _, missing := repo.Resolve(ctx, commit); errors.Is(missing, git.ErrUnknownRevision) {
			gone := fmt.Errorf("commit %s of session %s %w", text.Short(commit), s.ID, ErrGone)
			return advice.Attach(gone, advice.Try("its result is kept; see it with", advice.On(s.ID, "status")))
		}
	}
	return err
}
