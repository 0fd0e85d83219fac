package edits

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/project"
	"github.com/git-culprit/git-culprit/state"
)

// AsItStands returns the trial of the user's HEAD with their uncommitted changes. Those are
// today's, and need not be the ones that the search was given.
func (m *Maker) AsItStands(ctx context.Context) (state.Trial, error) {
	return m.checkouts.get("", func() (state.Trial, error) {
		t := &m.session.Settings
		head, err := m.repo.Resolve(ctx, "HEAD")
		trial := state.Trial{Commit: head}
		if err != nil || t.NoUncommitted {
			return trial, err
		}
		work, err := m.repo.Uncommitted(ctx, head, slices.Concat(t.Copy, t.Link), project.IsBuildOutput)
		if err != nil || len(work.Patch) == 0 {
			return trial, err
		}
		change, err := m.Patching(ctx, head, work.Patch)
		if err != nil {
			return trial, fmt.Errorf("read the uncommitted changes: %w", err)
		}
		all := change.Part(bisect.SubsetOf(slices.Concat(change.ByFile()...)))
		all.Label = "your checkout as it stands"
		return trial.First(all), nil
	})
}

// Patching returns the change that a patch makes to a commit.
func (m *Maker) Patching(ctx context.Context, commit string, patch []byte) (*Change, error) {
	patched, err := m.repo.Patched(ctx, commit, patch)
	if err != nil {
		return nil, err
	}
	return m.change(ctx, commit, patched)
}

// Redo returns the edit that makes a change on later code, by reverting its reverse.
func (c *Change) Redo(label string) state.Edit {
	return state.Edit{Kind: state.RevertEdit, ID: c.Digest, From: c.To, To: c.From, Label: label}
}

// KeepCure writes the patch that leads from one trial's files to another's, and returns it.
func (m *Maker) KeepCure(ctx context.Context, sick, cured state.Trial) (state.Cure, error) {
	const name = "fix.patch"
	from, err := m.CommitOf(ctx, sick)
	if err != nil {
		return state.Cure{}, err
	}
	to, err := m.CommitOf(ctx, cured)
	if err != nil {
		return state.Cure{}, err
	}
	patch, err := m.repo.Diff(ctx, from, to)
	if err != nil {
		return state.Cure{}, err
	}
	return state.Cure{Patch: string(patch), PatchFile: filepath.Join(m.outputDir, name)}, m.Keep(name, patch)
}
