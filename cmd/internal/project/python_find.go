package project

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// askTimeout limits a question to Python or one of its tools.
const askTimeout = 30 * time.Second

// virtualEnvs returns those that the commands name or that are active, which are surely
// in use. With neither, it is the one in the usual place, where uv and many scripts look.
func (s *survey) virtualEnvs(ctx context.Context) (envs []*pythonEnv, inUse bool) {
	add := func(prefix string) *pythonEnv {
		e := readVenv(s.root, prefix)
		if e == nil {
			return nil
		}
		if i := slices.IndexFunc(envs, e.isSameAs); i >= 0 {
			return envs[i]
		}
		envs = append(envs, e)
		return e
	}
	for i, c := range s.allCalls() {
		for _, named := range c.Paths(s.root) {
			for _, prefix := range []string{named, filepath.Dir(filepath.Dir(named))} {
				if e := add(prefix); e != nil && i >= len(s.calls) {
					_, inside := files.NameIn(s.root, prefix)
					e.pinned = e.pinned || !inside || strings.Contains(c.Line()+c.Words[0], prefix)
				}
			}
		}
	}
	for _, link := range s.plan.Check.Link {
		add(s.path(link))
	}
	add(os.Getenv("VIRTUAL_ENV"))
	if program, err := exec.LookPath("python3"); err == nil {
		add(filepath.Dir(filepath.Dir(program)))
	}
	inUse = len(envs) > 0
	add(os.Getenv("UV_PROJECT_ENVIRONMENT"))
	for _, m := range envManagers {
		if m.finder == nil || inUse || !m.mayBeUsed(s) || s.plan.options.Limits.NoCommands && !m.isNamed(s) {
			continue
		}
		if e := add(s.ask(ctx, m.finder...)); e != nil {
			e.managed = true
			inUse = m.isNamed(s)
		}
	}
	mayLookThere := slices.ContainsFunc(s.calls, func(c shell.Call) bool {
		return !c.IsPlain() && !fromOwnEnv.MatchString(c.Name())
	})
	if !inUse && mayLookThere {
		for _, dir := range s.upward() {
			add(s.path(path.Join(dir, ".venv")))
			add(s.path(path.Join(dir, "venv")))
		}
	}
	return envs, inUse
}

// ask returns what a program prints in the user's folder, or "" if it fails.
func (s *survey) ask(ctx context.Context, args ...string) string {
	if s.preview {
		// The answer may be an environment to install in.
		if s.mayRun() && s.followsLockfiles() {
			s.willRun(pythonInstalls)
		}
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir = s.path(s.subdir)
	cmd.Env = append(s.repo.Environ(), "PYTHONDONTWRITEBYTECODE=1")
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(out))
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
func (s *survey) installation(ctx context.Context) *pythonEnv {
	program := "python3"
	for _, c := range slices.Backward(s.allCalls()) {
		if !pythonTools.MatchString(c.Name()) {
			continue
		}
		found, err := exec.LookPath(c.Words[0])
		if _, inside := files.NameIn(s.root, found); err != nil || inside || !filepath.IsAbs(found) {
			continue
		}
		if pythonProgram.MatchString(c.Name()) {
			program = found
		} else if named := shebangPython(found); named != "" && !isVenv(filepath.Dir(filepath.Dir(named))) {
			program = named
		}
	}
	var answer struct {
		Interpreter, Site string
		BinDirs, SiteDirs []string
	}
	if json.Unmarshal([]byte(s.ask(ctx, program, "-c", describeInstallation)), &answer) != nil {
		return nil
	}
	// A shim, such as pyenv's, may have led into a virtual environment after all.
	if e := readVenv(s.root, filepath.Dir(filepath.Dir(answer.Interpreter))); e != nil {
		e.activate = true
		return e
	}
	return &pythonEnv{
		root: s.root, interpreter: answer.Interpreter, activate: true,
		binDirs: answer.BinDirs, siteDirs: answer.SiteDirs, site: answer.Site,
	}
}
