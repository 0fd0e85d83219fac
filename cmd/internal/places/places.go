// Package places says where a session's files are: its checkout, and the folders that
// hold its worktrees. Both may have moved since the session was stored.
package places

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/repoindex"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
	"github.com/git-culprit/git-culprit/worktree/private"
)

// inside stands for the usual place in a session's list of places, because that one
// moves with the repository.
const inside = "."

// Checkout returns the session's checkout or, if that has moved, the present one.
func Checkout(repo *git.Repo, s *state.Session) string {
	if _, err := os.Stat(filepath.Join(s.Root, ".git")); err == nil || s.Root == "" {
		return s.Root
	}
	return repo.Root
}

// cacheFolder returns a folder for worktrees in the user's cache. All repositories share it.
func cacheFolder() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("find the cache folder: %w", err)
	}
	return filepath.Join(cache, "git-culprit", "wt"), nil
}

// homeFolder returns a folder for worktrees in the user's home, for where [cacheFolder] is in a
// hidden one. A folder that all users can write to would not do, as tools load code from
// the folders above a worktree.
func homeFolder() (string, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("find the home folder: %w", err)
	}
	return filepath.Join(home, "git-culprit-probes"), nil
}

// isHidden reports whether a folder on a path starts with a dot.
func isHidden(path string) bool { return strings.Contains(filepath.ToSlash(path), "/.") }

// Vacate deletes those of the folders that the user would see, if they are empty.
func Vacate(dirs []string) {
	if dir, err := homeFolder(); err == nil && slices.Contains(dirs, dir) {
		_ = os.Remove(dir) // Another session may be using it.
	}
}

// Make gets a place ready for worktrees, and returns its folder. Our own places are closed to
// other users. One that the user chose is left as it is, and remembered for [Usual].
func Make(repo *git.Repo, s *state.Session, place string) (string, error) {
	// If the repository has moved, making folders could put a ghost in its place.
	if _, err := os.Stat(repo.CommonDir); err != nil {
		return "", fmt.Errorf("find repository: %w", err)
	}
	dir := Dir(repo, s, place)
	switch place {
	case inside:
		return dir, nil // The store is private.
	case s.Settings.WorktreeDir:
		err := os.MkdirAll(dir, 0o700)
		repoindex.AddPlace(dir)
		return dir, err
	}
	return dir, private.Dir(dir)
}

// Dir says where a place is now. One in the checkout has moved with it.
func Dir(repo *git.Repo, s *state.Session, place string) string {
	if place == inside {
		return state.NewStore(repo.CommonDir).WorktreeDir()
	}
	checkout := Checkout(repo, s)
	rel, err := filepath.Rel(s.Root, place)
	if err == nil && filepath.IsLocal(rel) && checkout != "" {
		return filepath.Join(checkout, rel)
	}
	return place
}

// Dirs returns the folders that may hold worktrees of a session.
func Dirs(repo *git.Repo, s *state.Session) []string {
	var dirs []string
	for _, place := range s.Places {
		dirs = append(dirs, Dir(repo, s, place))
	}
	return dirs
}

// Usual returns the folders to look in when a session cannot say.
func Usual(repo *git.Repo) []string {
	dirs := []string{state.NewStore(repo.CommonDir).WorktreeDir()}
	if outside, err := cacheFolder(); err == nil {
		dirs = append(dirs, outside)
	}
	if unhidden, err := homeFolder(); err == nil {
		dirs = append(dirs, unhidden)
	}
	return append(dirs, repoindex.Places()...)
}
