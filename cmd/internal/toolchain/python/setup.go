// Package python holds all that we know of Python.
package python

import (
	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
)

// Setup gives a probe a twin of the user's environment: a small virtual environment that reads
// packages from theirs, and has their editable installs pointed at the probe. An install goes
// into the twin, as pip leaves alone what is outside its own environment.
var Setup = toolchain.Setup{
	Programs:       pythonTools,
	Manifests:      manifests,
	Unfollowed:     []string{"environment.yml", "environment.yaml", "conda-lock.yml"},
	Markers:        []string{"Pipfile", "hatch.toml"},
	PackageFolders: []string{"site-packages"},
	Caches:         []string{"__pycache__", "*.pyc", ".tox", ".nox", ".coverage", ".hypothesis"},
	Compiled:       []string{"*.pyc"},
	Stale:          []string{"*.pyc"},
	SearchPaths:    []string{"PYTHONPATH"},
	Survey:         survey,
	Guarded:        pythonInstaller,
	Shared:         sharedFolders,
	Packages:       &packages,
	IsEnvironment:  isVenv,
	VersionFiles:   []string{".python-version"},
	Version:        versionCommand,
	Wrappers:       wrappers,
}

var wrappers = []shell.Wrapper{
	{Program: shell.Named(`python[\d.]*`, `pypy[\d.]*`), Valued: "-W -X", Inline: "-c"},
	{
		Program: shell.Named("uv"), Verb: "run", Chdir: "--directory",
		Valued: "-p --python --with --with-requirements --with-editable --extra --group --only-group --no-group --package --project --env-file",
	},
	{Program: shell.Named("poetry", "pdm", "pipenv", "hatch"), Verb: "run", Chdir: "-C --directory"},
	{Program: condaTools, Verb: "run", Valued: "-n --name -p --prefix -r --root-prefix", Chdir: "--cwd"},
}

var condaTools = shell.Named("conda", "mamba", "micromamba")
