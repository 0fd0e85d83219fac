package worktree

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/git-culprit/git-culprit/worktree/git"
	"github.com/git-culprit/git-culprit/worktree/internal/proc"
)

// With [Check].SamePath, each command runs in a mount namespace of its own:
//
//	<root>              the worktree
//	<root>/.git         a stand-in for the repository, as the real one is covered
//	<root>/.git/real    the real one's objects, read-only; likewise modules and worktrees
//	<root>/build        an ignored folder of the user's, with writes going to the store
//	<root>/.env         an ignored file of the user's, copied into the worktree

const (
	realGitDir = "real"
	// overlaysDir, in the store, holds what probes wrote to the user's ignored folders.
	overlaysDir = "overlays"
	// A larger ignored file is shown read-only rather than copied.
	maxCopiedFile = 64 << 20
)

// A viewState is what a worktree remembers from one command's view to the next.
type viewState struct {
	ready bool
	// ignored holds the user's ignored files and folders, none inside another.
	ignored []string
	// noOverlay says that the disk takes none, so folders are copied.
	noOverlay bool
	// copied says that this probe has got its copies. What its build deletes stays deleted.
	copied bool
	// touched is when all sources were last made to look new.
	touched time.Time
	// mountPoints were made in the worktree for the command that runs.
	mountPoints []string
}

// SamePathError says why [Check].SamePath cannot work on this machine, or is nil.
func SamePathError(ctx context.Context) error {
	if runtime.GOOS != "linux" {
		return proc.ErrNoNamespaces
	}
	if err := tryMount(ctx, os.TempDir(), false); err != nil {
		return fmt.Errorf("this system allows no mount namespace (%w)", err)
	}
	return nil
}

// tryMount mounts one empty folder on another, both made in parent.
func tryMount(ctx context.Context, parent string, overlay bool) error {
	dir, err := os.MkdirTemp(parent, "culprit-mount-")
	if err != nil {
		return err
	}
	defer removeAll(dir) //nolint:errcheck // It holds a few empty folders.
	folder := func(name string) string {
		err = errors.Join(err, os.Mkdir(filepath.Join(dir, name), 0o777))
		return filepath.Join(dir, name)
	}
	mount := proc.Mount{Source: folder("source"), Target: folder("target"), ReadOnly: true}
	if overlay {
		mount.Upper = folder("upper")
		mount.Work = folder("work")
	}
	if err != nil {
		return err
	}
	view := &proc.View{Mounts: []proc.Mount{mount}, Dir: dir, Scratch: filepath.Join(dir, "plan")}
	_, err = proc.Run(ctx, proc.Command{Args: proc.Shell(":"), Dir: dir, Env: os.Environ(), Output: io.Discard, View: view})
	return err
}

// seenDir is where commands find the worktree.
func (w *Worktree) seenDir() string {
	if w.check.SamePath {
		return w.check.Root
	}
	return w.dir
}

// buildView returns the mounts for a command, and makes the places for them.
func (w *Worktree) buildView(ctx context.Context, c Command) (*proc.View, error) {
	if err := w.startViews(ctx); err != nil {
		return nil, err
	}
	top := w.check.Root
	view := &proc.View{Dir: filepath.Join(top, c.Subdir), Scratch: filepath.Join(w.store, "mounts.json")}
	view.Mounts = []proc.Mount{{Source: w.dir, Target: top}}
	root, err := os.OpenRoot(w.dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	// Submodules know their git folders by full paths. The rest stays out of sight, as a
	// check that walks the tree would find other probes' files there.
	for source, target := range map[string]string{
		"objects": path.Join(realGitDir, "objects"), "modules": "modules", "worktrees": "worktrees",
	} {
		m := proc.Mount{Source: filepath.Join(w.repo.CommonDir, source), Target: filepath.Join(top, ".git", target)}
		m.ReadOnly = true
		if _, missing := os.Stat(m.Source); missing == nil {
			err = errors.Join(err, root.MkdirAll(path.Join(".git", target), 0o777))
			view.Mounts = append(view.Mounts, m)
		}
	}
	for _, name := range w.check.Link {
		err = errors.Join(err, makeRoom(root, name), w.makeMountPoint(root, name))
		view.Mounts = append(view.Mounts, proc.Mount{Source: filepath.Join(top, name), Target: filepath.Join(top, name)})
	}
	if err != nil {
		return nil, err
	}
	mounts, err := w.showIgnored(ctx, root, c)
	view.Mounts = append(view.Mounts, mounts...)
	return view, err
}

// startViews finds out, once, what all views of the worktree have in common.
func (w *Worktree) startViews(ctx context.Context) error {
	if err := os.MkdirAll(w.store, 0o777); err != nil || w.view.ready {
		return err
	}
	// The session may be driven from another worktree of the repository.
	checkout, err := git.Open(ctx, w.check.Root)
	if err != nil {
		return err
	}
	listed, err := checkout.Ignored(ctx)
	if err != nil {
		return err
	}
	slices.Sort(listed)
	last := ""
	for _, entry := range listed {
		name := path.Clean(entry)
		holdsProbes := within(filepath.ToSlash(w.dir), path.Join(filepath.ToSlash(w.check.Root), name))
		if holdsProbes || within(name, last) {
			continue
		}
		last = name
		// Bytecode is of today's sources, and would take a mount for each package.
		if path.Base(name) != "__pycache__" {
			w.view.ignored = append(w.view.ignored, name)
		}
	}
	w.view.noOverlay = tryMount(ctx, w.store, true) != nil
	w.view.ready = ctx.Err() == nil
	return context.Cause(ctx)
}

func within(name, dir string) bool { return name == dir || strings.HasPrefix(name, dir+"/") }

// showIgnored brings in those of the user's ignored files and folders that the
// worktree lacks, and that the command is to see.
func (w *Worktree) showIgnored(ctx context.Context, root *os.Root, c Command) ([]proc.Mount, error) {
	except := slices.Concat(c.Hidden, w.check.Link)
	var mounts []proc.Mount
	// The user's build output may be newer than the sources that were checked out, and
	// would then pass for theirs.
	mayBeNewer := false
	for _, name := range w.shownTo(c) {
		source := filepath.Join(w.check.Root, name)
		info, gone := os.Lstat(source)
		excepted := slices.ContainsFunc(except, func(dir string) bool { return within(name, dir) })
		if gone != nil || excepted || !isVacant(root, name) {
			continue
		}
		var err error
		switch {
		case info.IsDir() && !w.view.noOverlay && !w.holdsResults(name):
			layers := filepath.Join(w.store, overlaysDir, url.QueryEscape(name))
			m := proc.Mount{Source: source, Target: source, Upper: layers + "/upper", Work: layers + "/work"}
			mayBeNewer = mayBeNewer || !isDir(layers)
			mounts = append(mounts, m)
			err = errors.Join(os.MkdirAll(m.Upper, 0o777), os.MkdirAll(m.Work, 0o777), w.makeMountPoint(root, name))
		case info.Mode().IsRegular() && info.Size() > maxCopiedFile:
			mounts = append(mounts, proc.Mount{Source: source, Target: source, ReadOnly: true})
			err = w.makeMountPoint(root, name)
		case !w.view.copied:
			mayBeNewer = mayBeNewer || info.IsDir() || info.ModTime().After(w.view.touched)
			err = mirror(source, root, name)
		}
		if err != nil && !errors.Is(err, fs.ErrPermission) {
			return nil, err
		}
	}
	w.view.copied = !c.install
	if mayBeNewer {
		return mounts, w.touchSources(ctx, root)
	}
	return mounts, nil
}

// shownTo lists the user's untracked paths that a command sees, none inside another.
func (w *Worktree) shownTo(c Command) []string {
	// What an install wrote to an overlay would go with the next cleaning.
	if c.install {
		return c.Needed
	}
	names := slices.Clone(w.view.ignored)
	for _, needed := range c.Needed {
		if !slices.ContainsFunc(names, func(name string) bool { return within(needed, name) }) {
			names = slices.DeleteFunc(names, func(name string) bool { return within(name, needed) })
			names = append(names, needed)
		}
	}
	return names
}

// holdsResults reports that the check writes results into the folder. Those are read
// from the worktree, so it must be a copy.
func (w *Worktree) holdsResults(folder string) bool {
	return slices.ContainsFunc(w.check.JUnit, func(glob string) bool {
		return within(path.Join(w.check.Subdir, glob), folder)
	})
}

// isVacant reports that nothing but an empty folder is at name, and no link or file
// on the way to it.
func isVacant(root *os.Root, name string) bool {
	if linkAbove(root, name) != "" {
		return false
	}
	info, err := root.Lstat(name)
	if err != nil || !info.IsDir() {
		return errors.Is(err, fs.ErrNotExist)
	}
	entries, err := fs.ReadDir(root.FS(), name)
	return err == nil && len(entries) == 0
}

// makeMountPoint makes an empty folder or file, whichever the user has at name.
func (w *Worktree) makeMountPoint(root *os.Root, name string) error {
	w.view.mountPoints = append(w.view.mountPoints, name)
	if info, err := os.Stat(filepath.Join(w.check.Root, name)); err == nil && info.IsDir() {
		return root.MkdirAll(name, 0o777)
	}
	return errors.Join(makeRoom(root, name), root.WriteFile(name, nil, 0o666))
}

// removeMountPoints keeps them from counting as leftovers. One that stays does no harm.
func (w *Worktree) removeMountPoints() {
	points := w.view.mountPoints
	w.view.mountPoints = nil
	root, err := os.OpenRoot(w.dir)
	if err != nil {
		return
	}
	defer root.Close()
	for _, name := range points {
		for name != "." && root.Remove(name) == nil {
			name = path.Dir(name)
		}
	}
}

func (w *Worktree) touchSources(ctx context.Context, root *os.Root) error {
	files, err := w.tree.Tracked(ctx)
	w.view.touched = time.Now()
	for _, name := range files {
		if info, missing := root.Lstat(name); missing == nil && info.Mode().IsRegular() {
			err = errors.Join(err, root.Chtimes(name, time.Time{}, w.view.touched))
		}
	}
	return err
}

// tidyOverlays forgets what probes wrote to the user's ignored folders if clean is
// set, and else reports whether they wrote anything.
func (w *Worktree) tidyOverlays(clean bool) (leftovers bool, err error) {
	dir := filepath.Join(w.store, overlaysDir)
	if clean {
		return false, removeAll(dir)
	}
	folders, _ := os.ReadDir(dir)
	return slices.ContainsFunc(folders, func(folder fs.DirEntry) bool {
		written, _ := os.ReadDir(filepath.Join(dir, folder.Name(), "upper"))
		return len(written) > 0
	}), nil
}
