package project

import "regexp"

// installsOwn matches a `go install` of the project's own packages, which has no version.
var installsOwn = regexp.MustCompile(`^go install( [^@]*)?$`)

// goShared keeps `go install` from replacing the user's program with an old commit's. Other
// checks keep their GOBIN, as they may look there for tools. The caches are keyed by
// content, and safe to share.
func goShared(s *survey) []sharedFolder {
	if !s.runs(installsOwn) {
		return nil
	}
	return []sharedFolder{{what: "folder for go install", variable: "GOBIN", name: ownDir + "/bin", bin: ownDir + "/bin"}}
}
