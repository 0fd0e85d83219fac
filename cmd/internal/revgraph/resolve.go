package revgraph

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// IsShallow reports whether the repository lacks the start of its history.
func IsShallow(repo *git.Repo) bool {
	edge, _ := repo.ShallowCommits() // It only decides about a hint.
	return len(edge) > 0
}

// Resolve returns the commit that the user means.
func Resolve(ctx context.Context, repo *git.Repo, rev string) (string, error) {
	end, err := resolveEnd(ctx, repo, rev)
	return end.Commit, err
}

// resolveEnd also returns git's name for it, which for a version is that of its tag.
func resolveEnd(ctx context.Context, repo *git.Repo, rev string) (state.End, error) {
	hash, err := repo.Resolve(ctx, rev)
	if !errors.Is(err, git.ErrUnknownRevision) {
		return state.End{Name: rev, Commit: hash}, err
	}
	if IsVersion(rev) {
		if tag, err := tagOf(ctx, repo, rev); tag.Name != "" || err != nil {
			return state.End{Name: tag.Name, Commit: tag.Commit}, err
		}
	}
	if IsShallow(repo) {
		err = advice.Attach(err, advice.TryShell("this clone is shallow; get the rest with", "git fetch --unshallow --tags"))
	}
	return state.End{}, err
}

// CommitsNamed returns the commit that a revision names, or the commits of a range.
func CommitsNamed(ctx context.Context, repo *git.Repo, rev string) ([]git.Commit, error) {
	from, to, isRange := strings.Cut(rev, "..")
	if !isRange {
		commit, err := Resolve(ctx, repo, cmp.Or(rev, "HEAD"))
		if err != nil {
			return nil, err
		}
		return repo.Commits(ctx, commit)
	}
	tip, err := Resolve(ctx, repo, cmp.Or(to, "HEAD"))
	if err != nil {
		return nil, err
	}
	hidden, err := Resolve(ctx, repo, cmp.Or(from, "HEAD"))
	if err != nil {
		return nil, err
	}
	commits, err := repo.Log(ctx, git.Range{Tips: []string{tip}, Hidden: []string{hidden}})
	if err == nil && len(commits) == 0 {
		err = fmt.Errorf("the range %s has no commits", rev)
	}
	return commits, err
}

// Names looks many revisions up at once, where each would take two calls of git.
type Names struct {
	repo    *git.Repo
	hashes  map[string]string
	commits map[string]git.Commit
}

// LookUp reads ahead what the revisions name.
func LookUp(ctx context.Context, repo *git.Repo, revs []string) (Names, error) {
	hashes, err := repo.ResolveAll(ctx, revs)
	if err != nil {
		return Names{}, err
	}
	names := Names{repo: repo, hashes: hashes, commits: map[string]git.Commit{}}
	commits, err := repo.Commits(ctx, slices.Collect(maps.Values(hashes))...)
	for _, c := range commits {
		names.commits[c.Hash] = c
	}
	return names, err
}

// Commits is [CommitsNamed]. It asks git only about ranges, rare forms and unknown names.
func (n Names) Commits(ctx context.Context, rev string) ([]git.Commit, error) {
	if c, known := n.commits[n.hashes[rev]]; known {
		return []git.Commit{c}, nil
	}
	return CommitsNamed(ctx, n.repo, rev)
}
