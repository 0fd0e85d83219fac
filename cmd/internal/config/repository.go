package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
)

// A repository's .culprit.toml comes with a clone, so the user may never have read it.

// refusal says why the repository may not make an assignment, or is nil.
func (s *Sources) refusal(a Assignment) error {
	if a.Option.Personal {
		return errors.New("a repository may not set it")
	}
	if !a.Option.Powerful || a.Option.locate == nil {
		return nil
	}
	for _, value := range a.Values {
		// A patch that is not a file's full path is a commit.
		if value == "" || a.Option.Name == "patch" && !filepath.IsAbs(value) {
			continue
		}
		if err := s.checkInside(value); err != nil {
			return fmt.Errorf("a repository may not name %q, as %w", value, err)
		}
	}
	return nil
}

// checkInside refuses a path that leads out of the checkout or into git's own folders,
// also through a link.
func (s *Sources) checkInside(name string) error {
	if !filepath.IsAbs(name) {
		name = filepath.Join(s.at.Root, name)
	}
	target, err := FollowLinks(name)
	if err != nil {
		return errors.New("it is a link that leads nowhere")
	}
	if rel, err := filepath.Rel(s.commonDir, target); err == nil && filepath.IsLocal(rel) {
		return errors.New("it is git's own")
	}
	rel, err := filepath.Rel(s.at.Root, target)
	if err != nil {
		return errors.New("it is outside the checkout")
	}
	return worktree.CheckPath(filepath.ToSlash(rel))
}

// FollowLinks follows the links in a path whose end need not exist yet. It fails for a link
// that leads nowhere, as there is no telling where a write would go.
func FollowLinks(path string) (string, error) {
	if _, err := os.Lstat(path); err == nil || filepath.Dir(path) == path {
		return filepath.EvalSymlinks(path)
	}
	dir, err := FollowLinks(filepath.Dir(path))
	return filepath.Join(dir, filepath.Base(path)), err
}

// FromRepository returns a line for each command in t that the repository's file gave.
func (r *Resolved) FromRepository(t *state.Settings) (lines []string) {
	for _, name := range []string{"setup", "build", "exec"} {
		a, set := r.Winners.Get(name)
		values := Find(name).Values(t)
		if set && a.FromRepository && len(values) > 0 && slices.Equal(a.Values, values) {
			lines = append(lines, fmt.Sprintf("This repository's .culprit.toml sets %s: %s", name, Visible(values[0])))
		}
	}
	return lines
}

// Visible spells out line breaks and unprintable characters, with which a value could
// hide a part of itself or pass for another line.
func Visible(value string) string {
	if strings.ContainsFunc(value, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return "(with escapes) " + strconv.Quote(value)
	}
	return value
}
