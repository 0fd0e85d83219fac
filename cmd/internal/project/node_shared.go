package project

import "regexp"

// installsGlobally matches a call that puts the project, or a link to it, among the user's
// global packages. `npm link <name>` only reads from there.
var installsGlobally = regexp.MustCompile(`^(npm|pnpm|yarn|bun) (link$|global add |(\S+ )*(i|install|add|link) (\S+ )*(-g|--global)( |$)|(-g|--global) (i|install|add) )`)

// nodeShared moves the caches that all worktrees of a repository share, with the daemons that
// serve them. The package managers' own caches are keyed by content, and safe to share.
func nodeShared(s *survey) (folders []sharedFolder) {
	if s.has("turbo.json", "turbo.jsonc") {
		folders = append(folders, sharedFolder{
			what: "Turborepo cache", variable: "TURBO_CACHE_DIR", name: ".turbo/cache", with: []string{"TURBO_DAEMON=false"},
		})
	}
	if s.has("nx.json", "lerna.json") {
		folders = append(folders,
			sharedFolder{what: "Nx cache", variable: "NX_CACHE_DIRECTORY", name: ownDir + "/nx/cache", with: []string{"NX_DAEMON=false"}},
			sharedFolder{variable: "NX_WORKSPACE_DATA_DIRECTORY", name: ownDir + "/nx/data"},
		)
	}
	if s.runs(installsGlobally) {
		bin := ownDir + "/bin"
		folders = append(folders,
			sharedFolder{what: "global Node packages", variable: "npm_config_prefix", name: ownDir, bin: bin},
			sharedFolder{variable: "PNPM_HOME", name: bin},
			sharedFolder{variable: "YARN_LINK_FOLDER", name: ownDir + "/yarn/link"},
			sharedFolder{variable: "YARN_GLOBAL_FOLDER", name: ownDir + "/yarn/global"},
			sharedFolder{variable: "BUN_INSTALL", name: ownDir},
		)
	}
	return append(folders, ifSetOutside(
		sharedFolder{what: "pnpm virtual store", variable: "npm_config_virtual_store_dir", name: "node_modules/.pnpm"},
		sharedFolder{what: "Yarn modules folder", variable: "YARN_MODULES_FOLDER", name: "node_modules"},
	)...)
}
