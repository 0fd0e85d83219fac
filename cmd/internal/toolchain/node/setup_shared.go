package node

import (
	"regexp"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
)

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
