package edits

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/hunks"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// Revert returns the edit that undoes some hunks of a change on later code, or with none given
// all of them.
func (c *Change) Revert(chosen ...int) state.Edit {
	e := state.Edit{Kind: state.RevertEdit, ID: c.To, From: c.From, To: c.To}
	e.Label = "with " + text.Short(c.To) + " reverted"
	if len(chosen) > 0 && len(chosen) < c.Len() {
		e.Hunks = string(bisect.SubsetOf(chosen))
		e.ID += " " + e.Hunks
		e.Label = "with " + text.Count(len(chosen), "hunk") + " of " + text.Short(c.To) + " reverted"
	}
	return e
}

// A Reversal is some code with a change undone, as far as that goes. A file in which it
// conflicts is left alone, as that is often only a changelog.
type Reversal struct {
	// Commit has the result. It is "" if the change conflicts everywhere.
	Commit    string
	Conflicts []string
}

// Reversal makes a revert in the files of a commit. It follows files that were renamed since.
func (m *Maker) Reversal(ctx context.Context, on string, e state.Edit) (Reversal, error) {
	return m.reversals.get(on+e.ID, func() (Reversal, error) {
		before, after, err := m.undoing(ctx, on, e)
		if err == nil && e.Overwrites {
			err = m.overwrite(ctx, on, before, after)
		}
		if err != nil {
			return Reversal{}, err
		}
		patch, err := m.repo.DiffEntries(ctx, before, after)
		if err != nil {
			return Reversal{}, err
		}
		diff, err := hunks.Parse(patch)
		if err != nil {
			return Reversal{}, err
		}
		r := Reversal{Commit: on}
		err = m.applyWhatFits(ctx, &r, diff, diff.ByFile())
		if r.Commit == on && len(r.Conflicts) > 0 {
			r.Commit = ""
		}
		return r, err
	})
}

// undoing returns the files that a revert changes, with the names that they have in a later commit.
func (m *Maker) undoing(ctx context.Context, on string, e state.Edit) (before, after map[string]git.Entry, err error) {
	without, err := m.without(ctx, e)
	if err != nil {
		return nil, nil, err
	}
	before, errBefore := m.repo.Entries(ctx, e.To)
	after, errAfter := m.repo.Entries(ctx, without)
	since, errSince := m.repo.Changes(ctx, e.To, on)
	if err := errors.Join(errBefore, errAfter, errSince); err != nil {
		return nil, nil, err
	}
	for path, entry := range maps.Clone(before) {
		if after[path] == entry {
			delete(before, path)
			delete(after, path)
		}
	}
	for _, renamed := range since {
		for _, entries := range []map[string]git.Entry{before, after} {
			if entry, has := entries[renamed.From]; has {
				delete(entries, renamed.From)
				entries[renamed.Path] = entry
			}
		}
	}
	return before, after, nil
}

// without returns the reverted commit as it would be without the hunks of a revert.
func (m *Maker) without(ctx context.Context, e state.Edit) (string, error) {
	change, err := m.change(ctx, e.From, e.To)
	if err != nil || e.Hunks == "" {
		return e.From, err
	}
	kept, err := change.others(e.Hunks)
	if err != nil {
		return "", err
	}
	if e.From == emptyTrees[len(e.From)] {
		// A patch is applied to a commit.
		if e.From, err = m.repo.Undo(ctx, e.To, e.From); err != nil {
			return "", err
		}
	}
	return m.repo.Patched(ctx, e.From, change.Patch(kept))
}

// applyWhatFits applies the hunks of some files, and halves those until it has the ones that conflict.
func (m *Maker) applyWhatFits(ctx context.Context, r *Reversal, diff *hunks.Diff, files [][]int) error {
	patched, err := m.repo.Patched(ctx, r.Commit, diff.Patch(slices.Concat(files...)))
	switch {
	case !errors.Is(err, git.ErrConflict):
		r.Commit = patched
		return err
	case len(files) == 1:
		r.Conflicts = append(r.Conflicts, diff.Paths(files[0])...)
		return nil
	}
	if err := m.applyWhatFits(ctx, r, diff, files[:len(files)/2]); err != nil {
		return err
	}
	return m.applyWhatFits(ctx, r, diff, files[len(files)/2:])
}

func (m *Maker) applyRevert(ctx context.Context, e state.Edit, code *worktree.Probe) error {
	return m.rewrite(ctx, code, func(on string) (string, error) {
		r, err := m.Reversal(ctx, on, e)
		if err == nil && r.Commit == "" {
			err = git.ErrConflict
		}
		return r.Commit, err
	})
}

// rewrite replaces a probe's diff. change gets a commit with the files that it gave, and returns
// one with those that it is to give.
func (m *Maker) rewrite(ctx context.Context, code *worktree.Probe, change func(commit string) (string, error)) error {
	commit, err := m.patched(ctx, code.Commit, code.Diff)
	if err == nil {
		commit, err = change(commit)
	}
	if err == nil {
		code.Diff, err = m.repo.Diff(ctx, code.Commit, commit)
	}
	return err
}

func (m *Maker) patched(ctx context.Context, commit string, patch []byte) (string, error) {
	if len(patch) == 0 {
		return commit, nil
	}
	return m.repo.Patched(ctx, commit, patch)
}

// UndoCommit returns a commit that reverts a change, for use as a patch in another search.
func (m *Maker) UndoCommit(ctx context.Context, c *Change) (string, error) {
	return m.repo.Undo(ctx, c.To, c.From)
}
