package edits

import (
	"context"
	"errors"
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/inputs"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
)

var errNoWork = errors.New("the session no longer has the uncommitted changes")

// Work returns the edit that gives the bad end all of the user's uncommitted changes, or nil if
// there are none. The first call takes them from the checkout.
func (m *Maker) Work(ctx context.Context) (*state.Edit, error) {
	work, err := m.snapshot(ctx)
	if work == nil {
		return nil, err
	}
	return &state.Edit{Kind: state.WorkEdit, ID: work.ID, From: m.session.New.Commit, To: state.NotCommitted}, nil
}

func (m *Maker) snapshot(ctx context.Context) (*inputs.Work, error) {
	return m.work.get("", func() (*inputs.Work, error) { return inputs.NeedWork(ctx, m.repo, m.session) })
}

// Resolve returns the commit that an edit's From or To stands for. The one for
// [state.NotCommitted] is among the private objects, which probes do not see.
func (m *Maker) Resolve(ctx context.Context, name string) (string, error) {
	if name != state.NotCommitted {
		return name, nil
	}
	work, err := m.snapshot(ctx)
	if work == nil {
		return "", errors.Join(errNoWork, err)
	}
	return work.Commit, nil
}

func (m *Maker) applyWork(ctx context.Context, code *worktree.Probe) error {
	work, err := m.snapshot(ctx)
	if work == nil {
		return errors.Join(errNoWork, err)
	}
	code.Diff = slices.Concat(work.Patch, code.Diff)
	return nil
}
