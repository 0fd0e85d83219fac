package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/sjson"

	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/files"
)

func (n *nodeProject) Provide(ctx context.Context, p toolchain.Probe) error {
	if err := n.providePackages(ctx, p); err != nil {
		return err
	}
	return n.generate(ctx, p)
}

func (n *nodeProject) providePackages(ctx context.Context, p toolchain.Probe) error {
	kind := "node-" + toolchain.Digest(n.dir, p.Site().Seen) + "-"
	pins := p.Pins("node", n.dir)
	if p.Site().Unlent {
		kind += "unlent-"
	}
	if !n.followsLockfile && len(pins) == 0 {
		return n.lend(ctx, p, kind+"lent")
	}
	wanted, err := n.readWanted(ctx, toolchain.TreeOf(p))
	switch {
	case err != nil:
		return err
	case !n.followsLockfile:
		_, err := n.installPinned(ctx, p, wanted, pins)
		return err
	case len(pins) > 0:
		return p.Layer(ctx, kind+toolchain.Digest(wanted.key, fmt.Sprint(pins)), func() ([]string, error) {
			return n.installPinned(ctx, p, wanted, pins)
		})
	}
	err = p.Layer(ctx, kind+wanted.key, func() ([]string, error) {
		// The user may have installed something else since the search began.
		switch matches, err := n.userHas(ctx, wanted); {
		case err != nil:
			return nil, err
		case matches:
			return n.copyFolders(ctx, p)
		case !wanted.any:
			return nil, nil
		}
		return n.install(ctx, p, wanted, true)
	})
	failure, failed := errors.AsType[*toolchain.InstallError](err)
	if !failed {
		return err
	}
	if !p.Site().Unlent {
		p.Borrow(failure.Error(), toolchain.TreeOf(p).Differing(n.user, wanted.names)...)
	}
	return n.lend(ctx, p, kind+"lent")
}

// userHas reports that the user has installed just what a probe wants.
func (n *nodeProject) userHas(ctx context.Context, probes wanted) (bool, error) {
	// Yarn's Plug'n'Play finds its cache by a path that is relative to the checkout.
	if len(n.folders) == 0 || files.Exists(filepath.Join(n.usersDir(), ".pnp.cjs")) {
		return false, nil
	}
	users, err := n.readWanted(ctx, n.user)
	return err == nil && users.key == probes.key && users.isInstalled(n.usersDir()), err
}

func (n *nodeProject) lend(ctx context.Context, p toolchain.Probe, id string) error {
	return p.Layer(ctx, id, func() ([]string, error) { return n.copyFolders(ctx, p) })
}

func (n *nodeProject) copyFolders(ctx context.Context, p toolchain.Probe) (copied []string, err error) {
	for _, folder := range n.folders {
		free, err := p.Vacate(ctx, folder)
		if err == nil && free {
			copied = append(copied, folder)
			err = n.copying(p.Site(), folder).Run(ctx)
		}
		if err != nil {
			return nil, fmt.Errorf("copy %s: %w", folder, err)
		}
	}
	return copied, nil
}

func (n *nodeProject) copying(site worktree.Site, folder string) files.Copy {
	root := n.user.Dir
	from := filepath.Join(root, folder)
	realFrom := files.RealPath(from)
	repoint := strings.NewReplacer(root+string(filepath.Separator), site.Seen+string(filepath.Separator))
	return files.Copy{
		From: from, To: filepath.Join(site.Dir, folder),
		Skip: func(name string, _ fs.DirEntry) bool {
			return slices.Contains(nodeCaches, name) || site.Unlent && name != "."
		},
		Relink: func(name, target string) string {
			abs := shell.Call{Dir: path.Dir(name)}.Resolve(realFrom, target)
			if inner, inside := files.NameIn(realFrom, abs); inside && filepath.IsAbs(target) {
				return filepath.Join(site.Seen, folder, inner)
			} else if inside {
				return target
			}
			// It leads to a workspace package, to a neighbour that was copied, or elsewhere.
			rel, err := filepath.Rel(root, abs)
			isNear := err == nil && !filepath.IsAbs(target) && realFrom == from
			if isNear && (filepath.IsLocal(rel) || files.Exists(filepath.Join(site.Dir, rel))) {
				return target
			}
			return toolchain.InProbe(root, site, abs)
		},
		// The scripts in pnpm's .bin, and its records, have full paths.
		Edit: func(name string) func(string) string {
			if path.Base(path.Dir(name)) == ".bin" || path.Dir(name) == "." {
				return repoint.Replace
			}
			return nil
		},
	}
}

// install returns what it has made. Unless byLockfile is set, package.json decides.
func (n *nodeProject) install(ctx context.Context, p toolchain.Probe, w wanted, byLockfile bool) (kept []string, err error) {
	for _, dir := range w.packages {
		if _, err := p.Vacate(ctx, path.Join(dir, "node_modules")); err != nil {
			return nil, err
		}
	}
	var failed error
	added, err := p.Added(ctx, func() error {
		failed = n.runManager(ctx, p, w, byLockfile)
		return nil
	})
	// An install script may also build the project. That is of this commit alone.
	for _, name := range added {
		if failed == nil && installedByNode.MatchString(name) {
			kept = append(kept, name)
		} else {
			err = errors.Join(err, worktree.RemoveAll(filepath.Join(p.Site().Dir, name)))
		}
	}
	return kept, cmp.Or(err, failed)
}

func (n *nodeProject) runManager(ctx context.Context, p toolchain.Probe, w wanted, byLockfile bool) error {
	dir := filepath.Join(p.Site().Dir, n.dir)
	run := func(command string) error {
		return p.Install(ctx, worktree.Command{Args: strings.Fields(command), Env: nodeInstallEnv, Subdir: n.dir})
	}
	exact, loose := w.installs(dir)
	switch {
	case exact != "" && byLockfile:
		err := run(exact)
		if failure, failed := errors.AsType[*toolchain.InstallError](err); !failed || !lockLags.MatchString(failure.Output) {
			return err
		}
	case len(w.lockfiles) == 0 && w.manager.name == "npm":
		// With no lockfile to go by, npm starts from the user's packages and changes only
		// what it must. That is quicker, and brings in no other differences.
		if _, err := n.copyFolders(ctx, p); err != nil {
			return err
		}
		restore, err := rewrite(filepath.Join(dir, "package.json"), n.withoutUnused)
		if err != nil {
			return err
		}
		failed := run(loose)
		return cmp.Or(restore(), failed)
	}
	return run(loose)
}

// withoutUnused takes from a probe's manifest the tools that the user's asks for too, and that
// they do without. One that cannot be had then keeps no other from being installed.
func (n *nodeProject) withoutUnused(content string) string {
	fewer := content
	for name := range readManifest(filepath.Join(n.usersDir(), "package.json")).DevDependencies {
		if len(n.folders) > 0 && !files.Exists(filepath.Join(n.usersDir(), "node_modules", name)) {
			fewer, _ = sjson.Delete(fewer, field("devDependencies", name)) // The path is a plain one.
		}
	}
	if fewer != content {
		// The steps towards a release may call those tools, and add nothing to node_modules.
		fewer, _ = sjson.Delete(fewer, "scripts.prepublish")
		fewer, _ = sjson.Delete(fewer, "scripts.prepare")
	}
	return fewer
}

// lockLags matches what an install says of a lockfile that lags behind package.json.
var lockLags = regexp.MustCompile(`(?i)EUSAGE|ELOCKVERIFY|in sync|lockfile needs to be updated|lockfile had changes`)

var installedByNode = regexp.MustCompile(`(^|/)(node_modules|\.pnp\..*|\.yarn(/.*)?)$`)

// Adapt points at the probe's programs where PATH, or the command, names the user's.
func (n *nodeProject) Adapt(site worktree.Site, c *worktree.Command) {
	repoint := func(abs string) string {
		if strings.Contains(abs, "node_modules") {
			if name, inside := files.NameIn(n.user.Dir, abs); inside && files.WithinAny(name, n.folders) {
				return toolchain.InProbe(n.user.Dir, site, abs)
			}
		}
		return abs
	}
	toolchain.ReplaceAll(c, func(variable, word string) string {
		if variable == "PATH" {
			return toolchain.MapList(word, repoint)
		}
		return repoint(word)
	})
	// Or pnpm refuses every commit whose package.json names another version of it.
	if n.followsLockfile && toolchain.Getenv(c.Env, "COREPACK_ENABLE_STRICT") == "" {
		c.Env = append(c.Env, "COREPACK_ENABLE_STRICT=0")
	}
}
