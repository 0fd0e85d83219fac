package python

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/files"
)

var pythonTools = regexp.MustCompile(`^((python|pypy|pip)[\d.]*|py\.?test(-3)?|tox|nox|uv|poetry|pdm|pipenv|hatch|coverage|mypy)$`)

// pythonInstaller matches the calls that install, and the tools that must be shown a twin.
var pythonInstaller = regexp.MustCompile(`^(\S+ )*?(pip[\d.]* (\S+ )*?(un)?install|setup\.py (develop|install)|(uv|flit) (sync|install|add)|poetry|pdm|pipenv)( |$)`)

var (
	pythonProgram = regexp.MustCompile(`^(python|pypy)[\d.]*$`)
	// fromOwnEnv matches the programs that use the environment which they are installed in.
	fromOwnEnv = regexp.MustCompile(`^((python|pypy|pip)[\d.]*|py\.?test(-3)?|coverage|mypy)$`)
	// syncs matches a call that installs the commit's pinned packages.
	syncs = regexp.MustCompile(`^(\S+ )*?(uv (run|sync)|(poetry|pdm|pipenv) (install|sync)|pip[\d.]* install (\S+ )*-r)( |$)`)
)

// twinName is where the twin of an environment outside the checkout lies in a worktree.
const twinName = ".culprit-venv"

const pythonInstalls = "pip install, uv sync or poetry install, for commits with other requirements"

// A pythonEnv is one of the user's environments.
type pythonEnv struct {
	root string
	// prefix is a virtual environment's folder, as it was named. For a whole installation,
	// such as conda's or the system's, it is empty and interpreter is set.
	prefix, interpreter string
	// binDirs hold its programs, and siteDirs its packages.
	binDirs, siteDirs []string
	// site is where a virtual environment of this Python keeps packages.
	site string

	// twin is the twin's name in a worktree.
	twin string
	// activate says that the twin must be made the active environment.
	activate bool
	// managed says that a tool such as poetry finds it, and must be shown the twin.
	managed bool
	// pinned says that a script names the environment by a path that we cannot change.
	pinned bool
	// copied holds the projects of which it has a copy, and shadowed their folders to import from.
	copied, shadowed []string
	// projects are the folders whose requirements it is for, if it takes pins.
	projects []string
	// followsLockfile is false if the user's commands do the installing.
	followsLockfile bool
}

func isVenv(dir string) bool { return files.Exists(filepath.Join(dir, "pyvenv.cfg")) }

// readVenv returns the virtual environment in the folder prefix, or nil.
func readVenv(root, prefix string) *pythonEnv {
	if !filepath.IsAbs(prefix) || !isVenv(prefix) {
		return nil
	}
	sites := slices.Concat(files.Glob(prefix, ".", "lib/*/site-packages"), files.Glob(prefix, ".", "Lib/site-packages"))
	if len(sites) == 0 {
		return nil
	}
	return &pythonEnv{
		root: root, prefix: prefix, site: sites[0],
		binDirs: []string{filepath.Join(prefix, binName())}, siteDirs: []string{filepath.Join(prefix, sites[0])},
	}
}

func (e *pythonEnv) isSameAs(other *pythonEnv) bool {
	return e.interpreter == other.interpreter && files.RealPath(e.prefix) == files.RealPath(other.prefix)
}

// binName is the folder of a virtual environment's programs.
func binName() string {
	if runtime.GOOS == "windows" {
		return "Scripts"
	}
	return "bin"
}

func survey(ctx context.Context, s *toolchain.Survey) error {
	if s.Root == "" {
		return nil
	}
	envs, inUse := virtualEnvs(ctx, s)
	hasRequirements := slices.ContainsFunc(s.Tracked, func(name string) bool {
		isManifest := slices.ContainsFunc(manifests, func(glob string) bool { return toolchain.EndsLike(name, glob) })
		return isManifest && len(groupsIn(name, s.Text(name))) > 0
	})
	isProject := slices.ContainsFunc(s.Tracked, isProjectFile)
	mayInstall := s.MayCall(pythonInstaller) || hasRequirements && s.Names(pythonTools)
	if e := condaEnv(ctx, s); e != nil {
		envs = slices.Insert(slices.DeleteFunc(envs, e.isSameAs), 0, e)
	} else if !inUse && (isProject || mayInstall) {
		// An installation needs a twin only to be pointed at the probe, or to be kept safe.
		e := installation(ctx, s)
		isKnown := e != nil && slices.ContainsFunc(envs, e.isSameAs)
		if e != nil && !isKnown && (len(e.editables()) > 0 || mayInstall || e.packages()[projectName(s.Root)] != installed{}) {
			envs = append(envs, e)
		}
	}
	if len(envs) > 0 || s.Names(pythonTools) {
		s.StayClearOf("pyproject.toml", "pytest.ini", "conftest.py", "tox.ini", "setup.cfg")
	}
	for i, e := range envs {
		if i == 0 && s.Auto {
			e.shadowCopies(s)
		}
		lendEnv(s, e, i)
	}
	if len(envs) == 0 || !s.Auto {
		return nil
	}
	return envs[0].buildCompiled(ctx, s)
}

// lendEnv adds the twin of an environment to the plan.
func lendEnv(s *toolchain.Survey, e *pythonEnv, number int) {
	e.twin = twinName
	if number > 0 {
		e.twin += fmt.Sprint(number)
	}
	shown := e.prefix + e.interpreter
	if name, inside := files.NameIn(s.Root, e.prefix); inside {
		shown = name
		if name != "." {
			s.TakeOver(name)
		}
		// In the same-path view, the twin could not see an environment that it covers.
		if !s.Check.SamePath && name != "." {
			e.twin = name
		}
	}
	e.pinned = e.pinned || runtime.GOOS == "windows" // where programs hold their Python's path in binary form
	projects := slices.Concat(s.Folders(), e.copied)
	for _, source := range e.editables() {
		projects = append(projects, projectOf(s.Root, source))
		// Installing writes these among the sources.
		s.LendIfUntracked(source, "*.egg-info", "_version.py", "*/_version.py", "*/version.py", "*/__version__.py")
	}
	slices.Sort(projects)
	s.LendIfUntracked(".", ".python-version")
	s.Parts = append(s.Parts, e)

	if number == 0 && s.FollowsLockfiles {
		e.projects = slices.Compact(projects)
		e.followsLockfile = !slices.ContainsFunc(s.Calls, func(c shell.Call) bool { return syncs.MatchString(c.Line()) })
	}
	if !e.followsLockfile {
		s.Note("Probes get a twin of your Python environment %s, which imports their code and takes any install.", shown)
		return
	}
	s.WillRun(pythonInstalls)
	s.Note("Probes get a twin of your Python environment %s, with their own code and requirements (--no-setup).", shown)
}

// projectOf returns the nearest folder at or above source that can be installed.
func projectOf(root, source string) string {
	for _, dir := range files.FoldersAbove(path.Join(source, "x")) {
		if len(files.Glob(root, dir, "pyproject.toml"))+len(files.Glob(root, dir, "setup.*")) > 0 {
			return dir
		}
	}
	return "."
}

// Adapt has a command use the twin wherever it, or its environment, names the original.
func (e *pythonEnv) Adapt(site worktree.Site, c *worktree.Command) {
	twin := filepath.Join(site.Seen, e.twin)
	bin := filepath.Join(twin, binName())
	isBin := func(dir string) bool {
		return slices.ContainsFunc(e.binDirs, func(own string) bool { return files.RealPath(own) == files.RealPath(dir) })
	}
	toolchain.ReplaceAll(c, func(variable, word string) string {
		abs := shell.Call{Dir: c.Subdir}.Resolve(e.root, word)
		switch {
		case variable == "PATH" && e.prefix != "":
			return toolchain.MapList(word, func(dir string) string {
				if filepath.IsAbs(dir) && isBin(dir) {
					return bin
				}
				return dir
			})
		case !strings.ContainsRune(filepath.ToSlash(word), '/'):
		case e.prefix != "" && files.RealPath(abs) == files.RealPath(e.prefix) && variable != "PWD":
			return twin
		case isBin(filepath.Dir(abs)) && files.Occupied(filepath.Join(site.Dir, e.twin, binName(), filepath.Base(abs))):
			return filepath.Join(bin, filepath.Base(abs))
		}
		return word
	})
	if e.activate || e.managed {
		c.Env = append(c.Env, "VIRTUAL_ENV="+twin)
	}
	// Or uv would install past the twin, into the user's whole installation.
	if toolchain.Getenv(c.Env, "UV_SYSTEM_PYTHON") != "" {
		c.Env = append(c.Env, "UV_SYSTEM_PYTHON=0")
	}
	if e.activate {
		c.Env = append(c.Env, "PATH="+bin+string(os.PathListSeparator)+toolchain.Getenv(c.Env, "PATH"))
	}
	if name, inside := files.NameIn(e.root, e.prefix); inside && name != "." {
		c.Needed = append(c.Needed, name)
	}
	if e.pinned {
		// PYTHONPATH comes before the packages and the editable installs, in any environment.
		paths := filepath.SplitList(toolchain.Getenv(c.Env, "PYTHONPATH"))
		for _, source := range slices.Concat(e.editables(), e.shadowed, []string{path.Join(e.twin, e.site)}) {
			paths = append(paths, filepath.Join(site.Seen, source))
		}
		c.Env = append(c.Env, "PYTHONPATH="+strings.Join(paths, string(os.PathListSeparator)),
			"PYTHONDONTWRITEBYTECODE=1", "PIP_PYTHON="+filepath.Join(bin, "python"))
	}
}
