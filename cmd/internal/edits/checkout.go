package edits

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/inputs"
	"github.com/git-culprit/git-culprit/cmd/internal/places"
	"github.com/git-culprit/git-culprit/cmd/internal/project"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// This file has the edits that tie a search to what the user saw in their checkout.

// Reference returns the edit that makes a probe of a commit a copy of the checkout. It returns nil
// if any probe is that already, or if probes cannot see the checkout.
func (m *Maker) Reference(ctx context.Context, commit string) (*state.Edit, error) {
	return m.references.get(commit, func() (*state.Edit, error) {
		s, t := m.session, &m.session.Settings
		if t.NoCheckout || len(t.Launchers) > 0 || s.Root == "" {
			return nil, nil
		}
		request, err := inputs.ProjectRequest(ctx, m.repo, s)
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
func (m *Maker) IsCheckedOut(ctx context.Context, commit string) bool {
	head, _ := m.heads.get("", func() (string, error) { return m.repo.Resolve(ctx, "HEAD") })
	return head == commit && places.Checkout(m.repo, m.session) == m.repo.Root
}

// Inputs returns the edit that lends probes some untracked paths of the checkout. It leaves out
// programs, which are of today's code, and returns nil if nothing is left.
func (m *Maker) Inputs(names []string) *state.Edit {
	root := places.Checkout(m.repo, m.session)
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return files.IsBuildOutput(filepath.Join(root, name)) })
	if len(names) == 0 || m.session.Settings.NoSetup {
		return nil
	}
	return &state.Edit{Kind: state.InputsEdit, ID: digestOf(names), Paths: names}
}

// Lacks reports that a relative path, from the check's folder, leads to nothing in the checkout.
func (m *Maker) Lacks(name string) bool {
	return !filepath.IsAbs(name) && !files.Exists(filepath.Join(places.Checkout(m.repo, m.session), m.session.Subdir, name))
}

// KeptHere lists the ignored paths of the checkout that the session's workers do not get.
func (m *Maker) KeptHere(ctx context.Context) ([]string, error) {
	return m.changed.get("kept", func() ([]string, error) { return inputs.KeptHere(ctx, m.repo, m.session) })
}

// A Spoiling overwrites the sources of a commit with nonsense.
type Spoiling struct {
	Edit state.Edit
	// Sources are sorted.
	Sources []string
	// Escapes says that a script of the check leads to the real checkout.
	Escapes bool
}

// Spoil returns nil if a commit has no sources but those that are to be spared.
func (m *Maker) Spoil(ctx context.Context, commit string, spared []string) (*Spoiling, error) {
	edit := state.Edit{Kind: state.SpoilEdit, ID: digestOf(spared), Paths: spared}
	return m.spoilings.get(commit+edit.ID+string(m.session.Place), func() (*Spoiling, error) {
		request := project.Request{Repo: m.repo, Check: inputs.Commands(m.repo, m.session)}
		request.Check.SamePath = m.session.Place == state.InView
		entries, err := m.repo.Entries(ctx, commit)
		sources, escapes := project.Sources(request, slices.Sorted(maps.Keys(entries)))
		sources = slices.DeleteFunc(sources, func(name string) bool {
			return !entries[name].IsFile() || slices.Contains(spared, name)
		})
		if len(sources) == 0 {
			return nil, err
		}
		return &Spoiling{Edit: edit, Sources: sources, Escapes: escapes}, nil
	})
}

// Changed lists the files that differ between two commits.
func (m *Maker) Changed(ctx context.Context, from, to string) ([]string, error) {
	return m.changed.get(from+to, func() (names []string, err error) {
		changes, err := m.repo.Changes(ctx, from, to)
		for _, change := range changes {
			names = append(names, change.Path)
		}
		return names, err
	})
}

func (m *Maker) applySpoiling(ctx context.Context, e state.Edit, code *worktree.Probe) error {
	spoiling, err := m.Spoil(ctx, code.Commit, e.Paths)
	if spoiling != nil {
		code.Spoiled = spoiling.Sources
	}
	return err
}

func digestOf(names []string) string {
	return fmt.Sprintf("%.4x", sha256.Sum256([]byte(strings.Join(names, "\x00"))))
}
