package edits

import (
	"context"
	"path"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/inputs/newtest"
	"github.com/git-culprit/git-culprit/cmd/internal/project"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
)

// Pieces lists the runs of lines that a commit changes in product code.
func (m *Maker) Pieces(ctx context.Context, commit string) (pieces []int, err error) {
	change, err := m.byLine(ctx, commit)
	if err != nil {
		return nil, err
	}
	return change.In(slices.DeleteFunc(change.Names(), func(name string) bool { return !MayBeProduct(name) })), nil
}

// MayBeProduct reports that a file is named neither like a test nor like a setting.
func MayBeProduct(name string) bool {
	return path.Ext(name) != "" && !project.IsSetting(name) && !newtest.IsForTests(name)
}

// AllBut returns the edit that gives a commit's parent all of its change but some of the pieces.
func AllBut(commit string, pieces []int) state.Edit {
	left := string(bisect.SubsetOf(pieces))
	return state.Edit{Kind: state.PartEdit, ID: commit + " " + left, To: commit, Hunks: left, Label: "with a part of " + text.Short(commit)}
}

func (m *Maker) byLine(ctx context.Context, commit string) (*Change, error) {
	return m.diffs.get(commit, func() (*Change, error) { return changeIn(ctx, m.repo.ByLine(), commit+"^", commit) })
}

// withPart returns a commit with the files that an edit from [AllBut] gives.
func (m *Maker) withPart(ctx context.Context, e state.Edit) (string, error) {
	return m.assembled.get(e.ID, func() (string, error) {
		change, err := m.byLine(ctx, e.To)
		if err != nil {
			return "", err
		}
		kept, err := change.others(e.Hunks)
		if err != nil {
			return "", err
		}
		return m.repo.ByLine().Patched(ctx, change.From, change.Patch(kept))
	})
}

func (m *Maker) applyPart(ctx context.Context, e state.Edit, code *worktree.Probe) error {
	part, err := m.withPart(ctx, e)
	if err != nil {
		return err
	}
	diff, err := m.repo.Diff(ctx, e.To+"^", part)
	if len(diff) > 0 {
		code.Patches = append(code.Patches, worktree.Patch{Name: text.Short(e.To), Diff: diff})
	}
	return err
}

// RevertRest returns the edit that undoes, on later code, the pieces that one from [AllBut] leaves out.
func (m *Maker) RevertRest(ctx context.Context, e state.Edit) (state.Edit, error) {
	part, err := m.withPart(ctx, e)
	label := "with some lines of " + text.Short(e.To) + " reverted"
	return state.Edit{Kind: state.RevertEdit, ID: "rest of " + e.ID, From: part, To: e.To, Label: label}, err
}
