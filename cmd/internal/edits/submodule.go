package edits

import (
	"cmp"
	"context"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/revgraph"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// A Submodule is one that some hunks move forward.
type Submodule struct {
	git.Move
	// Maker works in its repository.
	Maker *Maker
	// History leads up to where it moves, and Bases are the newest commits that it had before.
	History *revgraph.History
	Bases   []string
}

// Moved returns the first submodule that some hunks move forward, and whose commits are at hand.
// It returns nil if there is none.
func (m *Maker) Moved(ctx context.Context, change *Change, chosen []int) (*Submodule, error) {
	paths := change.Paths(chosen)
	return m.moved.get(change.To+change.Part(bisect.SubsetOf(chosen)).ID, func() (*Submodule, error) {
		moves, err := m.repo.Moves(ctx, change.From, change.To)
		first := slices.IndexFunc(moves, func(m git.Move) bool { return len(m.Commits) > 0 && slices.Contains(paths, m.Path) })
		if err != nil || first < 0 {
			return nil, err
		}
		s := &Submodule{Move: moves[first]}
		repo, err := m.repo.OpenMoved(ctx, change.To, s.Move)
		if repo == nil {
			return nil, err
		}
		s.Maker = &Maker{repo: repo, session: m.session, outputDir: m.outputDir}
		m.submodules.put(s.Path, s.Maker)
		if s.History, err = revgraph.Read(ctx, repo, git.Range{Tips: []string{s.To}}); err != nil {
			return nil, err
		}
		s.Bases, err = repo.MergeBases(ctx, s.From, s.To)
		return s, err
	})
}

func (m *Maker) applySubmodule(ctx context.Context, e state.Edit, code *worktree.Probe) error {
	inner, err := m.submodules[e.Path].CommitOf(ctx, *e.Inner)
	if err != nil {
		return err
	}
	return m.rewrite(ctx, code, func(outer string) (string, error) {
		entries, err := m.repo.Entries(ctx, outer)
		if err != nil {
			return "", err
		}
		move, err := m.repo.MoveDiff(ctx, e.Path, entries[e.Path].Hash, inner)
		if err != nil {
			return "", err
		}
		return m.patched(ctx, outer, move)
	})
}

// CommitOf returns a commit with the files of a trial, apart from repairs. It returns
// [git.ErrConflict] if they cannot be put together.
func (m *Maker) CommitOf(ctx context.Context, t state.Trial) (string, error) {
	return m.assembled.get(t.Whole().Key(), func() (string, error) {
		code := worktree.Probe{Commit: t.Commit, Onto: t.Onto}
		if err := m.Apply(ctx, t.Whole(), &code); err != nil {
			return "", err
		}
		commit, err := m.merged(ctx, t.Commit, t.Onto)
		if err != nil {
			return "", err
		}
		return m.patched(ctx, commit, code.Diff)
	})
}

// merged returns a commit with the files of one merged onto another, which may be "".
func (m *Maker) merged(ctx context.Context, commit, onto string) (string, error) {
	if onto == "" {
		return commit, nil
	}
	bases, err := m.repo.MergeBases(ctx, commit, onto)
	if err != nil || len(bases) == 0 {
		return "", cmp.Or(err, git.ErrConflict)
	}
	diff, err := m.repo.Diff(ctx, bases[0], commit)
	if err != nil {
		return "", err
	}
	return m.repo.Patched(ctx, onto, diff)
}
