// Package submodule lets a search go on inside a submodule that the culprit moves.
//
// The check needs the whole project. So a commit of the submodule is probed as the
// culprit's parent, with a patch that points the submodule at that commit.
package submodule

import (
	"bytes"
	"context"
	"path"
	"slices"

	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// A Level is the project's repository, or that of a submodule at any depth.
type Level struct {
	Repo *git.Repo
	// Path leads there from the top of the project. The submodule moves From one commit To another.
	Path, From, To string

	outer *Level
	// name is the path in the outer level, where the move is made on the commit base
	// along with the patch rest.
	name, base string
	rest       []byte
}

// Top returns the level of the project itself.
func Top(repo *git.Repo) *Level { return &Level{Repo: repo} }

// MayMove is a quick way to rule out that a patch moves a submodule.
func MayMove(patch []byte) bool { return bytes.Contains(patch, []byte("\n+Subproject commit ")) }

// Enter returns the first submodule that a patch for a commit moves forward, and whose
// commits are at hand. It returns nil if there is none.
func (l *Level) Enter(ctx context.Context, base string, patch []byte) (*Level, error) {
	patched, err := l.Repo.Patched(ctx, base, patch)
	if err != nil {
		return nil, err
	}
	moves, err := l.Repo.Moves(ctx, base, patched)
	first := slices.IndexFunc(moves, func(m git.Move) bool { return len(m.Commits) > 0 })
	if err != nil || first < 0 {
		return nil, err
	}
	move := moves[first]
	repo, err := l.Repo.OpenMoved(ctx, patched, move)
	if repo == nil {
		return nil, err
	}
	inner := &Level{
		Repo: repo, Path: path.Join(l.Path, move.Path), From: move.From, To: move.To,
		outer: l, name: move.Path, base: base,
	}
	back, err := l.Repo.MoveDiff(ctx, move.Path, move.To, move.From)
	if err != nil {
		return nil, err
	}
	unmoved, err := l.Repo.Patched(ctx, patched, back)
	if err != nil {
		return nil, err
	}
	inner.rest, err = l.Repo.Diff(ctx, base, unmoved)
	return inner, err
}

// Lift turns a probe of this level's commits into one of the project. It returns
// [git.ErrConflict] if the code cannot be put together.
func (l *Level) Lift(ctx context.Context, p worktree.Probe) (worktree.Probe, error) {
	if l.outer == nil {
		return p, nil
	}
	commit, err := l.assemble(ctx, p)
	if err != nil {
		return p, err
	}
	move, err := l.outer.Repo.MoveDiff(ctx, l.name, l.From, commit)
	if err != nil {
		return p, err
	}
	p.Commit = l.base
	p.Onto = ""
	p.Revert = ""
	p.Diff = slices.Concat(l.rest, move)
	return l.outer.Lift(ctx, p)
}

// assemble makes a commit of a probe's code, as a submodule can point at nothing else.
func (l *Level) assemble(ctx context.Context, p worktree.Probe) (string, error) {
	commit := p.Commit
	if p.Onto != "" {
		bases, err := l.Repo.MergeBases(ctx, p.Commit, p.Onto)
		if err != nil {
			return "", err
		}
		if len(bases) == 0 {
			return "", git.ErrConflict
		}
		if commit, err = l.carry(ctx, p.Onto, bases[0], p.Commit); err != nil {
			return "", err
		}
	}
	if p.Revert != "" {
		return l.carry(ctx, commit, p.Revert, p.Revert+"^")
	}
	if len(p.Diff) > 0 {
		return l.Repo.Patched(ctx, commit, p.Diff)
	}
	return commit, nil
}

// carry makes the change from one commit to another on top of a third.
func (l *Level) carry(ctx context.Context, onto, from, to string) (string, error) {
	diff, err := l.Repo.Diff(ctx, from, to)
	if err != nil {
		return "", err
	}
	return l.Repo.Patched(ctx, onto, diff)
}
