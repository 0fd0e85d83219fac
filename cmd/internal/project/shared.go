package project

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// ownDir is where a probe keeps the folders that have no usual place in a project.
const ownDir = ".culprit-own"

// A sharedFolder is one that a tool would write to for the user and for probes alike: it is
// set for all projects, or shared by a repository's worktrees, or named after the checkout's
// path, which the same-path view gives to probes too. A variable moves it into the probe.
//
// That is done whatever the commands are, as any script may run the tool.
type sharedFolder struct {
	// what names it in the note.
	what     string
	variable string
	// name is the probe's own, in the worktree.
	name string
	// bin, if set, is the folder of programs that goes with it, to put first on PATH.
	bin string
	// with holds more NAME=value entries that keep the tool from the user's folder.
	with []string
}

// ifSetOutside returns those of the folders whose variables lead out of a probe.
func ifSetOutside(folders ...sharedFolder) []sharedFolder {
	return slices.DeleteFunc(folders, func(f sharedFolder) bool {
		value := os.Getenv(f.variable)
		return value == "" || filepath.IsLocal(value)
	})
}

// ownFolders gives probes their own of each.
type ownFolders struct {
	root    string
	folders []sharedFolder
}

// surveyShared comes last, so that it finds the variables as the other parts have left them.
func surveyShared(s *survey) {
	own := ownFolders{root: s.root}
	var shown []string
	for _, e := range ecosystems() {
		if e.shared == nil {
			continue
		}
		for _, folder := range e.shared(s) {
			own.folders = append(own.folders, folder)
			if folder.what != "" && !slices.Contains(shown, folder.what) {
				shown = append(shown, folder.what)
			}
		}
	}
	if len(own.folders) > 0 {
		s.plan.parts = append(s.plan.parts, own)
	}
	if len(shown) > 0 {
		s.note("Probes get their own %s, so that yours stay as they are.", strings.Join(shown, ", "))
	}
}

func (ownFolders) provide(context.Context, *probe) error { return nil }

func (o ownFolders) adapt(site worktree.Site, c *worktree.Command) {
	for _, f := range o.folders {
		c.Env = append(c.Env, f.with...)
		value := inProbe(o.root, site, lookup(c.Env, f.variable))
		if _, inside := files.NameIn(site.Seen, value); !inside && !filepath.IsLocal(value) {
			value = filepath.Join(site.Seen, f.name)
		}
		c.Env = append(c.Env, f.variable+"="+value)
		if f.bin != "" {
			c.Env = append(c.Env, "PATH="+filepath.Join(site.Seen, f.bin)+string(os.PathListSeparator)+lookup(c.Env, "PATH"))
		}
	}
}

// has reports that git tracks a file with one of these names, in any folder. They must be
// among an ecosystem's manifests or build files.
func (s *survey) has(names ...string) bool {
	return slices.ContainsFunc(s.tracked, func(file string) bool { return slices.Contains(names, path.Base(file)) })
}
