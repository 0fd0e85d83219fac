package project

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// A neighbour is something beside the checkout that the project refers to, as ../lib.
// The worktree is then nested in its slot's folder, which stands for the folder above
// the checkout, and gets a copy of the neighbour beside it:
//
//	wt/0/app    the worktree
//	wt/0/lib    the copy

// A neighbour past these limits is not copied.
const (
	maxNeighbourFiles = 50_000
	maxNeighbourBytes = 1 << 30
)

var upwardPath = regexp.MustCompile(`\.\./[\w.@+/-]+`)

type neighbours struct {
	root string
	// fromCommands are the neighbours that the commands name.
	fromCommands []string
}

func surveyNeighbours(s *survey) {
	if s.root == "" || !s.plan.options.Auto || s.plan.Check.SamePath {
		return
	}
	n := neighbours{root: s.root}
	for _, c := range s.allCalls() {
		// A cd to a neighbour has put its calls' folder outside.
		dir, _ := filepath.Rel(s.root, c.Resolve(s.root, "."))
		n.fromCommands = append(n.fromCommands, n.namedIn(strings.Join(slices.Concat(c.Before, c.Words), " "), dir)...)
	}
	var lent []string
	for _, name := range n.all(s.root, s.tracked) {
		switch abs := s.path(name); {
		case !s.mayLend(abs) || s.plan.configures(name):
		case isVenv(abs) || isSmall(abs):
			lent = append(lent, name)
			s.nest(name)
		default:
			s.note("%s is too large to copy beside each probe; on Linux, --same-path finds it where it is.", name)
		}
	}
	if len(lent) > 0 {
		// It comes first, as an install may need a neighbour.
		s.plan.parts = slices.Insert(s.plan.parts, 0, part(n))
		s.note("Probes get a copy of %s beside them, as it is today (--no-setup).", strings.Join(lent, ", "))
	}
}

// configures reports that a neighbour is, or holds, a build folder that probes get anew.
func (plan *Plan) configures(neighbour string) bool {
	return slices.ContainsFunc(plan.parts, func(other part) bool {
		folder, ok := other.(buildFolder)
		return ok && files.Within(folder.name, neighbour)
	})
}

// nest makes room for something that name leads to from the top of a worktree.
func (s *survey) nest(name string) {
	folders := strings.Split(filepath.ToSlash(s.root), "/")[1:]
	depth := min(strings.Count(name, "../"), len(folders))
	if nest := path.Join(folders[len(folders)-depth:]...); len(nest) > len(s.plan.Check.Nest) {
		s.plan.Check.Nest = nest
	}
}

// all returns the neighbours that the commands name, or those files in top.
func (n neighbours) all(top string, listed []string) []string {
	names := slices.Clone(n.fromCommands)
	for _, file := range listed {
		names = append(names, n.namedIn(text.OfFile(filepath.Join(top, file)), path.Dir(file))...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// namedIn returns the neighbours in a text whose paths start at the folder dir.
func (n neighbours) namedIn(content, dir string) (names []string) {
	for _, match := range upwardPath.FindAllString(content, -1) {
		abs := filepath.Join(n.root, dir, match)
		rel, err := filepath.Rel(n.root, abs)
		if err != nil || filepath.IsLocal(rel) || !files.Exists(abs) {
			continue
		}
		steps := strings.Split(filepath.ToSlash(rel), "/")
		first := slices.IndexFunc(steps, func(step string) bool { return step != ".." })
		if first < 0 {
			continue
		}
		name := path.Join(steps[:first+1]...)
		neighbour := filepath.Join(n.root, name)
		// From a checkout such as /app, an rpath of ../lib names the system's.
		atTop := filepath.Dir(filepath.Dir(neighbour)) == filepath.Dir(neighbour)
		if !atTop || files.Exists(filepath.Join(neighbour, ".git")) {
			names = append(names, name)
		}
	}
	return names
}

// isBulk reports that an entry of a neighbour is git's own, or marked as a cache.
func isBulk(top, name string, entry fs.DirEntry) bool {
	return entry.Name() == ".git" || entry.IsDir() && files.Exists(filepath.Join(top, name, "CACHEDIR.TAG"))
}

func isSmall(abs string) bool {
	top := files.RealPath(abs)
	files := 0
	var size int64
	_ = filepath.WalkDir(top, func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // What cannot be read is not copied.
		}
		if entry.IsDir() && isBulk(top, file[len(top):], entry) {
			return fs.SkipDir
		}
		if info, err := entry.Info(); err == nil {
			files++
			size += info.Size()
		}
		if files > maxNeighbourFiles || size > maxNeighbourBytes {
			return fs.SkipAll
		}
		return nil
	})
	return files <= maxNeighbourFiles && size <= maxNeighbourBytes
}

// provide looks at the probe's own files, as an old commit may name other neighbours.
func (n neighbours) provide(ctx context.Context, p *probe) error {
	listed, err := p.site.Tracked(ctx)
	if err != nil {
		return err
	}
	room := strings.Count(p.plan.Check.Nest, "/") + 1
	for _, name := range n.all(p.site.Dir, knownAmong(listed)) {
		from := filepath.Join(n.root, name)
		to := filepath.Join(p.site.Dir, name)
		forbidden := !p.plan.options.Limits.allow(from)
		if forbidden || p.plan.configures(name) || strings.Count(name, "../") > room || files.Occupied(to) {
			continue
		}
		if err := copyNeighbour(ctx, from, to, p.site.Store); err != nil {
			return fmt.Errorf("copy %s: %w", name, err)
		}
	}
	return nil
}

func copyNeighbour(ctx context.Context, from, to, store string) error {
	// A copy of a virtual environment would still use the original.
	if isVenv(from) {
		return os.Symlink(from, to)
	}
	if !isSmall(from) {
		return nil
	}
	// It is made aside, so that half a copy never passes for a whole one.
	aside := filepath.Join(store, "neighbour")
	c := files.Copy{From: from, To: aside, Skip: func(name string, entry fs.DirEntry) bool { return isBulk(from, name, entry) }}
	if err := errors.Join(worktree.RemoveAll(aside), c.Run(ctx)); err != nil {
		return err
	}
	return os.Rename(aside, to)
}

func (neighbours) adapt(worktree.Site, *worktree.Command) {}
