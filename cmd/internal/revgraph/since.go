package revgraph

import (
	"context"
	"errors"
	"fmt"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// SetSince gives a new session that has only its new end the old one for a date: the last
// commit on the mainline before it.
//
// A date such as "2 weeks ago" moves. So that the same command goes on with its search, an
// unfinished one among the others keeps the commit that the date once meant.
func SetSince(ctx context.Context, repo *git.Repo, s *state.Session, date string, others []*state.Session) error {
	s.NewAssumed = false
	for _, other := range others {
		hasSameDate := len(other.Old) == 1 && other.Old[0].Since == date
		if hasSameDate && other.New.Commit == s.New.Commit && other.Standing.Status == state.Open {
			s.Old = other.Old
			return nil
		}
	}
	moment, err := repo.ParseDate(ctx, date)
	if errors.Is(err, git.ErrUnknownDate) {
		const forms = `write it as 2024-01-31, "2024-01-31 14:00" or "2 weeks ago"`
		return advice.With(fmt.Errorf("--since: %w", err), forms)
	}
	if err != nil {
		return err
	}
	commit, err := repo.LastBefore(ctx, s.New.Commit, moment)
	when := moment.Format("2006-01-02 15:04")
	switch {
	case err != nil:
		return err
	case commit == s.New.Commit:
		return advice.With(fmt.Errorf("%s has no commit since %s", s.New.Name, when), "give an earlier date")
	case commit == "" && IsShallow(repo):
		deepen := advice.TryShell("this clone is shallow; get the rest with", "git fetch --unshallow")
		return advice.Attach(fmt.Errorf("%s has no commit from before %s", s.New.Name, when), deepen)
	case commit == "":
		s.Notes = append(s.Notes, fmt.Sprintf("No commit is from before %s, so all of the history is searched.", when))
	default:
		s.Old = []state.End{{Name: commit, Commit: commit, Since: date}}
		s.Notes = append(s.Notes, fmt.Sprintf("The last commit before %s is %s.", when, text.Short(commit)))
	}
	return nil
}
