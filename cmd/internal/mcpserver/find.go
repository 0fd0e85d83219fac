package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/engine"
	"github.com/git-culprit/git-culprit/cmd/internal/repoindex"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// A workplace is a repository within the roots, with an engine for one call.
type workplace struct {
	*engine.Engine
	commonDir string
}

// open finds the repository of a folder, which is the server's own if it is "".
func (s *service) open(ctx context.Context, dir string) (workplace, error) {
	if dir == "" {
		return s.openWith(ctx, git.Open, dir)
	}
	return s.openWith(ctx, git.OpenNamed, dir)
}

// An opener is one of package git's ways to find a repository.
type opener func(ctx context.Context, dir string) (*git.Repo, error)

func (s *service) openWith(ctx context.Context, open opener, dir string) (workplace, error) {
	dir, err := absolute(dir)
	if err == nil {
		err = s.guard.roots.confine("the folder", dir)
	}
	if err != nil {
		return workplace{}, err
	}
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return workplace{}, advice.With(fmt.Errorf("%s is not a folder", dir), "give a folder of the repository as repo_path")
	}
	repo, err := open(ctx, dir)
	if errors.Is(err, git.ErrNoRepository) || errors.Is(err, git.ErrImplicitBare) {
		return workplace{}, advice.With(err, "give a folder of the repository as repo_path")
	} else if err != nil {
		return workplace{}, err
	}
	// A .git file, core.worktree or a probe worktree's owner may each lead elsewhere.
	e := engine.New(repo)
	e.Limits = s.guard.limits()
	place := workplace{e, repo.CommonDir}
	return place, s.guard.roots.confine("the repository", repo.Root, repo.GitDir, repo.CommonDir, e.Place().Root)
}

// openStore opens a repository by its common git folder, from the first of some
// folders that still belongs to it, or else from its main checkout.
func (s *service) openStore(ctx context.Context, commonDir string, folders ...string) (workplace, error) {
	for _, dir := range append(folders, filepath.Dir(commonDir)) {
		if w, err := s.open(ctx, dir); err == nil && w.commonDir == commonDir {
			return w, nil
		}
	}
	// The user has started a session there, so it is safe to name.
	return s.openWith(ctx, git.OpenGitDir, commonDir)
}

// repositories lists the common git folders, within the roots, that may have
// sessions. That of the server's folder comes first, and needs no index.
func (s *service) repositories(ctx context.Context) []string {
	listed := slices.DeleteFunc(repoindex.List(), func(dir string) bool { return !s.guard.roots.hold(dir) })
	if w, err := s.open(ctx, ""); err == nil {
		return append(
			[]string{w.commonDir},
			slices.DeleteFunc(listed, func(dir string) bool { return dir == w.commonDir })...)
	}
	return listed
}

// A key names a session among those of all repositories.
type key struct{ commonDir, id string }

// A session is one that exists, opened where it was started.
type session struct {
	workplace
	key key
	// stored is empty if the file is damaged. The engine then says what is wrong.
	stored *state.Session
}

// find returns the one session whose id starts with prefix. A session outside the
// roots is treated as if it did not exist.
func (s *service) find(ctx context.Context, prefix string) (*session, error) {
	var found []*session
	var ids []string
	for _, commonDir := range s.repositories(ctx) {
		store := state.NewStore(commonDir)
		matches, _ := store.IDs(prefix) // One unreadable repository must not hide the others.
		for _, id := range matches {
			stored, err := store.Load(id)
			if err != nil {
				stored = &state.Session{}
			}
			if _, err := os.Stat(stored.Root); err == nil && !s.guard.roots.hold(stored.Root) {
				continue
			}
			x := &session{key: key{commonDir, id}, stored: stored}
			// A copy of a repository has the same sessions. The one last used counts.
			if i := slices.Index(ids, id); i < 0 {
				found = append(found, x)
				ids = append(ids, id)
			} else if stored.Updated.After(found[i].stored.Updated) {
				found[i] = x
			}
		}
	}
	if len(found) == 0 {
		return nil, advice.With(fmt.Errorf("%w: %q", state.ErrNotFound, prefix),
			"call list_bisect_sessions, with repo_path if the repository has moved")
	} else if len(found) > 1 {
		return nil, advice.With(fmt.Errorf("%q fits several sessions: %s", prefix, strings.Join(ids, ", ")), "give the whole id")
	}
	x := found[0]
	var folders []string
	if root := x.stored.Root; root != "" {
		folders = []string{filepath.Join(root, x.stored.Subdir), root}
	}
	var err error
	x.workplace, err = s.openStore(ctx, x.key.commonDir, folders...)
	return x, err
}
