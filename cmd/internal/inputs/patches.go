package inputs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/revgraph"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/git"
)

const maxPatchSize = 256 << 20

// findPatches reads what --patch names. A revision means what it meant at first, for as
// long as the same ones are given.
func (c *Captured) findPatches(ctx context.Context) error {
	names, saved := c.session.Settings.Patch, c.session.Carried.Patches
	same := slices.EqualFunc(names, saved, func(name string, p state.Patch) bool { return name == p.Name || p.Commit == "" })
	for i, name := range names {
		var patch worktree.Patch
		var err error
		switch {
		case same && saved[i].Commit != "":
			patch, err = savedPatch(c.repo, c.session, saved[i])
		case filepath.IsAbs(name):
			patch, err = patchFromFile(ctx, c.repo, name)
		default:
			patch, err = patchFromCommit(ctx, c.repo, name)
		}
		if err != nil {
			return fmt.Errorf("--patch %s: %w", name, err)
		}
		c.patches = append(c.patches, patch)
	}
	return nil
}

func savedPatch(repo *git.Repo, s *state.Session, p state.Patch) (worktree.Patch, error) {
	diff, err := os.ReadFile(filepath.Join(filesDir(repo, s), p.File))
	return worktree.Patch{Name: p.Name, Commit: p.Commit, Diff: diff}, err
}

func patchFromFile(ctx context.Context, repo *git.Repo, name string) (worktree.Patch, error) {
	data, err := text.ReadFile(name, maxPatchSize)
	if err != nil {
		return worktree.Patch{}, err
	}
	diff := text.Decode(data)
	// Git ends hunk headers with a bare newline, so a CR there is an editor's.
	_, hunks, _ := strings.Cut(diff, "\n@@ ")
	if strings.Index(hunks, "\r\n") == strings.Index(hunks, "\n")-1 {
		diff = strings.ReplaceAll(diff, "\r\n", "\n")
	}
	if !strings.HasSuffix(diff, "\n") {
		diff += "\n"
	}
	return worktree.Patch{Name: filepath.Base(name), Diff: []byte(diff)}, repo.CheckPatch(ctx, diff)
}

func patchFromCommit(ctx context.Context, repo *git.Repo, name string) (worktree.Patch, error) {
	commit, err := revgraph.Resolve(ctx, repo, name)
	if err != nil {
		return worktree.Patch{}, advice.With(err, "--patch takes a commit, or a file with a diff")
	}
	parent, err := repo.Resolve(ctx, commit+"^")
	if err != nil {
		return worktree.Patch{}, errors.New("that commit has no parent to compare it with")
	}
	diff, err := repo.Diff(ctx, parent, commit)
	if err == nil && len(diff) == 0 {
		err = errors.New("that commit changes nothing")
	}
	return worktree.Patch{Name: name, Commit: commit, Diff: diff}, err
}
