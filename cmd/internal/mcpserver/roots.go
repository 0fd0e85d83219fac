package mcpserver

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/state"
)

// roots are the folders that the server keeps to, with links resolved. With none,
// it goes anywhere.
type roots []string

func newRoots(dirs []string) (roots, error) {
	var r roots
	for _, dir := range dirs {
		// An unset variable in a client's configuration must not stand for this folder.
		if dir == "" {
			return nil, errors.New("--root needs a folder, and got an empty name")
		}
		path, err := absolute(dir)
		if err == nil {
			path, err = filepath.EvalSymlinks(path)
		}
		if err != nil {
			return nil, fmt.Errorf("--root %s: %w", dir, err)
		}
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("--root %s: it is not a folder", dir)
		}
		r = append(r, path)
	}
	return r, nil
}

// absolute reads a path from the server's folder, and expands ~.
func absolute(name string) (string, error) {
	name, err := config.ExpandHome(name)
	if err != nil {
		return "", err
	}
	return filepath.Abs(name)
}

func (r roots) hold(path string) bool {
	if len(r) == 0 {
		return true
	}
	path, err := config.FollowLinks(path)
	return err == nil && slices.ContainsFunc(r, func(root string) bool {
		rel, err := filepath.Rel(root, path)
		return err == nil && filepath.IsLocal(rel)
	})
}

// confine refuses the first of some absolute paths that is outside. It passes over
// empty ones.
func (r roots) confine(what string, paths ...string) error {
	for _, path := range paths {
		if path != "" && !r.hold(path) {
			return advice.With(fmt.Errorf("%s %s is outside the folders that this server may use", what, path),
				"keep to "+strings.Join(r, ", ")+", or ask the user to start the server with another --root")
		}
	}
	return nil
}

// confineSettings covers all that settings make a session read or write, whoever
// set them.
func (r roots) confineSettings(t *state.Settings, checkout string) error {
	err := errors.Join(r.confine("the checkout", checkout), r.confine("the worktree folder", t.WorktreeDir))
	for _, name := range slices.Concat(t.Copy, t.Link) {
		if err == nil {
			err = r.confine("the target of", filepath.Join(checkout, name))
		}
	}
	for _, name := range t.Patch {
		if err == nil && filepath.IsAbs(name) { // Any other names a commit.
			err = r.confine("the patch", name)
		}
	}
	return err
}

// confineRefused turns away a repository whose own file reaches outside the roots. The
// command line only warns of that, but here no person may be reading.
func (r roots) confineRefused(sources *config.Sources, checkout string) error {
	var asked config.Config
	config.Layer(sources.Refused).Apply(&asked)
	return r.confineSettings(&asked.Settings, checkout)
}
