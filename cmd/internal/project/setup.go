package project

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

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
	pathspecs := options.SetupIf
	if len(pathspecs) == 0 {
		pathspecs = anywhere(slices.Concat(manifests(), otherManifests))
	}
	listed, err := p.site.Tracked(ctx, pathspecs...)
	if err != nil {
		return "", err
	}
	id = "setup-" + digest(options.Setup, p.site.Seen, digestFiles(p.site.Dir, listed))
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

// otherManifests are those of languages that only --setup serves.
var otherManifests = []string{
	"Gemfile", "Gemfile.lock", "composer.json", "composer.lock", "mix.exs", "mix.lock", "pom.xml", "environment.yml",
}

func (p *probe) finishSetup(ctx context.Context, id string) error {
	if done, err := p.bringIn(ctx, id); done || err != nil {
		return err
	}
	var exit worktree.Exit
	installed, err := p.newOthers(ctx, func() (err error) {
		c := worktree.Command{Args: worktree.Shell(p.plan.options.Setup), Subdir: p.plan.Check.Subdir}
		exit, err = p.site.Install(ctx, c, p.plan.Check.BuildTimeout, p.site.Output)
		return err
	})
	if err != nil {
		return err
	}
	if exit.Code != 0 || exit.TimedOut {
		p.provision.Failed = &exit
		return nil
	}
	// What it added to other layers, such as a virtual environment, must last as well.
	for other, l := range maps.Clone(p.layers) {
		err = errors.Join(err, p.adopt(other, l.Paths))
	}
	return errors.Join(err, p.adopt(id, installed))
}

// digestFiles returns a key for the names and contents of some files in top.
func digestFiles(top string, names []string) string {
	sum := sha256.New()
	for _, name := range names {
		fmt.Fprintf(sum, "\x00%s\x00", name)
		abs := filepath.Join(top, name)
		if info, err := os.Stat(abs); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if file, err := os.Open(abs); err == nil {
			_, _ = io.Copy(sum, file) // A file that cannot be read counts as changed.
			file.Close()
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}
