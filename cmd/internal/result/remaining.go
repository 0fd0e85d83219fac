package result

import (
	"cmp"
	"context"

	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// Remaining returns the arguments with which git log lists the commits that may still be
// the culprit.
func Remaining(ctx context.Context, repo *git.Repo, s *state.Session) ([]string, error) {
	if c := s.Standing.Culprit; c != nil {
		return []string{c.Commit + "^!"}, nil
	}
	// The log has the verdicts that git can follow.
	log, err := LogOf(ctx, repo, s)
	if err != nil {
		return nil, err
	}
	tip := s.New.Commit
	hidden := log.Old
	for _, entry := range log.Entries {
		switch entry.Term {
		case cmp.Or(log.TermNew, "bad"):
			tip = entry.Rev
		case cmp.Or(log.TermOld, "good"):
			hidden = append(hidden, entry.Rev)
		}
	}
	args := []string{tip}
	for _, commit := range hidden {
		args = append(args, "^"+commit)
	}
	if log.FirstParent {
		args = append(args, "--first-parent")
	}
	return args, nil
}
