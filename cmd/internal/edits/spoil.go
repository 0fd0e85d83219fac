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

func (m *Maker) applySpoiling(ctx context.Context, e state.Edit, code *worktree.Probe) error {
	spoiling, err := m.Spoil(ctx, code.Commit, e.Paths)
	if spoiling != nil {
		code.Spoiled = spoiling.Sources
	}
	return err
}
