package worktree

import (
	"context"
	"errors"
	"fmt"
	"io"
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
//	<root>/.git         its stand-in, in which the covered repository's objects are mounted
//	<root>/build        an ignored folder of the user's, with writes going to the store
//	<root>/.env         an ignored file of the user's, copied into the worktree

const (
	// overlaysDir, in the store, holds what probes wrote to the user's ignored folders.
	overlaysDir = "overlays"
	// A larger ignored file is shown read-only rather than copied.
	maxCopiedFile = 64 << 20
	// A larger folder is never copied only to make it writable.
	maxCopiedFolder = 1 << 30
)

// A viewState is what a worktree remembers from one command's view to the next.
type viewState struct {
	ready bool
	// ignored holds the user's ignored files and folders, none inside another.
	ignored []string
	// noOverlay says that the disk takes none, so folders are copied.
	noOverlay bool
	// foreign holds, by folder, what isSmallAndForeign said.
	foreign map[string]bool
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
	defer RemoveAll(dir) //nolint:errcheck // It holds a few empty folders.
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
	nothing := proc.Command{Args: proc.Shell(":"), Dir: dir, Env: os.Environ(), Output: io.Discard, View: view}
	_, err = new(proc.Runner).Run(ctx, nothing)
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
	for _, loan := range w.tree.Loans() {
		view.Mounts = append(view.Mounts, proc.Mount{Source: loan.Source, Target: loan.Target, ReadOnly: true})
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
	w.view.foreign = map[string]bool{}
	w.view.noOverlay = tryMount(ctx, w.store, true) != nil
	w.view.ready = ctx.Err() == nil
	return context.Cause(ctx)
}

func within(name, dir string) bool { return name == dir || strings.HasPrefix(name, dir+"/") }
