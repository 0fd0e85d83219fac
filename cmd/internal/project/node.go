package project

import (
	"context"
	"encoding/json"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// A probe gets a copy of the user's node_modules while its commit wants the same packages,
// and else installs its own. The links to workspace packages are relative, so in the copy
// they lead to the probe's code.
var node = ecosystem{
	manifests: []string{
		"package.json", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "pnpm-workspace.yaml", "yarn.lock",
	},
	programs:   nodeTools,
	installer:  nodeInstaller,
	build:      nodeBuild,
	buildFiles: []string{"turbo.json", "turbo.jsonc", "nx.json", "lerna.json"},
	shared:     nodeShared,
	survey:     surveyNode,
}

var nodeTools = regexp.MustCompile(`^(node|nodejs|npm|npx|pnpm|pnpx|yarn|corepack|jest|vitest|mocha|ava|tsc|tsx|eslint)$`)

var nodeInstaller = regexp.MustCompile(`^(corepack )?((npm|pnpm|yarn|bun) (\S+ )*?` +
	`(ci|clean-install|install|i|add|update|rebuild|prune|it|cit)( |$)|yarn( -\S+)*$)`)

func nodeBuild(dir, output string) string {
	if files.IsCompiled(filepath.Join(dir, output)) && path.Ext(output) != ".node" {
		return ""
	}
	var m struct{ Scripts struct{ Build string } }
	if json.Unmarshal([]byte(text.OfFile(filepath.Join(dir, "package.json"))), &m) != nil || m.Scripts.Build == "" {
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
		n.followsLockfile = s.followsLockfiles() && !slices.ContainsFunc(s.calls, func(c shell.Call) bool {
			return c.Dir == n.dir && installsAll.MatchString(c.Line())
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
	if !s.plan.Check.SamePath && slices.ContainsFunc(projects, s.hasStrictSend) {
		s.plan.Unhidden = "the package send"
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
		hasFolder := files.IsFolder(s.path(folder)) && s.mayLend(s.path(folder))
		copied := files.WithinAny(folder, s.plan.Check.Copy) || files.WithinAny(dir, s.plan.Check.Link)
		if copied || !hasFolder && !files.Exists(s.path(path.Join(dir, ".pnp.cjs"))) {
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
		if wanted && !files.Exists(s.path(path.Join(top, "node_modules"))) {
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
	if slices.ContainsFunc(managers, func(m manager) bool { return files.Exists(s.path(path.Join(dir, m.lockfile))) }) {
		return dir
	}
	for _, above := range files.FoldersAbove(dir) {
		if isWorkspace(s.path(above)) {
			return above
		}
	}
	return dir
}

// hasStrictSend reports that the package is installed with which Express serves files. From
// its version 1, it answers 404 for a file that has a hidden folder anywhere on its path.
func (s *survey) hasStrictSend(n *nodeProject) bool {
	for _, folder := range n.folders {
		for _, glob := range []string{"send/package.json", ".pnpm/send@*/node_modules/send/package.json"} {
			for _, manifest := range files.Glob(s.root, folder, glob) {
				var send struct{ Version string }
				err := json.Unmarshal([]byte(text.OfFile(s.path(manifest))), &send)
				if err == nil && !strings.HasPrefix(send.Version, "0.") {
					return true
				}
			}
		}
	}
	return false
}
