package revgraph

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// SetEnds gives a new session the ends that the user typed. bad may be "" for HEAD. The
// history between them is left in the cache.
func SetEnds(ctx context.Context, repo *git.Repo, cache *Cache, s *state.Session, good []string, bad string) error {
	tip, err := resolveEnd(ctx, repo, cmp.Or(bad, "HEAD"))
	if err != nil {
		return err
	}
	s.New = tip
	s.NewAssumed = bad == "" && len(good) == 0
	for _, name := range good {
		end, err := resolveEnd(ctx, repo, name)
		if err != nil {
			return err
		}
		if end.Commit == tip.Commit {
			err := fmt.Errorf("the good end %s and the bad end %s are the same commit, %s", end.Name, tip.Name, text.Short(tip.Commit))
			return advice.With(err, "give an older good end, or none to have one found")
		}
		if !slices.Contains(Given(s).Old, end.Commit) {
			s.Old = append(s.Old, end)
		}
	}
	if len(s.Old) == 0 {
		return nil
	}
	return orient(ctx, repo, cache, s)
}

// orient turns the ends round where good descends from bad, which asks for a fix.
func orient(ctx context.Context, repo *git.Repo, cache *Cache, s *state.Session) error {
	ends := Given(s)
	// The range is needed anyway, and saves git a second walk if it leads to an old end.
	h, err := Read(ctx, repo, ends.Range())
	if err != nil {
		return err
	}
	cache.Keep(h)
	if len(h.Commits(ends.Old)) > 0 {
		return nil
	}
	bases, err := repo.MergeBases(ctx, ends.New, ends.Old...)
	switch {
	case err != nil:
		return err
	case len(bases) == 0 && IsShallow(repo):
		err := fmt.Errorf("%s and %s share no history", s.Old[0].Name, s.New.Name)
		return advice.Attach(err, advice.TryShell("this clone is shallow; get the rest with", "git fetch --unshallow"))
	case len(bases) == 0:
		// As after a rewrite. The old end then rules nothing out.
		note := fmt.Sprintf("%s and %s share no history, so all of that of %[2]s is searched.", s.Old[0].Name, s.New.Name)
		s.Notes = append(s.Notes, note)
		return nil
	case !slices.Contains(bases, ends.New):
		return nil
	case len(s.Old) > 1:
		err := fmt.Errorf("one of the good ends descends from the bad end %s", s.New.Name)
		return advice.With(err, "to look for a fix, give only one good end")
	}
	fixed := s.Old[0]
	s.Old[0] = s.New
	s.New = fixed
	s.Settings.FindFix = true
	note := fmt.Sprintf("%s descends from %s, so this is a search for a fix.", s.New.Name, s.Old[0].Name)
	s.Notes = append(s.Notes, note)
	return nil
}

// SameEnds reports whether two sessions have the same ends, as key sees them.
func SameEnds(a, b *state.Session, key func(state.End) string) bool {
	keys := func(s *state.Session) []string {
		var list []string
		for _, end := range s.Old {
			list = append(list, key(end))
		}
		slices.Sort(list)
		return append(list, key(s.New))
	}
	return slices.Equal(keys(a), keys(b))
}

// ByCommit is a key for [SameEnds].
func ByCommit(end state.End) string { return end.Commit }

// ByName is a key for [SameEnds].
func ByName(end state.End) string { return end.Name }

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
