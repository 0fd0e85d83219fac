package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// installTimeout limits an install that the user did not ask for, if builds have no limit.
const installTimeout = 15 * time.Minute

// A provider carries out a plan in one worktree. It is a [worktree.Project].
type provider struct {
	plan   *Plan
	layers layers // nil until they are read
	// failed holds, by layer, why it could not be installed.
	failed map[string]string
	// provided holds the paths that the last probe was given, and copied those of them
	// that are in no layer.
	provided, copied []string
}

// A probe is one call of Provide, as the parts see it.
type probe struct {
	site   worktree.Site
	plan   *Plan
	layers layers
	failed map[string]string

	// provided and copied are for the provider's fields of those names.
	provided, copied []string
	provision        worktree.Provision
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
	p := &probe{site: site, plan: v.plan, layers: v.layers, failed: v.failed}
	defer func() { v.copied = append(v.copied, p.copied...) }()
	setup, err := p.startSetup(ctx)
	if err != nil {
		return worktree.Provision{}, err
	}
	if err := v.copyLocal(ctx, site); err != nil {
		return worktree.Provision{}, err
	}
	for _, part := range v.plan.parts {
		if err := part.provide(ctx, p); err != nil || p.provision.Failed != nil {
			return p.provision, err
		}
	}
	if setup != "" {
		err = p.finishSetup(ctx, setup)
	}
	v.provided = p.provided
	return p.provision, err
}

func (v *provider) copyLocal(ctx context.Context, site worktree.Site) error {
	for _, name := range v.plan.local {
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

// searchPath matches the variables that list folders to load code from.
var searchPath = regexp.MustCompile(`^(PYTHONPATH|NODE_PATH|PERL5LIB|RUBYLIB)$`)

func (v *provider) Adapt(site worktree.Site, c worktree.Command) worktree.Command {
	c.OwnGit = c.OwnGit || v.plan.installs
	c.Hidden = slices.Concat(v.provided, v.plan.deleted)
	c.Needed = slices.Clone(v.plan.named)
	if v.plan.options.Auto {
		replaceAll(&c, func(variable, value string) string {
			if !searchPath.MatchString(variable) {
				return value
			}
			return mapList(value, func(dir string) string { return inProbe(v.plan.Check.Root, site, dir) })
		})
	}
	for _, part := range v.plan.parts {
		part.adapt(site, &c)
	}
	return c
}

// borrow records that the probe runs with dependencies that are not its commit's.
func (p *probe) borrow(why string) { p.provision.Borrowed = cmp.Or(p.provision.Borrowed, why) }

// tryInstall runs an install that the user did not ask for. It returns why that failed,
// or "". Its output stays out of the probe's, where it could pass for the check's.
func (p *probe) tryInstall(ctx context.Context, c worktree.Command) (why string, err error) {
	shown := text.Quote(append([]string{path.Base(filepath.ToSlash(c.Args[0]))}, c.Args[1:]...)...)
	if p.plan.options.Limits.NoCommands {
		return "installs are not allowed here", nil
	}
	var output tail
	exit, err := p.site.Install(ctx, c, cmp.Or(p.plan.Check.BuildTimeout, installTimeout), &output)
	switch {
	case err != nil:
		return "", err
	case exit.TimedOut:
		return shown + " timed out", nil
	case exit.Code != 0:
		return fmt.Sprintf("%s failed: %s", shown, output.complaint()), nil
	}
	return "", nil
}

// newOthers runs f, and returns the untracked files and folders that it added.
func (p *probe) newOthers(ctx context.Context, f func() error) (added []string, err error) {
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

// A tail keeps the end of an output.
type tail struct{ kept []byte }

const (
	tailSize      = 16 << 10
	complaintSize = 200
)

func (t *tail) Write(p []byte) (int, error) {
	t.kept = append(t.kept, p...)
	t.kept = t.kept[max(0, len(t.kept)-tailSize):]
	return len(p), nil
}

var errorLine = regexp.MustCompile(`(?im)^.*(\berror\b|ERR_|not found).*$`)

// complaint returns the first line that speaks of an error, or else the last line.
func (t *tail) complaint() string {
	output := strings.TrimSpace(string(t.kept))
	line := cmp.Or(errorLine.FindString(output), output[strings.LastIndexByte(output, '\n')+1:], "no output")
	return text.Line(strings.ToValidUTF8(line[:min(len(line), complaintSize)], ""))
}
