package python

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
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
	own    toolchain.SharedFolder
}

var envManagers = []envManager{
	{
		"poetry", "poetry.lock", "[tool.poetry",
		[]string{"poetry", "env", "info", "--path"},
		toolchain.SharedFolder{Variable: "POETRY_VIRTUALENVS_PATH", Name: toolchain.OwnDir + "/poetry"},
	},
	{
		"pipenv", "Pipfile", "",
		[]string{"pipenv", "--venv"},
		toolchain.SharedFolder{Variable: "WORKON_HOME", Name: toolchain.OwnDir + "/pipenv", With: []string{"PIPENV_VERBOSITY=-1"}},
	},
	{
		"pdm", "pdm.lock", "[tool.pdm",
		[]string{"pdm", "venv", "--path", "in-project"},
		toolchain.SharedFolder{Variable: "PDM_LOG_DIR", Name: toolchain.OwnDir + "/pdm", With: []string{"PDM_IGNORE_SAVED_PYTHON=1", "PDM_VENV_IN_PROJECT=1"}},
	},
	{"hatch", "hatch.toml", "[tool.hatch", nil, toolchain.SharedFolder{Variable: "HATCH_DATA_DIR", Name: toolchain.OwnDir + "/hatch"}},
}

// isNamed reports that the commands call it, as far as they can be read.
func (m envManager) isNamed(s *toolchain.Survey) bool {
	return slices.ContainsFunc(s.AllCalls(), func(c shell.Call) bool { return c.Name() == m.program })
}

// mayBeUsed reports that it is named, or installed and set up for the project.
func (m envManager) mayBeUsed(s *toolchain.Survey) bool {
	if _, missing := exec.LookPath(m.program); missing != nil {
		return m.isNamed(s)
	}
	hasTable := m.table != "" && strings.Contains(s.Text("pyproject.toml"), m.table)
	return m.isNamed(s) || hasTable || s.Has(m.lockfile)
}

var toxWorkDir = regexp.MustCompile(`(?m)^\s*(toxworkdir|work_dir)\s*=`)

func sharedFolders(s *toolchain.Survey) []toolchain.SharedFolder {
	tox := toolchain.SharedFolder{What: "tox environments", Variable: "TOX_WORK_DIR", Name: ".tox"}
	folders := toolchain.IfSetOutside(
		toolchain.SharedFolder{What: "uv environment", Variable: "UV_PROJECT_ENVIRONMENT", Name: toolchain.OwnDir + "/uv"},
		toolchain.SharedFolder{What: "hatch environments", Variable: "HATCH_ENV_TYPE_VIRTUAL_PATH", Name: toolchain.OwnDir + "/hatch-env"},
		toolchain.SharedFolder{What: "folder for pip install", Variable: "PIP_TARGET", Name: toolchain.OwnDir + "/pip"},
		toolchain.SharedFolder{What: "folder for pip install", Variable: "PIP_PREFIX", Name: toolchain.OwnDir + "/pip"},
		toolchain.SharedFolder{What: "Python bytecode cache", Variable: "PYTHONPYCACHEPREFIX", Name: toolchain.OwnDir + "/pycache"},
		toolchain.SharedFolder{What: "mypy cache", Variable: "MYPY_CACHE_DIR", Name: ".mypy_cache"},
		toolchain.SharedFolder{What: "coverage data", Variable: "COVERAGE_FILE", Name: ".coverage"},
		tox,
	)
	if s.Root == "" {
		return folders
	}
	if slices.ContainsFunc([]string{"tox.ini", "tox.toml", "pyproject.toml", "setup.cfg"}, func(name string) bool {
		return toxWorkDir.MatchString(s.Text(name))
	}) {
		folders = append(folders, tox)
	}
	for _, m := range envManagers {
		if m.isNamed(s) {
			m.own.What = m.program + " environments"
		}
		if m.mayBeUsed(s) {
			folders = append(folders, m.own)
		}
	}
	return folders
}
