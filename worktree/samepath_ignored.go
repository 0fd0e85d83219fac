package worktree

import (
	"context"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/git-culprit/git-culprit/worktree/internal/proc"
)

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
		case info.IsDir() && w.canOverlay(name):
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

// canOverlay reports whether a folder can be shown copy-on-write, or must be copied.
func (w *Worktree) canOverlay(folder string) bool {
	// Results are read from the worktree.
	holdsResults := slices.ContainsFunc(w.check.JUnit, func(glob string) bool {
		return within(path.Join(w.check.Subdir, glob), folder)
	})
	if w.view.noOverlay || holdsResults {
		return false
	}
	if _, known := w.view.foreign[folder]; !known {
		w.view.foreign[folder] = isSmallAndForeign(filepath.Join(w.check.Root, folder))
	}
	return !w.view.foreign[folder]
}

// isSmallAndForeign reports that a folder can be copied, and holds something that would
// be read-only in an overlay, as it has another owner or group.
func isSmallAndForeign(dir string) bool {
	foreign := false
	var size int64
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // What cannot be read is not copied.
		}
		if info, err := entry.Info(); err == nil {
			foreign = foreign || !proc.CanCopyUp(info)
			size += max(info.Size(), 4<<10)
		}
		if size > maxCopiedFolder {
			return fs.SkipAll
		}
		return nil
	})
	return foreign && size <= maxCopiedFolder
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
		return false, RemoveAll(dir)
	}
	folders, _ := os.ReadDir(dir)
	return slices.ContainsFunc(folders, func(folder fs.DirEntry) bool {
		written, _ := os.ReadDir(filepath.Join(dir, folder.Name(), "upper"))
		return len(written) > 0
	}), nil
}
