package golang

import (
	"path"
	"regexp"
	"slices"

	"golang.org/x/mod/modfile"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/files"
)

var (
	majorVersion = regexp.MustCompile(`[/.]v\d+$`)
	laterVersion = regexp.MustCompile(`^/v\d+(/|$)`)
)

// inOtherModule finds a package among those of a commit whose module has another path. Their paths
// end alike, and what comes before that starts all the others too.
func inOtherModule(pkg string, listed []string) string {
	for _, other := range listed {
		module, former := pkg, other
		for path.Base(module) == path.Base(former) {
			module, former = path.Dir(module), path.Dir(former)
		}
		isOutside := func(name string) bool { return !files.Within(name, former) }
		isOtherVersion := majorVersion.ReplaceAllString(module, "") == majorVersion.ReplaceAllString(former, "")
		if (isOtherVersion || module != pkg && isOutside(pkg)) && !slices.ContainsFunc(listed, isOutside) {
			return other
		}
	}
	return ""
}

// isOutsideModule reports that the commit's module has another path than the one that some tests are known by.
func isOutsideModule(tests []state.Test, commit toolchain.Files) bool {
	module := moduleOf("go.mod", commit)
	return module != "" && slices.ContainsFunc(tests, func(t state.Test) bool {
		return !files.Within(t.Suite, module) || laterVersion.MatchString(t.Suite[len(module):])
	})
}

// moduleOf returns the path of the module that a file is in, or "".
func moduleOf(name string, commit toolchain.Files) string {
	for _, folder := range files.FoldersAbove(name) {
		if module := modfile.ModulePath([]byte(commit.Read(path.Join(folder, "go.mod")))); module != "" {
			return module
		}
	}
	return ""
}
