package project

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/all"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// gather returns one of the lists that each toolchain has, for all of them.
func gather(list func(*toolchain.Setup) []string) (names []string) {
	for _, t := range all.Toolchains {
		names = append(names, list(t.Setup)...)
	}
	return names
}

var (
	manifests = gather(func(s *toolchain.Setup) []string { return s.Manifests })
	// unfollowed also has the usual names of lockfiles, for the languages that we do not know.
	unfollowed = append(gather(func(s *toolchain.Setup) []string { return s.Unfollowed }), "*.lock", "*-lock.json", "*-lock.yaml")
	markers    = gather(func(s *toolchain.Setup) []string { return s.Markers })

	compiled       = gather(func(s *toolchain.Setup) []string { return s.Compiled })
	objects        = gather(func(s *toolchain.Setup) []string { return s.Objects })
	packageFolders = gather(func(s *toolchain.Setup) []string { return s.PackageFolders })
	searchPaths    = gather(func(s *toolchain.Setup) []string { return s.SearchPaths })
	caches         = append(gather(func(s *toolchain.Setup) []string { return s.Caches }),
		".cache", ".*_cache", ".idea", ".vscode", ".DS_Store", "*.swp", toolchain.OwnDir)
)

// knownAmong picks the manifests and markers. Git takes far longer to match that
// many pathspecs in a large tree.
func knownAmong(names []string) []string {
	globs := slices.Concat(manifests, unfollowed, markers)
	// Looking for a glob's longest plain part is many times quicker than matching it.
	plain := make([]string, len(globs))
	for i, glob := range globs {
		plain[i] = slices.MaxFunc(strings.Split(glob, "*"), func(a, b string) int { return len(a) - len(b) })
	}
	return slices.DeleteFunc(names, func(name string) bool {
		for i, glob := range globs {
			if strings.Contains(name, plain[i]) && toolchain.EndsLike(name, glob) {
				return false
			}
		}
		return true
	})
}

func endsLikeAny(name string, globs []string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return toolchain.EndsLike(name, glob) })
}

// IsManifest reports that a file says which dependencies to install.
func IsManifest(name string) bool {
	return endsLikeAny(name, manifests) || endsLikeAny(name, unfollowed)
}

// IsCache reports that a path is a cache, or in one.
func IsCache(name string) bool {
	return slices.ContainsFunc(append(files.FoldersAbove(name), name), func(part string) bool { return endsLikeAny(part, caches) })
}

// IsCompiled reports that a file is a compiler's output, in any language.
func IsCompiled(abs string) bool {
	return files.IsCompiled(abs) || endsLikeAny(filepath.Base(abs), compiled)
}

// IsBuildOutput is [files.IsBuildOutput] with the objects of every language.
func IsBuildOutput(abs string) bool { return files.IsBuildOutput(abs, objects) }

// isEnvironment reports that a folder holds installed packages, and works only where it is.
func isEnvironment(abs string) bool {
	return slices.ContainsFunc(all.Toolchains, func(t toolchain.Toolchain) bool {
		return t.Setup.IsEnvironment != nil && t.Setup.IsEnvironment(abs)
	})
}

// isInstalled reports that a path is a folder of installed packages, or in one.
func isInstalled(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(step string) bool { return slices.Contains(packageFolders, step) })
}

// IsOfBuild reports that a file is a manifest, or says how to build.
func IsOfBuild(name string) bool { return len(knownAmong([]string{name})) > 0 }
