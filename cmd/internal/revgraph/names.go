package revgraph

import (
	"context"
	"maps"
	"slices"

	"github.com/git-culprit/git-culprit/worktree/git"
)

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
