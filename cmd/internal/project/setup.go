package project

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/worktree"
)

// This file runs the user's own --setup. A worktree keeps one layer of it, not one for
// each lockfile: the command may also change things elsewhere, such as a database, and
// only running it again brings those back in line.

// startSetup returns the layer that the set-up makes for this probe, or "" if there is
// no set-up. If that layer has yet to be made, it sees to a clean start, so that all
// that is new afterwards is what was installed.
func (p *probe) startSetup(ctx context.Context) (id string, err error) {
	options := p.plan.options
	if options.Setup == "" {
		return "", nil
	}
	listed, err := p.site.Tracked(ctx, options.SetupIf...)
	if err != nil {
		return "", err
	}
	if len(options.SetupIf) == 0 {
		listed = slices.DeleteFunc(knownAmong(listed), func(name string) bool { return !IsManifest(name) })
	}
	id = "setup-" + toolchain.Digest(options.Setup, p.site.Seen, toolchain.DigestFiles(p.site.Dir, listed))
	if p.layers[id] != nil {
		return id, nil
	}
	if p.site.Leftovers && !p.site.Clean {
		return "", worktree.ErrNeedsClean
	}
	for _, old := range slices.Collect(maps.Keys(p.layers)) {
		err = errors.Join(err, p.layers.drop(old))
	}
	return id, err
}

func (p *probe) finishSetup(ctx context.Context, id string) error {
	if done, err := p.bringIn(ctx, id); done || err != nil {
		return err
	}
	installed, err := p.Added(ctx, func() error {
		_, err := p.Configure(ctx, worktree.Command{Args: worktree.Shell(p.plan.options.Setup), Subdir: p.plan.Check.Subdir})
		return err
	})
	if err != nil || p.provision.Failed != nil {
		return err
	}
	// What it added to other layers, such as a virtual environment, must last as well.
	for other, l := range maps.Clone(p.layers) {
		err = errors.Join(err, p.adopt(other, l.Paths))
	}
	return errors.Join(err, p.adopt(id, installed))
}
