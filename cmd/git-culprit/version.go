package main

import (
	"context"
	"runtime/debug"

	"github.com/git-culprit/git-culprit/cmd/internal/result"
)

// version is set by the linker in a release.
var version string

func release() string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok && info.Main.Version != "" &&
		info.Main.Version != "(devel)" {
		return info.Main.Version
	} else if version == "" {
		return "devel"
	}
	return version
}

func versionCommand() command {
	type document struct {
		Version int    `json:"version"`
		Release string `json:"release"`
	}
	return command{
		name: "version", summary: "print the version", flags: []flag{jsonFlag},
		action: func(_ context.Context, c *call) error {
			return c.report(document{result.Version, release()}, "git-culprit version "+release()+"\n")
		},
	}
}
