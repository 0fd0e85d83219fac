package edits

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/narrow"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// Select returns the selection that runs only some tests, or nil if the check cannot.
func (m *Maker) Select(ctx context.Context, tests []state.Test) (*state.Selection, error) {
	if _, canNarrow := narrow.To(tests, m.check(), m.filesOf(ctx, m.session.New.Commit)); !canNarrow {
		return nil, nil
	}
	digest := sha256.New()
	for _, test := range tests {
		fmt.Fprintln(digest, test.ID())
	}
	return &state.Selection{ID: fmt.Sprintf("%.4x", digest.Sum(nil)), Tests: state.Bare(tests), IsPicked: narrow.Picks(tests, m.check())}, nil
}

func (m *Maker) check() narrow.Command {
	t := ledger.InForce(m.session)
	return narrow.Command{Args: t.Command, Script: t.Exec}
}

func (m *Maker) applySelection(ctx context.Context, only *state.Selection, code *worktree.Probe) error {
	to := narrow.To // Where this commit's scripts allow no selection, the whole check runs.
	switch {
	case only.IsList:
		to = narrow.Listing
	case only.IsInOrder:
		to = narrow.InOrder
	}
	command, canSelect := to(slices.Concat(only.Before, only.Tests), m.check(), m.filesOf(ctx, code.Commit))
	if only.IsInOrder && !canSelect {
		return git.ErrConflict
	}
	code.ListsTests = only.IsList
	code.Command = command.Args
	code.Script = command.Script
	code.Env = append(code.Env, command.Env...)
	return ctx.Err()
}

func (m *Maker) filesOf(ctx context.Context, commit string) committed {
	return committed{ctx: ctx, maker: m, commit: commit}
}

// committed is a commit's files, from the check's folder. One that git cannot show is not there,
// which only makes a selection wider.
type committed struct {
	ctx    context.Context
	maker  *Maker
	commit string
}

func (c committed) Has(name string) bool {
	name = path.Join(c.maker.session.Subdir, name)
	has, _ := c.maker.hasFiles.get(c.commit+name, func() (bool, error) {
		entry, err := c.maker.repo.Entry(c.ctx, c.commit, name)
		return err == nil && entry.IsFile(), err
	})
	return has
}

func (c committed) Read(name string) string {
	name = path.Join(c.maker.session.Subdir, name)
	file, _ := c.maker.files.get(c.commit+name, func() (*git.File, error) { return c.maker.repo.File(c.ctx, c.commit, name) })
	if file == nil {
		return ""
	}
	return text.Decode(file.Content)
}
