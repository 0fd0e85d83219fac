// Package rebased recognises a branch that worked before it was rebased.
//
// The good end is then the branch as it was, and the bad end has its commits again on
// top of a newer upstream. Upstream's commits lack the branch's work, so the check says
// nothing about them as they are. They have to be tested with that work on top.
package rebased

import (
	"context"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// maxCommits is how far down from either end the branch's commits are looked for.
const maxCommits = 1000

// A Rebase moved the commits in Base..Before to Upstream..After.
type Rebase struct {
	Base, Before    string
	Upstream, After string
}

// Find returns nil unless the bad end has the good end's own commits, rebased.
func Find(ctx context.Context, repo *git.Repo, good state.End, bad string) (*Rebase, error) {
	own, err := repo.Mainline(ctx, git.Range{Tips: []string{good.Commit}, Hidden: []string{bad}}, maxCommits)
	if err != nil || len(own) == 0 || len(own) == maxCommits {
		return nil, err
	}
	line, err := repo.Mainline(ctx, git.Range{Tips: []string{bad}, Hidden: []string{good.Commit}}, maxCommits)
	if err != nil {
		return nil, err
	}
	// A rebase keeps the author and the date, even where it edits a commit. Scripts make
	// many commits in one second, so the subject counts too.
	isCopy := func(c git.Commit) bool {
		return slices.ContainsFunc(own, func(o git.Commit) bool {
			return o.Author == c.Author && o.Date == c.Date && o.Subject == c.Subject
		})
	}
	newest := slices.IndexFunc(line, isCopy)
	if newest < 0 {
		return nil, nil
	}
	oldest := newest
	for oldest+1 < len(line) && isCopy(line[oldest+1]) {
		oldest++
	}
	// A release branch with some backports looks alike, but most of its commits are its own.
	fromReflog := strings.Contains(good.Name, "@{") || good.Name == "ORIG_HEAD"
	mostAreCopied := 2*(oldest-newest+1) > len(own)
	if !fromReflog && !mostAreCopied || len(line[oldest].Parents) == 0 {
		return nil, nil
	}
	upstream := line[oldest].Parents[0]
	bases, err := repo.MergeBases(ctx, good.Commit, upstream)
	if len(bases) != 1 || bases[0] == upstream {
		return nil, err
	}
	return &Rebase{Base: bases[0], Before: good.Commit, Upstream: upstream, After: line[newest].Hash}, nil
}

// Work returns the ways to put the branch's work on top of a commit of upstream, the
// best first. Each is one version of the work, which is merged in, and the other as the
// diff to fall back on. So a commit that the branch conflicted with can be tested, and
// its parent too.
func (r *Rebase) Work(ctx context.Context, repo *git.Repo) ([]worktree.Patch, error) {
	var versions []worktree.Patch
	for _, ends := range [][2]string{{r.Base, r.Before}, {r.Upstream, r.After}} {
		commit, err := repo.Squash(ctx, ends[0], ends[1])
		if err != nil {
			return nil, err
		}
		diff, err := repo.Diff(ctx, ends[0], ends[1])
		if err != nil || len(diff) == 0 {
			return nil, err
		}
		versions = append(versions, worktree.Patch{Commit: commit, Diff: diff})
	}
	const name = "with the branch's work"
	return []worktree.Patch{
		{Name: name, Commit: versions[0].Commit, Diff: versions[1].Diff},
		{Name: name, Commit: versions[1].Commit, Diff: versions[0].Diff},
	}, nil
}
