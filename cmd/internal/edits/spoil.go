package edits

import (
	"context"
	"maps"
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/inputs"
	"github.com/git-culprit/git-culprit/cmd/internal/project"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
)

// A Spoiling overwrites the sources of a commit with nonsense.
type Spoiling struct {
	Edit state.Edit
	// Its sources are sorted.
	project.Code
}

// Spoil returns nil if a commit has no sources but those that are to be spared.
func (m *Maker) Spoil(ctx context.Context, commit string, spared []string) (*Spoiling, error) {
	edit := state.Edit{Kind: state.SpoilEdit, ID: digestOf(spared), Paths: spared}
	return m.spoilings.get(commit+edit.ID+string(m.session.Place), func() (*Spoiling, error) {
		request := project.Request{Repo: m.repo, Check: inputs.Commands(m.repo, m.session)}
		request.Check.SamePath = m.session.Place == state.InView
		entries, err := m.repo.Entries(ctx, commit)
		code := project.CodeAmong(request, slices.Sorted(maps.Keys(entries)))
		code.Sources = slices.DeleteFunc(code.Sources, func(name string) bool {
			return !entries[name].IsFile() || slices.Contains(spared, name)
		})
		if len(code.Sources) == 0 {
			return nil, err
		}
		return &Spoiling{Edit: edit, Code: code}, nil
	})
}

func (m *Maker) applySpoiling(ctx context.Context, e state.Edit, code *worktree.Probe) error {
	spoiling, err := m.Spoil(ctx, code.Commit, e.Paths)
	if spoiling != nil {
		code.Spoiled = spoiling.Sources
	}
	return err
}
