package edits

import (
	"context"
	"errors"

	"github.com/git-culprit/git-culprit/cmd/internal/inputs/rebased"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
)

// A Rebase moved a branch from Base to Upstream, where it ends at After.
type Rebase struct {
	Base, Upstream, After string
	// Ways put the branch's work on top of a commit of upstream, the best first.
	Ways []state.Edit
}

// Rebase returns nil unless the bad end has the good end's own commits, rebased.
func (m *Maker) Rebase(ctx context.Context, good state.End, bad string) (*Rebase, error) {
	return m.rebases.get(good.Commit+bad, func() (*Rebase, error) {
		moved, err := rebased.Find(ctx, m.repo, good, bad)
		if moved == nil {
			return nil, err
		}
		patches, err := moved.Work(ctx, m.repo)
		if len(patches) == 0 {
			return nil, err
		}
		found := &Rebase{Base: moved.Base, Upstream: moved.Upstream, After: moved.After}
		for _, patch := range patches {
			m.branches.put(patch.Commit, patch)
			found.Ways = append(found.Ways, state.Edit{Kind: state.BranchEdit, ID: patch.Commit, From: moved.Base, To: moved.Before})
		}
		return found, nil
	})
}

func (m *Maker) applyBranch(e state.Edit, code *worktree.Probe) error {
	patch, isKnown := m.branches[e.ID]
	if !isKnown {
		return errors.New("no rebase lies between the ends")
	}
	code.Patches = append(code.Patches, patch)
	return nil
}
