package edits

import (
	"context"
	"path"
	"strings"

	"github.com/git-culprit/git-culprit/worktree/files"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// formerFolder returns where a commit has the folder that the check runs in, if that has moved
// since, or "". It goes back from move to move.
func (m *Maker) formerFolder(ctx context.Context, commit string) (string, error) {
	s := m.session
	if path.Clean(s.Subdir) == "." || s.Settings.NoSetup || s.Settings.NoCheckout {
		return "", nil
	}
	return m.folders.get(commit, func() (former string, _ error) {
		for folder, tip := s.Subdir, s.New.Commit; folder != "."; folder = former {
			if entry, err := m.repo.Entry(ctx, commit, folder); err != nil || entry.Hash != "" {
				return former, err
			}
			touching, err := m.repo.Touching(ctx, git.Range{Tips: []string{tip}, Hidden: []string{commit}}, literally([]string{folder}))
			if len(touching) == 0 {
				return "", err
			}
			maker := touching[len(touching)-1]
			if former, err = m.movedFrom(ctx, maker, folder); former == "" {
				return "", err
			}
			tip = maker + "^"
		}
		return former, nil
	})
}

// movedFrom returns the folder that had at least half of the files with which a commit made
// another, or "".
func (m *Maker) movedFrom(ctx context.Context, commit, folder string) (string, error) {
	return m.folders.get(commit+":"+folder, func() (string, error) {
		changes, err := m.repo.Changes(ctx, "", commit)
		moved, all, best := map[string]int{}, 0, ""
		for _, change := range changes {
			if !files.Within(change.Path, folder) {
				continue
			}
			all++
			if from, isMove := strings.CutSuffix("./"+change.From, change.Path[len(folder):]); isMove {
				from = path.Clean(from)
				if moved[from]++; moved[from] > moved[best] {
					best = from
				}
			}
		}
		if 2*moved[best] < all {
			return "", err
		}
		return best, err
	})
}
