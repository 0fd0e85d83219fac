package edits

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/narrow"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// Select returns the selection that runs only some tests, or nil if the check cannot.
func (m *Maker) Select(ctx context.Context, tests []state.Test) (*state.Selection, error) {
	project, err := m.project(ctx)
	if _, canNarrow := narrow.To(tests, m.check(), project); !canNarrow || err != nil {
		return nil, err
	}
	digest := sha256.New()
	for _, test := range tests {
		fmt.Fprintln(digest, test.ID())
	}
	return &state.Selection{ID: fmt.Sprintf("%.4x", digest.Sum(nil)), Tests: state.Bare(tests)}, nil
}

func (m *Maker) check() narrow.Command {
	return narrow.Command{Args: m.session.Settings.Command, Script: m.session.Settings.Exec}
}

func (m *Maker) project(ctx context.Context) (narrow.Project, error) {
	project := narrow.Project{Getenv: os.Getenv}
	manifest, err := m.files.get("package.json", func() (*git.File, error) {
		return m.repo.File(ctx, m.session.New.Commit, path.Join(m.session.Subdir, "package.json"))
	})
	if manifest != nil {
		project.PackageJSON = manifest.Content
	}
	return project, err
}

func (m *Maker) applySelection(ctx context.Context, only *state.Selection, code *worktree.Probe) error {
	project, err := m.project(ctx)
	if err != nil {
		return err
	}
	command, _ := narrow.To(only.Tests, m.check(), project)
	// Naming the tests' files saves loading the others, but a test may have been moved.
	wasMoved := func(file string) bool {
		return m.hasFile(ctx, m.session.New.Commit, file) && !m.hasFile(ctx, code.Commit, file)
	}
	if wider, canWiden := narrow.InAnyFile(only.Tests, m.check(), project); canWiden && slices.ContainsFunc(narrow.Files(only.Tests), wasMoved) {
		command = wider
	}
	code.Command = command.Args
	code.Script = command.Script
	code.Env = append(code.Env, command.Env...)
	return nil
}

// hasFile reports whether git shows a file in a commit, from the check's folder.
func (m *Maker) hasFile(ctx context.Context, commit, name string) bool {
	entry, err := m.repo.Entry(ctx, commit, path.Join(m.session.Subdir, name))
	return err == nil && entry.IsFile()
}
