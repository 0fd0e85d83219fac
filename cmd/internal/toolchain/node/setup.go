// Package node holds all that we know of Node and its package managers.
package node

import (
	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
)

// Setup is how probes get their dependencies and their build.
var Setup = toolchain.Setup{
	Wrappers: []shell.Wrapper{
		{Program: shell.Named("node", "nodejs"), Valued: "-r --require --import --loader", Inline: "-e --eval -p --print --test --run"},
		{Program: shell.Named("npx", "pnpx", "bunx", "corepack", "cross-env"), Valued: "-p --package", Inline: "-c --call"},
		{Program: shell.Named("npm", "pnpm", "yarn"), Verb: "exec", Inline: "-c --call"},
	},
	Task: scriptCalls,
}
