// Package inputs finds what a session carries into its probes, such as named files and
// patches, and keeps a copy so that later edits in the checkout do not change the search.
package inputs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/places"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/files"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// Captured is what a session is to carry into its probes, checked but not yet saved.
type Captured struct {
	// Named holds the untracked files that the command names.
	Named []string

	repo    *git.Repo
	session *state.Session
	root    string
	// from holds the checkout of each named file. A user who stands in a probe worktree
	// may have written one there.
	from map[string]string
	// scripts holds the command's own, as a commit has them, or nil for those to take
	// from the checkout.
	scripts map[string]*git.File
	patches []worktree.Patch
}

// Capture finds the inputs that a session's settings ask for, or imply.
func Capture(ctx context.Context, repo *git.Repo, s *state.Session) (*Captured, error) {
	c := &Captured{
		repo:    repo,
		session: s,
		root:    places.Checkout(repo, s),
		from:    map[string]string{},
		scripts: map[string]*git.File{},
	}
	if err := c.checkPaths(); err != nil {
		return nil, err
	}
	if err := c.findPatches(ctx); err != nil {
		return nil, err
	}
	return c, c.findNamedFiles(ctx)
}

// checkPaths refuses paths for --copy and --link that cannot work.
func (c *Captured) checkPaths() error {
	t := &c.session.Settings
	for _, name := range slices.Concat(t.Copy, t.Link) {
		if _, err := os.Stat(filepath.Join(c.root, name)); err != nil {
			return fmt.Errorf("cannot bring %s into probes: %w", name, errors.Unwrap(err))
		}
		for _, link := range t.Link {
			if files.Within(c.session.Subdir, link) {
				err := fmt.Errorf("--link %s would have the check run in your own checkout", link)
				return advice.With(err, "use --copy, or link only what the check needs")
			}
			if files.Within(name, link) && (name != link || slices.Contains(t.Copy, name)) {
				return fmt.Errorf("cannot bring %s into probes: --link %s covers it already", name, link)
			}
		}
	}
	return nil
}

// Covers reports whether --copy or --link brings a path of the checkout into probes.
func Covers(t *state.Settings, name string) bool {
	return files.WithinAny(name, slices.Concat(t.Copy, t.Link))
}
