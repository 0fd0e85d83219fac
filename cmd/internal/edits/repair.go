package edits

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// Repairs cuts a commit that mended the build three ways, the smallest first: its hunks in the
// files that the errors name, those in the files that the broken commits left alone, which
// cannot conflict, and all.
func (m *Maker) Repairs(ctx context.Context, firstBroken, fixer string, named []string) ([]state.Edit, error) {
	return m.repairs.get(firstBroken+fixer+strings.Join(named, "\x00"), func() ([]state.Edit, error) {
		diff, _, err := m.ChangeBy(ctx, fixer)
		if err != nil {
			return nil, err
		}
		changes, err := m.repo.Changes(ctx, firstBroken, fixer+"^")
		if err != nil {
			return nil, err
		}
		isQuiet := func(name string) bool {
			return !slices.ContainsFunc(changes, func(c git.Change) bool { return c.Path == name })
		}
		isNamed := func(name string) bool { return slices.Contains(named, name) }

		var repairs []state.Edit
		for _, keeps := range []func(string) bool{isNamed, isQuiet, func(string) bool { return true }} {
			var chosen []int
			for hunk := range diff.Len() {
				if slices.ContainsFunc(diff.Paths([]int{hunk}), keeps) {
					chosen = append(chosen, hunk)
				}
			}
			id := fmt.Sprintf("%s %.4x", text.Short(fixer), sha256.Sum256(diff.Patch(chosen)))
			edit := state.Edit{Kind: state.RepairEdit, ID: id, To: fixer, Hunks: string(bisect.SubsetOf(chosen)), Paths: diff.Paths(chosen)}
			if len(chosen) > 0 && !slices.ContainsFunc(repairs, edit.Is) {
				repairs = append(repairs, edit)
			}
		}
		return repairs, nil
	})
}

func (m *Maker) applyRepair(ctx context.Context, e state.Edit, code *worktree.Probe) error {
	diff, _, err := m.ChangeBy(ctx, e.To)
	if err != nil {
		return err
	}
	chosen, err := bisect.Subset(e.Hunks).Indexes(diff.Len())
	if err != nil {
		return err
	}
	code.Patches = append(code.Patches, worktree.Patch{Name: text.Short(e.To), Diff: diff.Patch(chosen)})
	return nil
}
