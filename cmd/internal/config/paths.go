package config

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/git-culprit/git-culprit/worktree"
)

// A Place is where relative paths start.
type Place struct {
	// Root is the top of the checkout, or the folder of a bare repository.
	Root string
	// Prefix leads from Root to the user's folder, with slashes.
	Prefix string
	Bare   bool
}

// ExpandHome replaces a leading ~ with the user's home folder.
func ExpandHome(name string) (string, error) {
	if name != "~" && !strings.HasPrefix(filepath.ToSlash(name), "~/") {
		return name, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, name[1:]), err
}

// Abs returns the absolute form of a path as the user wrote it.
func (at Place) Abs(name string) (string, error) {
	name, err := ExpandHome(name)
	if filepath.IsAbs(name) {
		return filepath.Clean(name), err
	}
	return filepath.Join(at.Root, at.Prefix, name), err
}

// fromRoot returns the way from Root to a path, with slashes.
func (at Place) fromRoot(name string) (string, error) {
	abs, err := at.Abs(name)
	if err != nil {
		return "", err
	}
	rel, err := filepath.Rel(at.Root, abs)
	if dir, missing := filepath.EvalSymlinks(filepath.Dir(abs)); missing == nil && !filepath.IsLocal(rel) {
		// Root has no links in it, but the user's name for it may.
		rel, err = filepath.Rel(at.Root, filepath.Join(dir, filepath.Base(abs)))
	}
	return filepath.ToSlash(rel), err
}

func (at Place) inCheckout(name string) (string, error) {
	if at.Bare {
		return "", errors.New("a bare repository has no checkout to take it from")
	}
	rel, err := at.fromRoot(name)
	if err != nil {
		return "", err
	}
	return rel, worktree.CheckPath(rel)
}

// exclusions start a pathspec that leaves paths out.
var exclusions = []string{":!", ":^", ":(exclude)"}

// pathspecFrom writes a stored pathspec as it is typed in a folder of the checkout.
func pathspecFrom(dir, spec string) string {
	for _, exclude := range exclusions {
		if rest, ok := strings.CutPrefix(spec, exclude); ok {
			return exclude + SeenFrom(dir, rest)
		}
	}
	if strings.HasPrefix(spec, ":") {
		return spec
	}
	return SeenFrom(dir, spec)
}

func (at Place) pathspec(spec string) (string, error) {
	for _, exclude := range exclusions {
		if rest, ok := strings.CutPrefix(spec, exclude); ok {
			return exclude + path.Join(at.Prefix, rest), nil
		}
	}
	if strings.HasPrefix(spec, ":") {
		return spec, nil
	}
	rel, err := at.fromRoot(spec)
	if err == nil && !filepath.IsLocal(rel) {
		err = errors.New("it is outside the repository")
	}
	return rel, err
}

// fileOrRevision makes the name of a file absolute, and leaves any other as it is.
func (at Place) fileOrRevision(name string) (string, error) {
	abs, err := at.Abs(name)
	if info, missing := os.Stat(abs); missing == nil && !info.IsDir() {
		return abs, err
	}
	return name, nil
}
