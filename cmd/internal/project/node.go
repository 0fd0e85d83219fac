package project

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/worktree"
)

// A probe gets a copy of the user's node_modules while its commit wants the same packages,
// and else installs its own. The links to workspace packages are relative, so in the copy
// they lead to the probe's code.
var node = ecosystem{
	manifests: []string{
		"package.json", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "pnpm-workspace.yaml", "yarn.lock",
	},
	programs:  nodeTools,
	installer: nodeInstaller,
	build:     nodeBuild,
	survey:    surveyNode,
}

var nodeTools = regexp.MustCompile(`^(node|nodejs|npm|npx|pnpm|pnpx|yarn|corepack|jest|vitest|mocha|ava|tsc|tsx|eslint)$`)

var nodeInstaller = regexp.MustCompile(`^(corepack )?((npm|pnpm|yarn|bun) (\S+ )*?` +
	`(ci|clean-install|install|i|add|update|rebuild|prune|it|cit)( |$)|yarn( -\S+)*$)`)

func nodeBuild(dir, output string) string {
	if isCompiled(filepath.Join(dir, output)) && path.Ext(output) != ".node" {
		return ""
	}
	var m struct{ Scripts struct{ Build string } }
	if json.Unmarshal([]byte(readText(filepath.Join(dir, "package.json"))), &m) != nil || m.Scripts.Build == "" {
		return ""
	}
	return wanted{}.manager(dir).name + " run build"
}

// nodeCaches are what tools keep in node_modules about the user's own code.
var nodeCaches = []string{".cache", ".vite", ".vite-temp", ".vitest", ".tmp"}

// A nodeProject is a folder that is installed as one: a package, or a workspace.
type nodeProject struct {
	dir  string
	user tree
	// folders are the user's node_modules in it.
	folders []string
	// followsLockfile is false if the user's commands do the installing.
	followsLockfile bool
}

func surveyNode(ctx context.Context, s *survey) error {
	projects, err := s.nodeProjects(ctx)
	if err != nil {
		return err
	}
	var lent []string
	for _, n := range projects {
		linked := false
		for _, folder := range n.folders {
			linked = s.unlink(folder) || linked
		}
		// With --setup or --no-setup, the user decides what a probe gets.
		if !s.followsLockfiles() && !linked {
			continue
		}
		n.followsLockfile = s.followsLockfiles() && !slices.ContainsFunc(s.calls, func(c call) bool {
			return c.dir == n.dir && installsAll.MatchString(c.line())
		})
		s.plan.parts = append(s.plan.parts, n)
		lent = append(lent, path.Join(n.dir, "node_modules"))
		s.lendIfUntracked(n.dir, ".npmrc", ".yarnrc", ".yarnrc.yml", ".nvmrc", ".node-version")
		if n.followsLockfile && s.mayRun() {
			s.willRun("npm, pnpm or yarn install, with install scripts, for commits with another lockfile")
		}
	}
	if s.root != "" && (len(projects) > 0 || s.runs(nodeInstaller)) {
		s.stayClearOf("package-lock.json", "pnpm-lock.yaml", "pnpm-workspace.yaml", "yarn.lock")
		if readManifest(s.path("package.json")).wantsPackages() || s.runs(nodeInstaller) {
			s.stayClearOf("package.json", "node_modules")
		}
	}
	hasInstalled := slices.ContainsFunc(projects, func(n *nodeProject) bool { return len(n.folders) > 0 })
	switch list := strings.Join(lent, ", "); {
	case len(lent) == 0:
	case !slices.ContainsFunc(projects, func(n *nodeProject) bool { return n.followsLockfile }):
		if hasInstalled {
			s.note("Probes get a copy of your %s, so that no install reaches yours.", list)
		}
	case hasInstalled:
		s.note("Probes get a copy of your %s, or install their own where the lockfile differs (--no-setup).", list)
	default:
		s.note("Probes install the Node packages that their commit asks for (--no-setup).")
	}
	return nil
}

// installsAll matches a call that installs all that a project asks for.
var installsAll = regexp.MustCompile(`^((npm|pnpm|yarn) (ci|clean-install|install|i|it|cit)|yarn)( -\S+)*$`)

// nodeProjects finds those that the user has installed. If there are none and the
// commands use Node, it is the nearest one above the user's folder.
func (s *survey) nodeProjects(ctx context.Context) (projects []*nodeProject, err error) {
	user := tree{dir: s.root, tracked: s.repo.Tracked}
	dirs := s.packageFolders()
	for _, dir := range dirs {
		folder := path.Join(dir, "node_modules")
		top := s.workspaceOf(dir)
		hasFolder := isFolder(s.path(folder)) && s.mayLend(s.path(folder))
		copied := withinAny(folder, s.plan.Check.Copy) || withinAny(dir, s.plan.Check.Link)
		if copied || !hasFolder && !exists(s.path(path.Join(dir, ".pnp.cjs"))) {
			continue
		}
		committed, err := s.tracks(ctx, folder)
		if err != nil {
			return nil, err
		}
		if committed {
			continue
		}
		i := slices.IndexFunc(projects, func(n *nodeProject) bool { return n.dir == top })
		if i < 0 {
			i = len(projects)
			projects = append(projects, &nodeProject{dir: top, user: user})
		}
		if hasFolder {
			projects[i].folders = append(projects[i].folders, folder)
		}
	}
	if len(projects) > 0 || !s.names(nodeTools) || slices.ContainsFunc(s.plan.Check.Copy, isNodeModules) {
		return projects, nil
	}
	if s.root == "" {
		return []*nodeProject{{dir: "."}}, nil
	}
	for _, dir := range s.upward() {
		top := s.workspaceOf(dir)
		wanted := slices.Contains(dirs, dir) && readManifest(s.path(path.Join(top, "package.json"))).wantsPackages()
		if wanted && !exists(s.path(path.Join(top, "node_modules"))) {
			return []*nodeProject{{dir: top, user: user}}, nil
		}
	}
	return nil, nil
}

func isNodeModules(name string) bool { return path.Base(name) == "node_modules" }

// packageFolders lists the folders that have a package.json, or a linked node_modules.
func (s *survey) packageFolders() (dirs []string) {
	for _, name := range slices.Concat(s.tracked, s.plan.Check.Link) {
		isPackage := path.Base(name) == "package.json" && !strings.Contains(name, "node_modules/")
		if isPackage || isNodeModules(name) && s.runs(nodeInstaller) {
			dirs = append(dirs, path.Dir(name))
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// workspaceOf returns the folder whose install covers the package in dir.
func (s *survey) workspaceOf(dir string) string {
	if slices.ContainsFunc(managers, func(m manager) bool { return exists(s.path(path.Join(dir, m.lockfile))) }) {
		return dir
	}
	for _, above := range foldersAbove(dir) {
		if isWorkspace(s.path(above)) {
			return above
		}
	}
	return dir
}

func (n *nodeProject) provide(ctx context.Context, p *probe) error {
	kind := "node-" + digest(n.dir, p.site.Seen) + "-"
	if !n.followsLockfile {
		return n.lend(ctx, p, kind+"lent")
	}
	wanted, err := readWanted(ctx, tree{dir: p.site.Dir, tracked: p.site.Tracked}, n.dir)
	if err != nil {
		return err
	}
	id := kind + wanted.key
	if done, err := p.bringIn(ctx, id); done || err != nil {
		return err
	}
	if p.failed[id] == "" {
		// The user may have installed something else since the search began.
		matches, err := n.userHas(ctx, wanted)
		if err != nil {
			return err
		}
		if matches {
			return n.lend(ctx, p, id)
		}
		if !wanted.any {
			return nil
		}
		p.failed[id], err = n.install(ctx, p, id, wanted)
		if err != nil || p.failed[id] == "" {
			return err
		}
	}
	p.borrow(p.failed[id])
	return n.lend(ctx, p, kind+"lent")
}

// userHas reports that the user has installed just what a probe wants.
func (n *nodeProject) userHas(ctx context.Context, probes wanted) (bool, error) {
	// Yarn's Plug'n'Play finds its cache by a path that is relative to the checkout.
	if len(n.folders) == 0 || exists(filepath.Join(n.user.dir, n.dir, ".pnp.cjs")) {
		return false, nil
	}
	users, err := readWanted(ctx, n.user, n.dir)
	return err == nil && users.key == probes.key && users.isInstalled(filepath.Join(n.user.dir, n.dir)), err
}

func (n *nodeProject) lend(ctx context.Context, p *probe, id string) error {
	if done, err := p.bringIn(ctx, id); done || err != nil {
		return err
	}
	copied, err := n.copyFolders(ctx, p)
	if err != nil {
		return err
	}
	return p.adopt(id, copied)
}

func (n *nodeProject) copyFolders(ctx context.Context, p *probe) (copied []string, err error) {
	for _, folder := range n.folders {
		free, err := p.vacate(ctx, folder)
		if err == nil && free {
			copied = append(copied, folder)
			err = n.copying(p.site, folder).run(ctx)
		}
		if err != nil {
			return nil, fmt.Errorf("copy %s: %w", folder, err)
		}
	}
	return copied, nil
}

func (n *nodeProject) copying(site worktree.Site, folder string) copying {
	root := n.user.dir
	from := filepath.Join(root, folder)
	realFrom := realPath(from)
	repoint := strings.NewReplacer(root+string(filepath.Separator), site.Seen+string(filepath.Separator))
	return copying{
		from: from, to: filepath.Join(site.Dir, folder),
		skip: func(name string, _ fs.DirEntry) bool { return slices.Contains(nodeCaches, name) },
		relink: func(name, target string) string {
			abs := call{dir: path.Dir(name)}.resolve(realFrom, target)
			if inner, inside := nameIn(realFrom, abs); inside && filepath.IsAbs(target) {
				return filepath.Join(site.Seen, folder, inner)
			} else if inside {
				return target
			}
			// It leads to a workspace package, to a neighbour that was copied, or elsewhere.
			rel, err := filepath.Rel(root, abs)
			isNear := err == nil && !filepath.IsAbs(target) && realFrom == from
			if isNear && (filepath.IsLocal(rel) || exists(filepath.Join(site.Dir, rel))) {
				return target
			}
			return inProbe(root, site, abs)
		},
		// The scripts in pnpm's .bin, and its records, have full paths.
		edit: func(name string) func(string) string {
			if path.Base(path.Dir(name)) == ".bin" || path.Dir(name) == "." {
				return repoint.Replace
			}
			return nil
		},
	}
}

// install makes the layer id with the commit's package manager, or returns why it cannot.
func (n *nodeProject) install(ctx context.Context, p *probe, id string, w wanted) (why string, err error) {
	for _, dir := range w.packages {
		if _, err := p.vacate(ctx, path.Join(dir, "node_modules")); err != nil {
			return "", err
		}
	}
	usersDir := filepath.Join(n.user.dir, n.dir)
	added, err := p.newOthers(ctx, func() error {
		// With no lockfile to go by, npm starts from the user's packages and changes only
		// what it must. That is quicker, and brings in no other differences.
		if len(w.lockfiles) == 0 && w.manager(usersDir).name == "npm" {
			if _, err := n.copyFolders(ctx, p); err != nil {
				return err
			}
		}
		for _, args := range w.installs(filepath.Join(p.site.Dir, n.dir), usersDir) {
			var err error
			why, err = p.tryInstall(ctx, worktree.Command{Args: args, Env: nodeInstallEnv, Subdir: n.dir})
			if why == "" {
				return err
			}
		}
		return nil
	})
	// An install script may also build the project. That is of this commit alone.
	var kept []string
	for _, name := range added {
		if why == "" && installedByNode.MatchString(name) {
			kept = append(kept, name)
		} else {
			err = errors.Join(err, removeAll(filepath.Join(p.site.Dir, name)))
		}
	}
	if err != nil || why != "" {
		return why, err
	}
	return "", p.adopt(id, kept)
}

var installedByNode = regexp.MustCompile(`(^|/)(node_modules|\.pnp\..*|\.yarn(/.*)?)$`)

// adapt points at the probe's programs where PATH, or the command, names the user's.
func (n *nodeProject) adapt(site worktree.Site, c *worktree.Command) {
	repoint := func(abs string) string {
		if strings.Contains(abs, "node_modules") {
			if name, inside := nameIn(n.user.dir, abs); inside && withinAny(name, n.folders) {
				return inProbe(n.user.dir, site, abs)
			}
		}
		return abs
	}
	replaceAll(c, func(variable, word string) string {
		if variable == "PATH" {
			return mapList(word, repoint)
		}
		return repoint(word)
	})
}
