package golang

import (
	"regexp"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
)

// installsOwn matches a `go install` of the project's own packages, which has no version.
var installsOwn = regexp.MustCompile(`^go install( [^@]*)?$`)

// sharedFolders keeps `go install` from replacing the user's program with an old commit's. Other
// checks keep their GOBIN, as they may look there for tools. The caches are keyed by
// content, and safe to share.
func sharedFolders(s *toolchain.Survey) []toolchain.SharedFolder {
	if !s.MayCall(installsOwn) {
		return nil
	}
	return []toolchain.SharedFolder{{What: "folder for go install", Variable: "GOBIN", Name: toolchain.OwnDir + "/bin", Bin: toolchain.OwnDir + "/bin"}}
}
