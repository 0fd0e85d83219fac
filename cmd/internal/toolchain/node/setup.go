// Package node holds all that we know of Node and its package managers.
package node

import (
	"regexp"

	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
)

// Setup gives a probe a copy of the user's node_modules while its commit wants the same
// packages, and else installs its own. The links to workspace packages are relative, so in the
// copy they lead to the probe's code.
var Setup = toolchain.Setup{
	Programs: nodeTools,
	Manifests: []string{
		"package.json", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "pnpm-workspace.yaml", "yarn.lock",
		"bun.lock", "bun.lockb", "deno.lock",
	},
	Markers:        []string{"turbo.json", "turbo.jsonc", "nx.json", "lerna.json"},
	PackageFolders: []string{"node_modules"},
	Caches:         []string{".turbo", ".nx", ".eslintcache", ".nyc_output", "*.tsbuildinfo"},
	SearchPaths:    []string{"NODE_PATH"},
	Survey:         survey,
	Guarded:        nodeInstaller,
	Shared:         sharedFolders,
	Build:          buildFor,
	Packages:       &packages,
	VersionFiles:   []string{".nvmrc", ".node-version"},
	Version:        func(*toolchain.Survey) []string { return []string{"node", "--version"} },
	Wrappers: []shell.Wrapper{
		{Program: shell.Named("node", "nodejs"), Valued: "-r --require --import --loader", Inline: "-e --eval -p --print --test --run"},
		{Program: shell.Named("npx", "pnpx", "bunx", "corepack", "cross-env"), Valued: "-p --package", Inline: "-c --call"},
		{Program: shell.Named("npm", "pnpm", "yarn"), Verb: "exec", Inline: "-c --call"},
	},
	Task: scriptCalls,
}

var nodeTools = shell.Named("node", "nodejs", "npm", "npx", "pnpm", "pnpx", "yarn", "bunx?", "corepack",
	"jest", "vitest", "mocha", "ava", "tsc", "tsx", "eslint")

var nodeInstaller = regexp.MustCompile(`^((npm|pnpm|yarn|bun) (\S+ )*?` +
	`(ci|clean-install|install|i|add|update|rebuild|prune|it|cit)( |$)|yarn( -\S+)*$)`)
