package golang

import (
	"path"
	"regexp"
	"slices"

	"github.com/git-culprit/git-culprit/worktree/files"
)

var majorVersion = regexp.MustCompile(`[/.]v\d+$`)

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
