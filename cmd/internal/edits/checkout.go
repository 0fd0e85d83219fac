package edits

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/failure"
	"github.com/git-culprit/git-culprit/cmd/internal/inputs"
	"github.com/git-culprit/git-culprit/cmd/internal/places"
	"github.com/git-culprit/git-culprit/cmd/internal/project"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/files"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// A Checkout has the edits that tie a search to what the user saw in their own files.
type Checkout struct {
	*Maker
	references memo[*state.Edit]
	heads      memo[string]
	paths      memo[[]string]
	excerpts   memo[[]string]
	diffs      memo[[]git.Change]
}

// Reference returns the edit that makes a probe of a commit a copy of the checkout. It returns nil
// if any probe is that already, or if probes cannot see the checkout.
func (c *Checkout) Reference(ctx context.Context, commit string) (*state.Edit, error) {
	return c.references.get(commit, func() (*state.Edit, error) {
		s, t := c.session, &c.session.Settings
		if t.NoCheckout || len(t.Launchers) > 0 || s.Root == "" {
			return nil, nil
		}
		request, err := inputs.ProjectRequest(ctx, c.repo, s)
		if err != nil {
			return nil, err
		}
		status, err := request.Repo.Status(ctx)
		if err != nil {
			return nil, err
		}
		matters := func(name string) bool {
			return !project.IsCache(name) && !files.WithinAny(name, slices.Concat(s.Carried.Copy, t.Link))
		}
		head, _ := request.Repo.Resolve(ctx, "HEAD") // Without one, nothing is a change to the commit.
		hasWork := len(status.Edited) > 0 || slices.ContainsFunc(status.Untracked, matters)
		switch {
		case !files.Exists(filepath.Join(request.Repo.GitDir, "index")):
			// Nothing is checked out, as after `git clone --no-checkout`.
		case hasWork && head == commit && !t.NoUncommitted:
			return &state.Edit{Kind: state.CheckoutEdit, ID: state.NotCommitted, To: state.NotCommitted}, nil
		case request.Check.ShowIgnored && slices.ContainsFunc(status.Ignored, matters):
			return &state.Edit{Kind: state.CheckoutEdit, ID: "ignored"}, nil
		}
		return nil, nil
	})
}

// IsCheckedOut reports that a commit is the HEAD of the session's checkout.
func (c *Checkout) IsCheckedOut(ctx context.Context, commit string) bool {
	head, _ := c.heads.get("", func() (string, error) { return c.repo.Resolve(ctx, "HEAD") })
	return head == commit && places.Checkout(c.repo, c.session) == c.repo.Root
}

// Inputs returns the edit that lends probes some untracked paths of the checkout. It leaves out
// programs, which are of today's code, and returns nil if nothing is left.
func (c *Checkout) Inputs(names []string) *state.Edit {
	root := places.Checkout(c.repo, c.session)
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return project.IsBuildOutput(filepath.Join(root, name)) })
	if len(names) == 0 || c.session.Settings.NoSetup {
		return nil
	}
	return &state.Edit{Kind: state.InputsEdit, ID: digestOf(names), Paths: names}
}

// Lacks reports that a relative path, from the check's folder, leads to nothing in the checkout.
func (c *Checkout) Lacks(name string) bool {
	return !filepath.IsAbs(name) && !files.Exists(filepath.Join(places.Checkout(c.repo, c.session), c.session.Subdir, name))
}

// Ignored is [inputs.Ignored].
func (c *Checkout) Ignored(ctx context.Context) ([]string, error) {
	return c.paths.get("ignored", func() ([]string, error) { return inputs.Ignored(ctx, c.repo, c.session) })
}

// Changes lists the files that differ between two commits.
func (c *Checkout) Changes(ctx context.Context, from, to string) ([]git.Change, error) {
	return c.diffs.get(from+to, func() ([]git.Change, error) { return c.repo.Changes(ctx, from, to) })
}

func digestOf(names []string) string {
	return fmt.Sprintf("%.4x", sha256.Sum256([]byte(strings.Join(names, "\x00"))))
}

// Excerpt returns the text of some lines in a run's output. It is empty if that is gone.
func (c *Checkout) Excerpt(output string, lines failure.NewLines) []string {
	excerpt, _ := c.excerpts.get(output, func() ([]string, error) {
		printed, err := os.ReadFile(filepath.Join(c.outputDir, output))
		return lines.Excerpt(printed, c.repo.Root), err
	})
	return excerpt
}
