package engine

import (
	"context"
	"fmt"
	"io"
	"path/filepath"

	"github.com/git-culprit/git-culprit/worktree"
)

// A runner is what a slot runs probes with. After an error that wraps
// [worktree.ErrDisturbed] it is closed, and another is opened.
type runner interface {
	Run(ctx context.Context, p worktree.Probe, out io.Writer) (worktree.Result, error)
	Close() error
}

// An opener gets the runner for a slot. It is called in a goroutine of its own and
// may take long. Its context ends just before the runner is closed.
type opener func(ctx context.Context, index int) (runner, error)

// opener returns the way to open the session's slots.
func (d *driver) opener(outside bool) (opener, error) {
	check, err := d.check()
	if err != nil {
		return nil, err
	}
	if len(d.s.Settings.Launchers) > 0 {
		return d.remoteOpener(check), nil
	}
	place, err := d.usePlace(outside)
	return func(ctx context.Context, index int) (runner, error) {
		return worktree.Claim(ctx, d.repo, place, check, index)
	}, err
}

// check gathers what all probes of the session have in common.
func (d *driver) check() (worktree.Check, error) {
	s, t, root, files := d.s, &d.s.Settings, d.checkout(d.s), d.store.FilesDir(d.s.ID)
	check := worktree.Check{
		Session: s.ID, Root: root, Subdir: s.Subdir,
		Timeout: t.Timeout, BuildTimeout: t.BuildTimeout, Match: t.BadIf,
		Files: filepath.Join(files, s.Carried.Dir), Copy: s.Carried.Copy, Supply: s.Carried.Supply, Link: t.Link,
	}
	outer := outerPaths{root: root, subdir: s.Subdir}
	check.Command, check.Script, check.Build = outer.inWords(t.Command), outer.inScript(t.Exec), outer.inScript(t.Build)
	if !measuresMachine(t) {
		check.Capture = t.Metric
	}
	for _, p := range s.Carried.Patches {
		patch, err := d.storedPatch(s, p)
		if err != nil {
			return check, fmt.Errorf("read patch %s: %w", p.Name, err)
		}
		check.Patches = append(check.Patches, patch)
	}
	return check, nil
}
