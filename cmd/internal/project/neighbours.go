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
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// A neighbour is something beside the checkout that the project refers to, as ../lib.
// The worktree is then nested in its slot's folder, which stands for the folder above
// the checkout, and gets a copy of the neighbour beside it:
//
//	wt/0/app    the worktree
//	wt/0/lib    the copy
//
// The same-path view has the neighbour where it is, and only keeps the probe's writes from it.

// A neighbour past these limits is not copied.
const (
	maxNeighbourFiles = 50_000
	maxNeighbourBytes = 1 << 30
)

var upwardPath = regexp.MustCompile(`\.\./[\w.@+/-]+`)

type neighbours struct {
	plan *Plan
	// fromCommands are the neighbours that the commands name.
	fromCommands []string
}

func (plan *Plan) surveyNeighbours() {
	if plan.Root == "" || !plan.Auto && !plan.Check.SamePath {
		return
	}
	n := neighbours{plan: plan}
	for _, c := range plan.AllCalls() {
		// A cd to a neighbour has put its calls' folder outside.
		dir, _ := filepath.Rel(plan.Root, c.Resolve(plan.Root, "."))
		n.fromCommands = append(n.fromCommands, n.namedIn(strings.Join(slices.Concat(c.Before, c.Words), " "), dir)...)
	}
	if plan.Check.SamePath {
		plan.Check.Beside = n.all(plan.Root, plan.Tracked)
		return
	}
	var lent []string
	for _, name := range n.all(plan.Root, plan.Tracked) {
		switch abs := plan.Path(name); {
		case !plan.MayLend(abs) || plan.ownsPartOf(name):
		case isEnvironment(abs) || isSmall(abs):
			lent = append(lent, name)
			plan.Nest(name)
		default:
			plan.Note("%s is too large to copy beside each probe; on Linux, --same-path finds it where it is.", name)
		}
	}
	if len(lent) > 0 {
		// It comes first, as an install may need a neighbour.
		plan.Parts = slices.Insert(plan.Parts, 0, toolchain.Part(n))
		plan.Note("Probes get a copy of %s beside them, as it is today (--no-setup).", strings.Join(lent, ", "))
	}
}

// ownsPartOf reports that a neighbour is, or holds, a folder that probes get anew.
func (plan *Plan) ownsPartOf(neighbour string) bool {
	return slices.ContainsFunc(plan.Owned, func(name string) bool { return files.Within(name, neighbour) })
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
		abs := filepath.Join(n.plan.Root, dir, match)
		rel, err := filepath.Rel(n.plan.Root, abs)
		if err != nil || filepath.IsLocal(rel) || !files.Exists(abs) {
			continue
		}
		steps := strings.Split(filepath.ToSlash(rel), "/")
		first := slices.IndexFunc(steps, func(step string) bool { return step != ".." })
		if first < 0 {
			continue
		}
		name := path.Join(steps[:first+1]...)
		neighbour := filepath.Join(n.plan.Root, name)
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

// Provide looks at the probe's own files, as an old commit may name other neighbours.
func (n neighbours) Provide(ctx context.Context, p toolchain.Probe) error {
	listed, err := p.Site().Tracked(ctx)
	if err != nil {
		return err
	}
	room := strings.Count(n.plan.Check.Nest, "/") + 1
	for _, name := range n.all(p.Site().Dir, knownAmong(listed)) {
		from := filepath.Join(n.plan.Root, name)
		to := filepath.Join(p.Site().Dir, name)
		forbidden := !n.plan.options.Limits.allow(from)
		if forbidden || n.plan.ownsPartOf(name) || strings.Count(name, "../") > room || files.Occupied(to) {
			continue
		}
		if err := copyNeighbour(ctx, from, to, p.Site().Store); err != nil {
			return fmt.Errorf("copy %s: %w", name, err)
		}
	}
	return nil
}

func copyNeighbour(ctx context.Context, from, to, store string) error {
	// A copy of an environment would still use the original.
	if isEnvironment(from) {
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

func (neighbours) Adapt(worktree.Site, *worktree.Command) {}
