package python

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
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

// This file works out what a commit needs beyond the user's packages, and installs that
// into the twin.

// An installed is a package in an environment.
type installed struct {
	version string
	// record is its dist-info or egg-info folder.
	record string
}

// packages returns those of the environment, by their canonical names.
func (e *pythonEnv) packages() map[string]installed {
	dirs := e.siteDirs
	if home := venvHome.FindStringSubmatch(e.config()); home != nil && strings.Contains(e.config(), seesSystem) {
		prefix := filepath.Dir(home[1])
		for _, glob := range []string{path.Dir(e.site) + "/*-packages", "local/" + path.Dir(e.site) + "/*-packages", "lib/python3/*-packages"} {
			for _, name := range files.Glob(prefix, ".", glob) {
				dirs = append(slices.Clip(dirs), filepath.Join(prefix, name))
			}
		}
	}
	return packagesIn(dirs...)
}

// seesSystem is the line of pyvenv.cfg that adds the packages of the installation at venvHome.
const seesSystem = "include-system-site-packages = true"

var venvHome = regexp.MustCompile(`(?m)^home = (.*)$`)

func packagesIn(siteDirs ...string) map[string]installed {
	have := map[string]installed{}
	for _, dir := range slices.Backward(siteDirs) {
		for _, record := range files.Glob(dir, ".", "*.*-info") {
			name, rest, _ := strings.Cut(strings.TrimSuffix(record, path.Ext(record)), "-")
			version, _, _ := strings.Cut(rest, "-")
			have[canonical(name)] = installed{version, filepath.Join(dir, record)}
		}
	}
	return have
}

// readGroups returns what the projects in a tree ask for. A project's lockfile stands for all
// of its other manifests.
func readGroups(ctx context.Context, t toolchain.Tree, projects []string) (groups []group, err error) {
	var pathspecs []string
	for _, dir := range projects {
		for _, name := range manifests {
			pathspecs = append(pathspecs, ":(glob)"+path.Join(dir, name))
		}
	}
	names, err := t.Tracked(ctx, pathspecs...)
	for _, name := range names {
		isCovered := slices.ContainsFunc(names, func(other string) bool {
			return group{file: other}.isLock() && files.Within(name, path.Dir(other))
		})
		if !isCovered || (group{file: name}).isLock() {
			groups = append(groups, groupsIn(name, t.Text(name))...)
		}
	}
	return groups, err
}

// A need is a group of the probe's that is not as in the checkout, and what to install of it.
type need struct {
	group
	// whole says that its manifest is installed from, and else just the requirements in only.
	whole bool
	only  []requirement
}

// forTools matches the names of groups that no test needs, and that may clash with those it does.
var forTools = regexp.MustCompile(`(?i)(^|[^a-z])(docs?|lint|style|typing|mypy|build|release|min|minimum|oldest|constraints?)($|[^a-z])`)

// needs compares the probe's groups with the checkout's. Which optional ones the user has
// installed is told from their packages.
func needs(probes []group, user toolchain.Tree, have map[string]installed) (all []need) {
	users := map[string][]group{}
	for _, g := range probes {
		if _, isRead := users[g.file]; !isRead {
			users[g.file] = groupsIn(g.file, user.Text(g.file))
		}
		var today []requirement
		if i := slices.IndexFunc(users[g.file], func(other group) bool { return other.name == g.name }); i >= 0 {
			today = users[g.file][i].wants
		}
		if slices.Equal(g.wants, today) || met(g.wants, have, true) == len(g.wants) && allPinned(g.wants) {
			continue
		}
		n := need{group: g}
		switch {
		case g.name == "":
			n.whole = true
		case today != nil:
			n.whole = 2*met(today, have, true) > len(today) || !forTools.MatchString(g.name) && 2*met(today, have, false) > len(today)
		default:
			n.whole = !forTools.MatchString(g.name) && 2*met(g.wants, have, false) > len(g.wants)
		}
		for _, r := range g.wants {
			name, pin := r.parse()
			_, isInstalled := have[name]
			i := slices.IndexFunc(today, func(other requirement) bool { otherName, _ := other.parse(); return otherName == name })
			// A pin that the user has as the checkout says it may well have come from this group.
			isTheirs := i >= 0 && allPinned(today[i:i+1]) && met(today[i:i+1], have, true) == 1
			isNew := name != "" && !slices.Contains(today, r) && (pin == "" || have[name].version != pin)
			if isNew && (isTheirs || n.whole && (isInstalled || i < 0 || !g.isLock())) {
				n.only = append(n.only, r)
			}
		}
		if n.whole || n.only != nil {
			all = append(all, n)
		}
	}
	// What a whole group asks for is not for a part of another to change.
	slices.SortStableFunc(all, func(a, b need) int { return strings.Compare(fmt.Sprint(a.whole), fmt.Sprint(b.whole)) })
	return all
}

// met counts the requirements whose packages are installed, and if exactly is set, as pinned.
// Lines that name no package count too.
func met(wants []requirement, have map[string]installed, exactly bool) (count int) {
	for _, r := range wants {
		name, pin := r.parse()
		p, isInstalled := have[name]
		if name == "" || isInstalled && (!exactly || pin == "" || pin == p.version) {
			count++
		}
	}
	return count
}

func allPinned(wants []requirement) bool {
	return !slices.ContainsFunc(wants, func(r requirement) bool { _, pin := r.parse(); return pin == "" })
}

func (e *pythonEnv) Provide(ctx context.Context, p toolchain.Probe) error {
	kind := "python-" + toolchain.Digest(e.prefix, e.interpreter, e.twin, p.Site().Seen, fmt.Sprint(e.shadowed)) + "-"
	var lacking []need
	if e.followsLockfile {
		groups, err := readGroups(ctx, toolchain.TreeOf(p), e.projects)
		if err != nil {
			return err
		}
		lacking = needs(groups, toolchain.Tree{Dir: e.root}, e.packages())
	}
	if pins := e.pinsOf(p); len(pins) > 0 {
		if err := e.provideTwin(ctx, p, kind+toolchain.Digest(fmt.Sprint(lacking, pins)), lacking, pins); err != nil {
			return err
		}
		return e.relock(ctx, p, pins)
	}
	if len(lacking) > 0 {
		err := e.provideTwin(ctx, p, kind+toolchain.Digest(fmt.Sprint(lacking)), lacking, nil)
		failure, failed := errors.AsType[*toolchain.InstallError](err)
		if !failed {
			return err
		}
		if p.Site().Unlent {
			bare := *e
			bare.shadowed = slices.Concat(e.shadowed, e.editables())
			bare.siteDirs = nil
			return bare.provideTwin(ctx, p, kind+"none", nil, nil)
		}
		for _, n := range lacking {
			p.Borrow(failure.Error(), n.file)
		}
	}
	return e.provideTwin(ctx, p, kind+"lent", nil, nil)
}

// provideTwin brings in or makes a twin with those requirements.
func (e *pythonEnv) provideTwin(ctx context.Context, p toolchain.Probe, id string, lacking []need, pins []worktree.Version) error {
	moved := e.movedPrograms(p)
	return p.Layer(ctx, id+toolchain.Digest(fmt.Sprint(moved)), func() ([]string, error) {
		if free, err := p.Vacate(ctx, e.twin); !free || err != nil {
			return nil, err
		}
		if err := cmp.Or(e.writeTwin(ctx, p.Site()), e.writePrograms(p.Site(), moved)); err != nil {
			return nil, fmt.Errorf("make a twin of %s: %w", e.prefix+e.interpreter, err)
		}
		for _, n := range lacking {
			if err := e.install(ctx, p, n); err != nil {
				return nil, err
			}
		}
		return []string{e.twin}, e.installPinned(ctx, p, pins)
	})
}

// install adds to the twin only what the user's packages do not satisfy.
func (e *pythonEnv) install(ctx context.Context, p toolchain.Probe, n need) error {
	c := e.pip(p.Site(), "install")
	c.Subdir = path.Dir(n.file)
	has := func(program string) bool { _, err := exec.LookPath(program); return err == nil }
	switch name := path.Base(n.file); {
	case name == "uv.lock" && has("uv") && e.isUVs():
		c.Args = []string{"uv", "sync", "--frozen", "--inexact", "--no-install-workspace"}
	case name == "poetry.lock" && has("poetry") && e.managed:
		c.Args = []string{"poetry", "install", "--no-root", "--no-interaction"}
	case n.foreign:
		return &toolchain.InstallError{Reason: "no way is known to install from " + n.file}
	case path.Ext(name) == ".txt" && n.whole:
		// Paths in such a file start at the project, also if it lies in a requirements folder.
		c.Subdir = path.Clean(strings.TrimSuffix(c.Subdir, "requirements"))
		c.Args = append(c.Args, "-r", strings.TrimPrefix(n.file, c.Subdir+"/"))
	case len(n.only) == 0:
		return nil
	default:
		if n.isLock() {
			c.Args = append(c.Args, "--no-deps")
		}
		c.Args = append(c.Args, "--")
		for _, r := range n.only {
			line, _, _ := strings.Cut(string(r), " --")
			c.Args = append(c.Args, line)
		}
	}
	return p.Install(ctx, c)
}

// isUVs reports that uv made the environment.
func (e *pythonEnv) isUVs() bool { return strings.Contains(e.config(), "\nuv = ") }

func (e *pythonEnv) config() string {
	if e.prefix == "" {
		return ""
	}
	return text.OfFile(filepath.Join(e.prefix, "pyvenv.cfg"))
}

// pipWords returns the words that call pip, or what stands for it, for the environment of an interpreter.
func (e *pythonEnv) pipWords(interpreter, verb string) []string {
	hasPip := strings.Contains(e.config(), seesSystem) ||
		slices.ContainsFunc(e.siteDirs, func(dir string) bool { return files.IsFolder(filepath.Join(dir, "pip")) })
	switch {
	case hasPip:
		return []string{interpreter, "-m", "pip", verb}
	case e.isUVs():
		return []string{"uv", "pip", verb, "--python", interpreter}
	}
	return []string{"pip", "--python", interpreter, verb}
}

// pip returns a call of it for the twin.
func (e *pythonEnv) pip(site worktree.Site, verb string) worktree.Command {
	twin := filepath.Join(site.Seen, e.twin)
	return worktree.Command{Args: e.pipWords(filepath.Join(twin, binName(), "python"), verb), Env: []string{
		"VIRTUAL_ENV=" + twin, "UV_PROJECT_ENVIRONMENT=" + twin, "PIP_USER=0", "PIP_TARGET=", "PIP_PREFIX=",
		"PIP_DISABLE_PIP_VERSION_CHECK=1", "PIP_NO_INPUT=1", "PIP_RETRIES=1",
	}}
}
