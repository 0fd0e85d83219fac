package python

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// virtualEnvs returns those that the commands name or that are active, which are surely
// in use. With neither, it is the one in the usual place, where uv and many scripts look.
func virtualEnvs(ctx context.Context, s *toolchain.Survey) (envs []*pythonEnv, inUse bool) {
	add := func(prefix string) *pythonEnv {
		e := readVenv(s.Root, prefix)
		if e == nil {
			return nil
		}
		if i := slices.IndexFunc(envs, e.isSameAs); i >= 0 {
			return envs[i]
		}
		envs = append(envs, e)
		return e
	}
	for i, c := range s.AllCalls() {
		for _, named := range c.Paths(s.Root) {
			for _, prefix := range []string{named, filepath.Dir(filepath.Dir(named))} {
				if e := add(prefix); e != nil && i >= len(s.Calls) {
					_, inside := files.NameIn(s.Root, prefix)
					e.pinned = e.pinned || !inside || strings.Contains(c.Line()+c.Words[0], prefix)
				}
			}
		}
	}
	for _, link := range s.Check.Link {
		add(s.Path(link))
	}
	add(os.Getenv("VIRTUAL_ENV"))
	if program, err := exec.LookPath("python3"); err == nil {
		add(filepath.Dir(filepath.Dir(program)))
	}
	inUse = len(envs) > 0
	add(os.Getenv("UV_PROJECT_ENVIRONMENT"))
	for _, m := range envManagers {
		if m.finder == nil || inUse || !m.mayBeUsed(s) || !s.MayRun && !m.isNamed(s) {
			continue
		}
		if e := add(ask(ctx, s, m.finder...)); e != nil {
			e.managed = true
			inUse = m.isNamed(s)
		}
	}
	mayLookThere := slices.ContainsFunc(s.Calls, func(c shell.Call) bool {
		return !c.IsPlain() && !fromOwnEnv.MatchString(c.Name())
	})
	if !inUse && mayLookThere {
		for _, dir := range s.Upward() {
			add(s.Path(path.Join(dir, ".venv")))
			add(s.Path(path.Join(dir, "venv")))
		}
	}
	return envs, inUse
}

// ask returns what a program prints, or "".
func ask(ctx context.Context, s *toolchain.Survey, words ...string) string {
	// The answer may be an environment to install in.
	if s.Preview && s.FollowsLockfiles {
		s.WillRun(pythonInstalls)
	}
	return s.Ask(ctx, append([]string{"PYTHONDONTWRITEBYTECODE=1"}, words...)...)
}

// describeInstallation prints where a Python keeps things. It imports nothing from the
// folder that it runs in.
const describeInstallation = `
import sys
sys.path[:] = [entry for entry in sys.path if entry]
import json, os, site, sysconfig
user_sites = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
print(json.dumps({
    "Interpreter": sys.executable,
    "BinDirs": [os.path.join(site.getuserbase(), "bin"), sysconfig.get_path("scripts"), os.path.dirname(sys.executable)],
    "SiteDirs": user_sites + site.getsitepackages(),
    "Site": "Lib/site-packages" if os.name == "nt" else "lib/python%d.%d/site-packages" % sys.version_info[:2],
}))
`

// installation returns the Python that the commands run outside any virtual environment.
func installation(ctx context.Context, s *toolchain.Survey) *pythonEnv {
	program := "python3"
	for _, c := range slices.Backward(s.AllCalls()) {
		if !pythonTools.MatchString(c.Name()) {
			continue
		}
		found, err := exec.LookPath(c.Words[0])
		if _, inside := files.NameIn(s.Root, found); err != nil || inside || !filepath.IsAbs(found) {
			continue
		}
		if pythonProgram.MatchString(c.Name()) {
			program = found
		} else if named := shebangPython(found); named != "" && !isVenv(filepath.Dir(filepath.Dir(named))) {
			program = named
		}
	}
	return describe(ctx, s, program)
}

// condaEnv returns the environment that a call such as `conda run -n app pytest` enters, or nil.
// Conda puts it first on PATH, whatever we have put there.
func condaEnv(ctx context.Context, s *toolchain.Survey) *pythonEnv {
	for _, c := range s.AllCalls() {
		option, isNamed := c.Option("-n", "--name", "-p", "--prefix")
		isActivation := len(c.Words) > 2 && c.Words[1] == "activate"
		if !condaTools.MatchString(c.Name()) || c.Idle || !isActivation && (!isNamed || !slices.Contains(c.Words, "run")) {
			continue
		}
		if isActivation {
			option = c.Words[2]
		}
		words := []string{c.Words[0], "run", "-n", option, "python"}
		if strings.Contains(filepath.ToSlash(option), "/") {
			words = []string{c.Words[0], "run", "-p", c.Resolve(s.Root, option), "python"}
		}
		if e := describe(ctx, s, words...); e != nil {
			e.pinned = true
			return e
		}
	}
	return nil
}

// describe returns the environment of the Python that the words call, or nil.
func describe(ctx context.Context, s *toolchain.Survey, words ...string) *pythonEnv {
	var answer struct {
		Interpreter, Site string
		BinDirs, SiteDirs []string
	}
	if json.Unmarshal([]byte(ask(ctx, s, append(words, "-c", describeInstallation)...)), &answer) != nil {
		return nil
	}
	// A shim, such as pyenv's, may have led into a virtual environment after all.
	if e := readVenv(s.Root, filepath.Dir(filepath.Dir(answer.Interpreter))); e != nil {
		e.activate = true
		return e
	}
	return &pythonEnv{
		root: s.Root, interpreter: answer.Interpreter, activate: true,
		binDirs: answer.BinDirs, siteDirs: answer.SiteDirs, site: answer.Site,
	}
}
