package inputs

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/places"
	"github.com/git-culprit/git-culprit/cmd/internal/project"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// uncommittedFile is among the session's output, as it may become part of the result.
const uncommittedFile = "uncommitted.patch"

// SaveUncommitted gives a session its snapshot of the user's uncommitted changes, if it
// may come to need one. Call it once, before the first probe.
func SaveUncommitted(ctx context.Context, repo *git.Repo, s *state.Session) error {
	t := &s.Settings
	looksForFailure := t.HasCheck() && !t.FindFix && t.Metric == "" && !t.OutputChanges
	isOff := s.HasFirstRules() || t.NoUncommitted || t.NoCheckout
	if isOff || !looksForFailure || places.Checkout(repo, s) != repo.Root {
		return nil
	}
	if head, _ := repo.Resolve(ctx, "HEAD"); head != s.New.Commit {
		return nil
	}
	work, err := repo.Uncommitted(ctx, s.New.Commit, slices.Concat(t.Copy, t.Link), project.IsBuildOutput)
	if err != nil {
		return fmt.Errorf("read the uncommitted changes: %w", err)
	}
	s.LeftOut = work.LeftOut
	if len(work.Patch) == 0 {
		return nil
	}
	dir := state.NewStore(repo.CommonDir).OutputDir(s.ID)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, uncommittedFile), work.Patch, 0o600); err != nil {
		return fmt.Errorf("keep the uncommitted changes: %w", err)
	}
	s.Snapshot = uncommittedFile
	return nil
}

// Work is a session's snapshot of the user's uncommitted changes.
type Work struct {
	// Patch applies to the bad end, and Commit is that end's child with it.
	Patch  []byte
	Commit string
}

// LoadWork makes the snapshot's commit anew, as no ref keeps that from being collected.
func LoadWork(ctx context.Context, repo *git.Repo, s *state.Session) (*Work, error) {
	patch, err := os.ReadFile(filepath.Join(state.NewStore(repo.CommonDir).OutputDir(s.ID), s.Snapshot))
	if err != nil {
		return nil, fmt.Errorf("read the session's copy of the uncommitted changes: %w", err)
	}
	commit, err := repo.Patched(ctx, s.New.Commit, patch)
	if err != nil {
		return nil, fmt.Errorf("apply the session's copy of the uncommitted changes: %w", err)
	}
	return &Work{Patch: patch, Commit: commit}, nil
}
