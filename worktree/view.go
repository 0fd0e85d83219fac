package worktree

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"

	"github.com/git-culprit/git-culprit/worktree/files"
	"github.com/git-culprit/git-culprit/worktree/internal/proc"
)

// With [Check].SamePath, each command runs in a mount namespace of its own:
//
//	<root>          the worktree
//	<root>/.git     its stand-in, in which the covered repository's objects are mounted
//	<root>/build    a large folder of the user's, under the worktree's own, which takes all writes
//	<root>/big.db   a large file of the user's, read-only
//
// Small things are copied instead, as what is mounted cannot be deleted or renamed.

// SamePathError says why [Check].SamePath cannot work on this machine, or is nil.
func SamePathError(ctx context.Context) error {
	if runtime.GOOS != "linux" {
		return proc.ErrNoNamespaces
	}
	if err := tryMount(ctx, proc.Mount{Source: "/proc", Target: "/proc"}); err != nil {
		return fmt.Errorf("this system allows no mount namespace (%w)", err)
	}
	return nil
}

func tryMount(ctx context.Context, mount proc.Mount) error {
	view := &proc.View{Mounts: []proc.Mount{mount}, Dir: "/"}
	nothing := proc.Command{Args: proc.Shell(":"), Dir: "/", Env: os.Environ(), Output: io.Discard, View: view}
	_, err := new(proc.Runner).Run(ctx, nothing)
	return err
}

// takesOverlays reports whether the worktree's disk can take the writes to an overlay.
func (w *Worktree) takesOverlays(ctx context.Context) bool {
	if w.loans.takesOverlays == nil {
		trial := w.store.path("overlay-trial")
		m := proc.Mount{Source: trial + "/lower", Target: trial + "/upper", Upper: trial + "/upper", Work: trial + "/work"}
		err := errors.Join(RemoveAll(trial), os.MkdirAll(m.Source, 0o777), os.Mkdir(m.Upper, 0o777), os.Mkdir(m.Work, 0o777))
		w.loans.takesOverlays = new(err == nil && (tryMount(ctx, m) == nil || ctx.Err() != nil))
	}
	return *w.loans.takesOverlays
}

// SeenDir returns where commands find the worktree's folder.
func (w *Worktree) SeenDir() string {
	if w.check.SamePath {
		return w.check.Root
	}
	return w.dir
}

// A mounter makes the view of one command.
type mounter struct {
	w *Worktree
	// points were made in the worktree for its mounts.
	points []string
}

// buildView returns the mounts for a command, and makes the places for them.
func (v *mounter) buildView(ctx context.Context, c Command) (*proc.View, error) {
	top := v.w.check.Root
	view := &proc.View{Dir: filepath.Join(top, c.Subdir), Mounts: []proc.Mount{{Source: v.w.dir, Target: top}}}
	for _, loan := range v.w.tree.Loans() {
		view.Mounts = append(view.Mounts, proc.Mount{Source: loan.Source, Target: loan.Target, ReadOnly: true})
	}
	root, err := os.OpenRoot(v.w.dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	for _, name := range v.w.check.Link {
		err = errors.Join(err, makeRoom(root, name), v.makeMountPoint(root, name))
		view.Mounts = append(view.Mounts, proc.Mount{Source: filepath.Join(top, name), Target: filepath.Join(top, name)})
	}
	if err != nil {
		return nil, err
	}

	names, err := v.mountedFor(ctx, c)
	// An overlay that was not synced leaves a mark there, which would keep the next from starting.
	work := v.w.store.path("overlay-work")
	err = errors.Join(err, RemoveAll(work))
	for i, name := range names {
		source := filepath.Join(top, name)
		m := proc.Mount{Source: source, Target: source, ReadOnly: true}
		if !canMountAt(v.w.dir, name, source) {
			continue
		}
		if files.IsFolder(source) {
			m = proc.Mount{Source: source, Target: source, Upper: filepath.Join(v.w.dir, name), Work: filepath.Join(work, strconv.Itoa(i))}
			err = errors.Join(err, os.MkdirAll(m.Work, 0o777))
		}
		err = errors.Join(err, v.makeMountPoint(root, name))
		view.Mounts = append(view.Mounts, m)
	}
	for _, name := range v.w.check.Beside {
		m, failure := v.shield(ctx, name, work)
		err = errors.Join(err, failure)
		view.Mounts = append(view.Mounts, m)
	}
	if !c.install {
		view.Watched = v.w.watch.mounted
	}
	return view, err
}

// shield returns the mount that keeps a command's writes from something beside the checkout.
func (v *mounter) shield(ctx context.Context, name, work string) (proc.Mount, error) {
	theirs, key := filepath.Join(v.w.check.Root, name), url.PathEscape(name)
	own := v.w.store.path("beside", key)
	switch {
	case files.IsFolder(theirs) && v.w.takesOverlays(ctx):
		m := proc.Mount{Source: theirs, Target: theirs, Upper: own, Work: filepath.Join(work, key)}
		return m, errors.Join(os.MkdirAll(m.Upper, 0o777), os.MkdirAll(m.Work, 0o777))
	case v.w.measure(name, MaxCopied).exceeds(MaxCopied):
		return proc.Mount{Source: theirs, Target: theirs, ReadOnly: true}, nil
	}
	return proc.Mount{Source: own, Target: theirs}, v.w.store.copyWhole(ctx, files.Copy{From: theirs, To: own})
}

// mountedFor lists the user's paths that are mounted for a command, none inside another.
func (v *mounter) mountedFor(ctx context.Context, c Command) (names []string, err error) {
	// What an install adds to the worktree is kept as its own, so it sees only what it needs.
	if !c.install {
		names = slices.Clone(v.w.loans.mounted)
	}
	for _, needed := range c.Needed {
		switch source := filepath.Join(v.w.check.Root, needed); {
		case files.WithinAny(needed, names) || files.WithinAny(needed, v.w.check.Link):
		case files.IsFolder(source) && !files.WithinAny(needed, v.w.loans.copied) && v.w.takesOverlays(ctx):
			names = slices.DeleteFunc(names, func(name string) bool { return files.Within(name, needed) })
			names = append(names, needed)
		default:
			err = errors.Join(err, v.w.copyIn(ctx, needed, nil))
		}
	}
	return names, err
}

// canMountAt reports that the worktree has nothing at name that a mount of source would hide.
func canMountAt(top, name, source string) bool {
	if !files.Exists(source) || !files.Reachable(top, name) {
		return false
	}
	info, missing := os.Lstat(filepath.Join(top, name))
	if files.IsFolder(source) {
		return missing != nil || info.IsDir()
	}
	return missing != nil || info.Mode().IsRegular() && info.Size() == 0
}

// makeMountPoint makes a folder or an empty file, whichever the user has at name.
func (v *mounter) makeMountPoint(root *os.Root, name string) error {
	v.points = append(v.points, name)
	if files.IsFolder(filepath.Join(v.w.check.Root, name)) {
		return root.MkdirAll(name, 0o777)
	}
	return errors.Join(makeRoom(root, name), root.WriteFile(name, nil, 0o666))
}

// removeMountPoints keeps the empty ones from counting as leftovers. One that stays does no harm.
func (v *mounter) removeMountPoints() {
	root, err := os.OpenRoot(v.w.dir)
	if err != nil {
		return
	}
	defer root.Close()
	for _, name := range v.points {
		for name != "." && root.Remove(name) == nil {
			name = path.Dir(name)
		}
	}
}

// avoidMounts is for a probe that failed as one does which deletes, renames or writes what is
// mounted. Later ones get copies where those fit. It returns nil if that would change nothing.
func (w *Worktree) avoidMounts() error {
	if len(w.loans.mounted) == 0 || w.store.isMarked(noMountsMark) {
		return nil
	}
	err := w.store.mark(noMountsMark, true)
	for _, name := range w.loans.mounted {
		err = errors.Join(err, w.removeFromTree(name))
	}
	w.built = ""
	return errors.Join(fmt.Errorf("%w: it may have failed on a folder of yours that was mounted, and now gets copies", ErrDisturbed), err)
}

// hasFolder reports whether commands find a folder at that path.
func (v *mounter) hasFolder(name string) bool {
	isMounted := files.WithinAny(name, v.points)
	return files.IsFolder(filepath.Join(v.w.dir, name)) || isMounted && files.IsFolder(filepath.Join(v.w.check.Root, name))
}
