package node

import (
	"context"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// nodeCaches are what tools keep in node_modules about the user's own code.
var nodeCaches = []string{".cache", ".vite", ".vite-temp", ".vitest", ".tmp"}

// A nodeProject is a folder that is installed as one: a package, or a workspace.
type nodeProject struct {
	dir  string
	user toolchain.Tree
	// folders are the user's node_modules in it.
	folders []string
	// followsLockfile is false if the user's commands do the installing.
	followsLockfile bool
	// generating holds the packages whose install script manager runs for each probe.
	generating []string
	manager    string
}

func (n *nodeProject) usersDir() string { return filepath.Join(n.user.Dir, n.dir) }

func survey(ctx context.Context, s *toolchain.Survey) error {
	projects, err := nodeProjects(ctx, s)
	if err != nil {
		return err
	}
	var lent []string
	for _, n := range projects {
		linked := false
		for _, folder := range n.folders {
			linked = s.Unlink(folder) || linked
		}
		// With --setup or --no-setup, the user decides what a probe gets.
		if !s.FollowsLockfiles && !linked {
			continue
		}
		n.followsLockfile = s.FollowsLockfiles && !slices.ContainsFunc(s.Calls, func(c shell.Call) bool {
			return c.Dir == n.dir && installsAll.MatchString(c.Line())
		})
		if n.followsLockfile && s.MayRun {
			n.findGenerators(s)
		}
		s.Parts = append(s.Parts, n)
		s.Owned = append(s.Owned, n.folders...)
		lent = append(lent, path.Join(n.dir, "node_modules"))
		s.LendIfUntracked(n.dir, ".npmrc", ".yarnrc", ".yarnrc.yml", ".nvmrc", ".node-version")
		if n.followsLockfile {
			s.WillRun("npm, pnpm, yarn or bun install, with install scripts, for commits with another lockfile")
		}
	}
	if s.Root != "" && (len(projects) > 0 || s.MayCall(nodeInstaller)) {
		s.StayClearOf("package-lock.json", "pnpm-lock.yaml", "pnpm-workspace.yaml", "yarn.lock", "bun.lock")
		if readManifest(s.Path("package.json")).wantsPackages() || s.MayCall(nodeInstaller) {
			s.StayClearOf("package.json", "node_modules")
		}
	}
	hasInstalled := slices.ContainsFunc(projects, func(n *nodeProject) bool { return len(n.folders) > 0 })
	switch list := strings.Join(lent, ", "); {
	case len(lent) == 0:
	case !slices.ContainsFunc(projects, func(n *nodeProject) bool { return n.followsLockfile }):
		if hasInstalled {
			s.Note("Probes get a copy of your %s, so that no install reaches yours.", list)
		}
	case hasInstalled:
		s.Note("Probes get a copy of your %s, or install their own where the lockfile differs (--no-setup).", list)
	default:
		s.Note("Probes install the Node packages that their commit asks for (--no-setup).")
	}
	return nil
}

// installsAll matches a call that installs all that a project asks for.
var installsAll = regexp.MustCompile(`^((npm|pnpm|yarn|bun) (ci|clean-install|install|i|it|cit)|yarn)( -\S+)*$`)

// nodeProjects finds those that the user has installed. If there are none and the
// commands use Node, it is the nearest one above the user's folder.
func nodeProjects(ctx context.Context, s *toolchain.Survey) (projects []*nodeProject, err error) {
	user := s.Tree()
	dirs := packageDirs(s)
	for _, dir := range dirs {
		folder := path.Join(dir, "node_modules")
		top := workspaceOf(s, dir)
		hasFolder := files.IsFolder(s.Path(folder)) && s.MayLend(s.Path(folder))
		copied := files.WithinAny(folder, s.Check.Copy) || files.WithinAny(dir, s.Check.Link)
		if copied || !hasFolder && !files.Exists(s.Path(path.Join(dir, ".pnp.cjs"))) {
			continue
		}
		committed, err := s.Tracks(ctx, folder)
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
	if len(projects) > 0 || !s.Names(nodeTools) || slices.ContainsFunc(s.Check.Copy, isNodeModules) {
		return projects, nil
	}
	if s.Root == "" {
		return []*nodeProject{{dir: "."}}, nil
	}
	for _, dir := range s.Upward() {
		top := workspaceOf(s, dir)
		wanted := slices.Contains(dirs, dir) && readManifest(s.Path(path.Join(top, "package.json"))).wantsPackages()
		if wanted && !files.Exists(s.Path(path.Join(top, "node_modules"))) {
			return []*nodeProject{{dir: top, user: user}}, nil
		}
	}
	return nil, nil
}

func isNodeModules(name string) bool { return path.Base(name) == "node_modules" }

// packageDirs lists the folders that have a package.json, or a linked node_modules.
func packageDirs(s *toolchain.Survey) (dirs []string) {
	for _, name := range slices.Concat(s.Tracked, s.Check.Link) {
		isPackage := path.Base(name) == "package.json" && !strings.Contains(name, "node_modules/")
		if isPackage || isNodeModules(name) && s.MayCall(nodeInstaller) {
			dirs = append(dirs, path.Dir(name))
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// workspaceOf returns the folder whose install covers the package in dir.
func workspaceOf(s *toolchain.Survey, dir string) string {
	if slices.ContainsFunc(managers, func(m manager) bool { return files.Exists(s.Path(path.Join(dir, m.lockfile))) }) {
		return dir
	}
	for _, above := range files.FoldersAbove(dir) {
		if isWorkspace(s.Path(above)) {
			return above
		}
	}
	return dir
}
