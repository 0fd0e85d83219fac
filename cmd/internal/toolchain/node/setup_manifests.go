package node

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// A manager is a package manager.
type manager struct {
	name, lockfile string
	// marker is a file that it leaves in node_modules.
	marker string
	// overrides is the field of package.json that forces versions on it.
	overrides string
	// read returns the packages in its lockfile.
	read func(content string) []entry
}

var managers = []manager{
	{"pnpm", "pnpm-lock.yaml", ".modules.yaml", "pnpm.overrides", inKeys(pnpmKey)},
	{"yarn", "yarn.lock", ".yarn-integrity", "resolutions", inYarnLock},
	{"bun", "bun.lock", ".bun", "overrides", inKeys(bunKey)},
	{"bun", "bun.lockb", ".bun", "overrides", inKeys(bunKey)},
	{"npm", "npm-shrinkwrap.json", ".package-lock.json", "overrides", inNpmLock},
	{"npm", "package-lock.json", ".package-lock.json", "overrides", inNpmLock},
}

// nodeInstallEnv keeps installers from asking questions and from editing package.json.
var nodeInstallEnv = []string{"CI=true", "YARN_ENABLE_IMMUTABLE_INSTALLS=false", "COREPACK_ENABLE_AUTO_PIN=0"}

// A manifest is the part of a package.json that bears on an install. A new version
// number or script is no reason for one.
type manifest struct {
	Name                 string
	Dependencies         map[string]string
	DevDependencies      map[string]string
	OptionalDependencies map[string]string
	PeerDependencies     map[string]string
	PackageManager       string

	Workspaces, Overrides, Resolutions, Pnpm, Bin json.RawMessage
}

func readManifest(file string) manifest { return parseManifest(text.OfFile(file)) }

func parseManifest(content string) (m manifest) {
	_ = json.Unmarshal([]byte(content), &m) // The check will complain of a broken one.
	return m
}

// specs lists what the package asks for, such as "^1.2" or "file:../lib".
func (m manifest) specs() (specs []string) {
	for _, section := range m.sections() {
		specs = append(specs, slices.Sorted(maps.Values(section))...)
	}
	return specs
}

func (m manifest) wantsPackages() bool { return len(m.specs()) > 0 || m.Workspaces != nil }

func isWorkspace(dir string) bool {
	return readManifest(filepath.Join(dir, "package.json")).Workspaces != nil || files.Exists(filepath.Join(dir, "pnpm-workspace.yaml"))
}

// wanted is what a Node project asks to have installed.
type wanted struct {
	// key is the same for trees that would get the same.
	key string
	// any is false if there is nothing to install.
	any bool
	// packages are the folders of the project and of its workspace's members.
	packages []string
	// names are the files that say so.
	names []string
	// lockfiles holds the text of the committed ones, by name.
	lockfiles map[string]string
	manifest  manifest
	manager   manager
}

// shapesInstall names the other files that decide what ends up in node_modules.
var shapesInstall = []string{".npmrc", "bunfig.toml", ".yarnrc.yml", "pnpm-workspace.yaml", "patches", ".yarn/patches", "prisma/schema.prisma"}

func (n *nodeProject) readWanted(ctx context.Context, t toolchain.Tree) (wanted, error) {
	dir := n.dir
	w := wanted{lockfiles: map[string]string{}, manifest: readManifest(filepath.Join(t.Dir, dir, "package.json"))}
	workspace := isWorkspace(filepath.Join(t.Dir, dir))
	w.any = workspace || w.manifest.wantsPackages()
	pathspecs := toolchain.Literally(path.Join(dir, "package.json"))
	if workspace {
		pathspecs = append(pathspecs, path.Join(dir, "*/package.json"))
	}
	for _, m := range managers {
		pathspecs = append(pathspecs, toolchain.Literally(path.Join(dir, m.lockfile))...)
	}
	for _, name := range shapesInstall {
		pathspecs = append(pathspecs, toolchain.Literally(path.Join(dir, name))...)
	}
	listed, err := t.Tracked(ctx, pathspecs...)
	if err != nil {
		return w, err
	}
	w.names = listed
	var texts, packed []string
	for _, name := range listed {
		content := text.OfFile(filepath.Join(t.Dir, name))
		base := path.Base(name)
		if slices.ContainsFunc(managers, func(m manager) bool { return m.lockfile == base }) {
			w.lockfiles[base] = content
			content = withoutOwnVersions(base, content)
		}
		if base == "package.json" {
			m := readManifest(filepath.Join(t.Dir, name))
			w.packages = append(w.packages, path.Dir(name))
			packed = append(packed, m.localFiles(path.Dir(name))...)
			encoded, _ := json.Marshal(m) // It was just decoded.
			content = string(encoded)
		}
		texts = append(texts, name, content)
	}
	w.manager = pickManager(func(lockfile string) bool { return slices.Contains(listed, path.Join(dir, lockfile)) }, w.manifest, n.usersDir())
	packed, err = w.snapshots(ctx, t, packed)
	w.key = toolchain.Digest(append(texts, toolchain.DigestFiles(t.Dir, packed))...)
	return w, err
}

// localFiles returns the paths in the repository that the package depends on with file:.
func (m manifest) localFiles(dir string) (names []string) {
	for _, spec := range m.specs() {
		target, isFile := strings.CutPrefix(spec, "file:")
		if name := path.Join(dir, target); isFile && !path.IsAbs(target) && filepath.IsLocal(name) {
			names = append(names, name)
		}
	}
	return names
}

// snapshots returns the tracked files under names that an install copies. Npm links to
// a folder, where the others copy it as it is then.
func (w wanted) snapshots(ctx context.Context, t toolchain.Tree, names []string) ([]string, error) {
	if w.manager.name == "npm" {
		names = slices.DeleteFunc(names, func(name string) bool { return files.IsFolder(filepath.Join(t.Dir, name)) })
	}
	if len(names) == 0 {
		return nil, nil
	}
	return t.Tracked(ctx, toolchain.Literally(names...)...)
}

// withoutOwnVersions leaves out of npm's lockfile what it repeats from the manifests.
func withoutOwnVersions(name, content string) string {
	var lock struct {
		Packages map[string]struct{ Version, Resolved, Integrity string }
	}
	if path.Ext(name) != ".json" || json.Unmarshal([]byte(content), &lock) != nil || lock.Packages == nil {
		return content
	}
	for key := range lock.Packages {
		if !strings.Contains(key, "node_modules/") {
			delete(lock.Packages, key)
		}
	}
	return fmt.Sprint(lock.Packages)
}

// isInstalled is false if the packages in dir are not those of the lockfile, as after a pull without
// an install.
func (w wanted) isInstalled(dir string) bool {
	wants, _ := locked(w.lockfiles, ".")
	has := entriesIn(filepath.Join(dir, "node_modules"))
	isMet := func(e entry, among []entry) bool {
		return slices.ContainsFunc(among, func(other entry) bool { return other.name == e.name && other.version == e.version })
	}
	return !slices.ContainsFunc(wants, func(want entry) bool {
		_, isNeeded := w.manifest.Dependencies[want.name]
		isOther := func(e entry) bool { return e.name == want.name && !isMet(e, wants) }
		isLacking := isNeeded && !files.Exists(filepath.Join(dir, "node_modules", want.name))
		return !gitSpec.MatchString(want.version) && (isLacking || slices.ContainsFunc(has, isOther))
	})
}

// pickManager goes by the commit's lockfiles, then by its package.json, then by what the
// user has installed with in usersDir.
func pickManager(has func(lockfile string) bool, own manifest, usersDir string) manager {
	best := managers[len(managers)-1]
	bestScore := 0
	for _, m := range managers {
		score := 0
		if has(m.lockfile) {
			score += 4
		}
		if strings.HasPrefix(own.PackageManager, m.name+"@") {
			score += 2
		}
		if files.Exists(filepath.Join(usersDir, "node_modules", m.marker)) {
			score++
		}
		if score > bestScore {
			best = m
			bestScore = score
		}
	}
	return best
}

// installs returns two commands for the folder dir. The exact one takes the lockfile as it is, and is
// "" without one. The loose one goes by package.json, and keeps what it can of the lockfile's versions.
func (w wanted) installs(dir string) (exact, loose string) {
	lock, isLocked := w.lockfiles[w.manager.lockfile]
	var options string
	switch name := w.manager.name; {
	case name == "pnpm":
		exact = "pnpm install --frozen-lockfile"
		loose = "pnpm install --no-lockfile"
		if isLocked {
			loose = "pnpm install --no-frozen-lockfile"
		}
		// With links to its store, a check that writes to a package would change it for all projects.
		options = " --prefer-offline --package-import-method=clone-or-copy"
		if !files.Exists(filepath.Join(dir, "pnpm-workspace.yaml")) {
			options += " --ignore-workspace"
		}
	case name == "bun":
		exact = "bun install --frozen-lockfile"
		loose = "bun install --no-save"
		if runtime.GOOS != "darwin" { // where it clones
			options = " --backend=copyfile"
		}
	case name == "yarn" && strings.Contains(lock, "\n__metadata:"):
		exact = "yarn install --immutable"
		loose = "yarn install"
	case name == "yarn":
		exact = "yarn install --frozen-lockfile"
		loose = "yarn install --pure-lockfile"
		options = " --prefer-offline --non-interactive"
	default:
		exact = "npm ci"
		loose = "npm install --no-save"
		options = " --prefer-offline --no-audit --no-fund"
	}
	if !isLocked {
		return "", loose + options
	}
	return exact + options, loose + options
}
