// Package python holds all that we know of Python.
package python

import (
	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
)

// Setup is how probes get their dependencies and their build.
var Setup = toolchain.Setup{
	Wrappers: wrappers,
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
