package edits

import (
	"context"
	"errors"
	"maps"

	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// Overwriting returns a revert that wins over later commits, or nil if it fits a trial as it is.
func (m *Maker) Overwriting(ctx context.Context, on state.Trial, revert state.Edit) (*state.Edit, error) {
	commit, err := m.CommitOf(ctx, on)
	if err != nil {
		return nil, err
	}
	plain, err := m.Reversal(ctx, commit, revert)
	if err != nil || len(plain.Conflicts) == 0 {
		return nil, err
	}
	revert.Overwrites = true
	revert.ID += " overwriting"
	revert.Label += ", in place of later changes to those lines"
	return &revert, nil
}

// overwrite turns the change from some files to others into one that fits a commit. Files that
// differ from the user's HEAD are left to conflict, as no commit has what would be lost.
func (m *Maker) overwrite(ctx context.Context, on string, before, after map[string]git.Entry) error {
	today, errToday := m.repo.Entries(ctx, on)
	committed, errCommitted := m.repo.Entries(ctx, "HEAD")
	if err := errors.Join(errToday, errCommitted); err != nil {
		return err
	}
	for name, base := range maps.Clone(before) {
		ours, theirs := today[name], after[name]
		if !base.IsFile() || !ours.IsFile() || !theirs.IsFile() || ours != committed[name] {
			continue
		}
		switch hash, err := m.overwritten(ctx, base, ours, theirs); {
		case errors.Is(err, git.ErrConflict): // It is no text.
		case err != nil:
			return err
		default:
			before[name] = ours
			after[name] = git.Entry{Mode: ours.Mode, Hash: hash}
		}
	}
	return nil
}

func (m *Maker) overwritten(ctx context.Context, base, ours, theirs git.Entry) (hash string, err error) {
	baseText, errBase := m.repo.ReadBlob(ctx, base.Hash)
	ourText, errOurs := m.repo.ReadBlob(ctx, ours.Hash)
	theirText, errTheirs := m.repo.ReadBlob(ctx, theirs.Hash)
	if err := errors.Join(errBase, errOurs, errTheirs); err != nil {
		return "", err
	}
	merged, err := m.repo.OverwriteText(ctx, baseText, ourText, theirText)
	if err != nil {
		return "", err
	}
	return m.repo.WriteBlob(ctx, merged)
}
