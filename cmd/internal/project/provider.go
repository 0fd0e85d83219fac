package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/all"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// A provider carries out a plan in one worktree. It is a [worktree.Project].
type provider struct {
	plan   *Plan
	layers layers // nil until they are read
	// provided holds the paths that the last probe was given, and copied those of them
	// that are in no layer.
	provided, copied []string
}

// A probe is one call of Provide, as the parts see it. It is a [toolchain.Probe].
type probe struct {
	*provider
	site      worktree.Site
	provision worktree.Provision
	// hasPins says that a part has taken the site's.
	hasPins bool
}

func (v *provider) Withdraw(site worktree.Site) (err error) {
	if v.layers == nil {
		v.layers, err = loadLayers(site)
	}
	for _, name := range v.copied {
		if files.Reachable(site.Dir, name) {
			err = errors.Join(err, worktree.RemoveAll(filepath.Join(site.Dir, name)))
			removeEmptyAbove(site.Dir, name)
		}
	}
	v.copied = nil
	v.provided = nil
	return errors.Join(err, v.layers.withdraw(site))
}

func (v *provider) Provide(ctx context.Context, site worktree.Site) (worktree.Provision, error) {
	p := &probe{provider: v, site: site}
	setup, err := p.startSetup(ctx)
	if err != nil {
		return worktree.Provision{}, err
	}
	if err := v.copyLocal(ctx, site); err != nil {
		return worktree.Provision{}, err
	}
	if err := p.provideParts(ctx); err != nil || p.provision.Failed != nil {
		return p.provision, err
	}
	if setup != "" {
		err = p.finishSetup(ctx, setup)
	}
	return p.provision, err
}

func (v *provider) copyLocal(ctx context.Context, site worktree.Site) error {
	for _, name := range v.plan.Local {
		to := filepath.Join(site.Dir, name)
		if files.Occupied(to) || !files.Reachable(site.Dir, name) {
			continue
		}
		v.copied = append(v.copied, name)
		if err := (files.Copy{From: filepath.Join(v.plan.Check.Root, name), To: to}).Run(ctx); err != nil {
			return fmt.Errorf("copy %s: %w", name, err)
		}
	}
	return nil
}

func (v *provider) Adapt(site worktree.Site, c worktree.Command) worktree.Command {
	c.Needed = slices.Clone(v.plan.named)
	if v.plan.options.Auto {
		toolchain.ReplaceAll(&c, func(variable, value string) string {
			if !slices.Contains(searchPaths, variable) {
				return value
			}
			return toolchain.MapList(value, func(dir string) string { return toolchain.InProbe(v.plan.Check.Root, site, dir) })
		})
	}
	for _, t := range all.Toolchains {
		if t.Setup.Fence != nil && !v.plan.Check.SamePath {
			c.Env = append(c.Env, t.Setup.Fence(site.Dir, filepath.Join(site.Dir, c.Subdir))...)
		}
	}
	for _, part := range v.plan.Parts {
		part.Adapt(site, &c)
	}
	v.plan.unshare(site, &c)
	if v.plan.options.Auto && !v.plan.Check.SamePath {
		c.Args = shell.Replace(c.Args, func(_, word string) string { return v.plan.withProbesPath(word, site.Dir) })
		c.Env = append(c.Env, "PATH="+toolchain.MapList(toolchain.Getenv(c.Env, "PATH"), func(dir string) string {
			if own := toolchain.InProbe(v.plan.Root, site, dir); files.IsFolder(own) {
				return own
			}
			return dir
		}))
	}
	return c
}

func (p *probe) Added(ctx context.Context, f func() error) (added []string, err error) {
	before, err := p.site.Others(ctx)
	if err != nil {
		return nil, err
	}
	if err := f(); err != nil {
		return nil, err
	}
	after, err := p.site.Others(ctx)
	for _, entry := range after {
		if _, old := slices.BinarySearch(before, entry); !old {
			added = append(added, path.Clean(entry))
		}
	}
	return added, err
}

func (p *probe) Site() worktree.Site { return p.site }

func (p *probe) KeepLeftovers() { p.provision.Leftovers = true }

func (p *probe) Borrow(why string, differing ...string) {
	p.provision.Differs = append(p.provision.Differs, differing...)
	p.provision.Borrowed = cmp.Or(p.provision.Borrowed, why)
}

func (p *probe) Write(name, content string) error {
	file := filepath.Join(p.site.Dir, name)
	if files.Occupied(file) || !files.Reachable(p.site.Dir, name) {
		return nil
	}
	p.copied = append(p.copied, name)
	return errors.Join(os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, []byte(content), 0o666))
}
