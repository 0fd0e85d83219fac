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
		ours := today[name]
		if ours != committed[name] {
			continue
		}
		switch hash, err := m.repo.OverwriteFile(ctx, base, ours, after[name]); {
		case errors.Is(err, git.ErrConflict): // It is no text file.
		case err != nil:
			return err
		default:
			before[name] = ours
			after[name] = git.Entry{Mode: ours.Mode, Hash: hash}
		}
	}
	return nil
}
