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

// installsGlobally matches a call that puts the project, or a link to it, among the user's
// global packages. `npm link <name>` only reads from there.
var installsGlobally = regexp.MustCompile(`^(npm|pnpm|yarn|bun) (link$|global add |(\S+ )*(i|install|add|link) (\S+ )*(-g|--global)( |$)|(-g|--global) (i|install|add) )`)

// sharedFolders moves the caches that all worktrees of a repository share, with the daemons that
// serve them. The package managers' own caches are keyed by content, and safe to share.
func sharedFolders(s *toolchain.Survey) (folders []toolchain.SharedFolder) {
	if s.Has("turbo.json", "turbo.jsonc") {
		folders = append(folders, toolchain.SharedFolder{
			What: "Turborepo cache", Variable: "TURBO_CACHE_DIR", Name: ".turbo/cache", With: []string{"TURBO_DAEMON=false"},
		})
	}
	if s.Has("nx.json", "lerna.json") {
		folders = append(folders,
			toolchain.SharedFolder{What: "Nx cache", Variable: "NX_CACHE_DIRECTORY", Name: toolchain.OwnDir + "/nx/cache", With: []string{"NX_DAEMON=false"}},
			toolchain.SharedFolder{Variable: "NX_WORKSPACE_DATA_DIRECTORY", Name: toolchain.OwnDir + "/nx/data"},
		)
	}
	if s.MayCall(installsGlobally) {
		bin := toolchain.OwnDir + "/bin"
		folders = append(folders,
			toolchain.SharedFolder{What: "global Node packages", Variable: "npm_config_prefix", Name: toolchain.OwnDir, Bin: bin},
			toolchain.SharedFolder{Variable: "PNPM_HOME", Name: bin},
			toolchain.SharedFolder{Variable: "YARN_LINK_FOLDER", Name: toolchain.OwnDir + "/yarn/link"},
			toolchain.SharedFolder{Variable: "YARN_GLOBAL_FOLDER", Name: toolchain.OwnDir + "/yarn/global"},
			toolchain.SharedFolder{Variable: "BUN_INSTALL", Name: toolchain.OwnDir},
		)
	}
	return append(folders, toolchain.IfSetOutside(
		toolchain.SharedFolder{What: "pnpm virtual store", Variable: "npm_config_virtual_store_dir", Name: "node_modules/.pnpm"},
		toolchain.SharedFolder{What: "Yarn modules folder", Variable: "YARN_MODULES_FOLDER", Name: "node_modules"},
	)...)
}
