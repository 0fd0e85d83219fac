package project

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

// An envManager keeps a project's environment outside it, under a name that it makes from
// the project's path. A probe at that path would change the user's, and one elsewhere would
// leave a new one behind.
type envManager struct {
	program string
	// lockfile, or that table in pyproject.toml, shows that a project uses it.
	lockfile, table string
	// finder, if set, asks it for the user's environment. It takes a twin of that as the
	// active one.
	finder []string
	own    sharedFolder
}

var envManagers = []envManager{
	{
		"poetry", "poetry.lock", "[tool.poetry",
		[]string{"poetry", "env", "info", "--path"},
		sharedFolder{variable: "POETRY_VIRTUALENVS_PATH", name: ownDir + "/poetry"},
	},
	{
		"pipenv", "Pipfile", "",
		[]string{"pipenv", "--venv"},
		sharedFolder{variable: "WORKON_HOME", name: ownDir + "/pipenv", with: []string{"PIPENV_VERBOSITY=-1"}},
	},
	{
		"pdm", "pdm.lock", "[tool.pdm",
		[]string{"pdm", "venv", "--path", "in-project"},
		sharedFolder{variable: "PDM_LOG_DIR", name: ownDir + "/pdm", with: []string{"PDM_IGNORE_SAVED_PYTHON=1", "PDM_VENV_IN_PROJECT=1"}},
	},
	{"hatch", "hatch.toml", "[tool.hatch", nil, sharedFolder{variable: "HATCH_DATA_DIR", name: ownDir + "/hatch"}},
}

// isNamed reports that the commands call it, as far as they can be read.
func (m envManager) isNamed(s *survey) bool {
	return slices.ContainsFunc(s.allCalls(), func(c shell.Call) bool { return c.Name() == m.program })
}

// mayBeUsed reports that it is named, or installed and set up for the project.
func (m envManager) mayBeUsed(s *survey) bool {
	if _, missing := exec.LookPath(m.program); missing != nil {
		return m.isNamed(s)
	}
	hasTable := m.table != "" && strings.Contains(text.OfFile(s.path("pyproject.toml")), m.table)
	return m.isNamed(s) || hasTable || s.has(m.lockfile)
}

var toxWorkDir = regexp.MustCompile(`(?m)^\s*(toxworkdir|work_dir)\s*=`)

func pythonShared(s *survey) []sharedFolder {
	tox := sharedFolder{what: "tox environments", variable: "TOX_WORK_DIR", name: ".tox"}
	folders := ifSetOutside(
		sharedFolder{what: "uv environment", variable: "UV_PROJECT_ENVIRONMENT", name: ownDir + "/uv"},
		sharedFolder{what: "hatch environments", variable: "HATCH_ENV_TYPE_VIRTUAL_PATH", name: ownDir + "/hatch-env"},
		sharedFolder{what: "folder for pip install", variable: "PIP_TARGET", name: ownDir + "/pip"},
		sharedFolder{what: "folder for pip install", variable: "PIP_PREFIX", name: ownDir + "/pip"},
		sharedFolder{what: "Python bytecode cache", variable: "PYTHONPYCACHEPREFIX", name: ownDir + "/pycache"},
		sharedFolder{what: "mypy cache", variable: "MYPY_CACHE_DIR", name: ".mypy_cache"},
		sharedFolder{what: "coverage data", variable: "COVERAGE_FILE", name: ".coverage"},
		tox,
	)
	if s.root == "" {
		return folders
	}
	if slices.ContainsFunc([]string{"tox.ini", "tox.toml", "pyproject.toml", "setup.cfg"}, func(name string) bool {
		return toxWorkDir.MatchString(text.OfFile(s.path(name)))
	}) {
		folders = append(folders, tox)
	}
	for _, m := range envManagers {
		if m.isNamed(s) {
			m.own.what = m.program + " environments"
		}
		if m.mayBeUsed(s) {
			folders = append(folders, m.own)
		}
	}
	return folders
}
