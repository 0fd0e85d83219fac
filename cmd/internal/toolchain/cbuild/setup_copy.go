package cbuild

import (
	"context"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// copiedAge makes a copy of generated files older than any source, so that all is made anew.
const copiedAge = 365 * 24 * time.Hour

// Provide configures the folder if the worktree lacks it. From then on it is build
// output like any other, which stays until a probe starts clean.
func (f buildFolder) Provide(ctx context.Context, p toolchain.Probe) error {
	theirs := filepath.Join(f.root, f.name)
	ours := filepath.Join(p.Site().Dir, f.name)
	inside := filepath.IsLocal(f.name)
	if inside && !files.Reachable(p.Site().Dir, f.name) {
		return nil
	}
	configured := slices.ContainsFunc([]string{"Makefile", "build.ninja", "CMakeCache.txt"}, func(name string) bool {
		return files.Exists(filepath.Join(ours, name))
	})
	if configured && (inside || !p.Site().Clean) {
		if !inside {
			p.KeepLeftovers()
		}
		return nil
	}
	if err := worktree.RemoveAll(ours); err != nil {
		return err
	}
	sourceName, _ := files.NameIn(f.root, f.source)
	source := filepath.Join(p.Site().Dir, sourceName)
	if f.meson {
		return f.setUpMeson(ctx, p, source)
	}
	repoint := strings.NewReplacer(theirs, ours, f.source, source, f.root, p.Site().Dir)
	return files.Copy{
		From: theirs, To: ours, Age: copiedAge,
		Skip: func(name string, entry fs.DirEntry) bool {
			return strings.HasPrefix(entry.Name(), ".ninja_") || entry.Type().IsRegular() && files.IsCompiled(filepath.Join(theirs, name))
		},
		Relink: func(_, target string) string { return repoint.Replace(target) },
		Edit:   func(string) func(string) string { return repoint.Replace },
	}.Run(ctx)
}

// mesonOption matches one in meson's record of its command line.
var mesonOption = regexp.MustCompile(`(?m)^(\S+) = (.*)$`)

var quoted = regexp.MustCompile(`["']([^"']*)["']`)

// setUpMeson configures anew with the user's options, as meson's own records are binary.
func (f buildFolder) setUpMeson(ctx context.Context, p toolchain.Probe, source string) error {
	c := worktree.Command{Args: []string{"meson", "setup", filepath.Join(p.Site().Dir, f.name), source}}
	record := text.OfFile(filepath.Join(f.root, f.name, "meson-private", "cmd_line.txt"))
	for _, option := range mesonOption.FindAllStringSubmatch(record, -1) {
		name, value := option[1], option[2]
		if kind, isFile := strings.CutSuffix(name, "_file"); isFile && (kind == "cross" || kind == "native") {
			for _, file := range quoted.FindAllStringSubmatch(value, -1) {
				c.Args = append(c.Args, "--"+kind+"-file="+file[1])
			}
			continue
		}
		c.Args = append(c.Args, "-D"+name+"="+value)
	}
	_, err := p.Configure(ctx, c)
	return err
}

// Adapt points at the probe's folder where a command has the full path of the user's.
func (f buildFolder) Adapt(site worktree.Site, c *worktree.Command) {
	c.Args = shell.Replace(c.Args, func(_, word string) string {
		if name, inside := files.NameIn(filepath.Join(f.root, f.name), word); inside {
			return filepath.Join(site.Dir, f.name, name)
		}
		return word
	})
}
