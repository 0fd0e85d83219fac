package failure

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/all"
	"github.com/git-culprit/git-culprit/state"
)

// A checkout finds the files that output names.
type checkout struct{ root, subdir string }

// dir is the check's folder.
func (c checkout) dir() string { return filepath.Join(c.root, c.subdir) }

// Has implements [toolchain.Files].
func (c checkout) Has(name string) bool {
	info, err := os.Stat(filepath.Join(c.dir(), name))
	return err == nil && info.Mode().IsRegular()
}

// Read implements [toolchain.Files].
func (c checkout) Read(name string) string { return text.OfFile(filepath.Join(c.dir(), name)) }

// find returns a file's path from the top, or its name as it is. A runner names it from
// where the check runs, unless it gave the whole path.
func (c checkout) find(file string, folders ...string) string {
	for _, folder := range append(folders, c.subdir, "") {
		name := path.Join(folder, file)
		if _, err := os.Stat(filepath.Join(c.root, name)); err == nil && filepath.IsLocal(name) {
			return name
		}
	}
	return file
}

func (c checkout) findAll(files []string) []string {
	var found []string
	for _, file := range files {
		// Builds in a folder of their own name sources as "../src/a.c".
		for strings.HasPrefix(file, "../") && c.find(file) == file {
			file = strings.TrimPrefix(file, "../")
		}
		if name := c.find(file); !slices.Contains(found, name) {
			found = append(found, name)
		}
	}
	return found
}

func (c checkout) findPlace(t state.Test) string {
	file, line, found := strings.Cut(t.At, ":")
	if !found {
		return t.At
	}
	var folders []string
	if guess := all.Runner(t.Runner).Folders; guess != nil {
		for _, folder := range guess(t) {
			folders = append(folders, folder, path.Join(c.subdir, folder))
		}
	}
	return c.find(file, folders...) + ":" + line
}
