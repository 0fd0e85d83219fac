package jvm

import (
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/state"
)

var gradle = toolchain.Runner{
	Name:    "gradle",
	Report:  &toolchain.Report{Wrote: func(file string, _ []string) bool { return strings.Contains(file, "build/test-results/") }},
	Select:  &toolchain.Select{Find: toolchain.Called("gradle", "gradlew", "gradlew.bat"), Args: selectGradle, Filters: "--tests"},
	Folders: sourceFolders,
}

// selectGradle puts the filter right after the task that runs tests, whose option it is.
func selectGradle(args []string, tests []state.Test) []string {
	task := slices.IndexFunc(args, func(arg string) bool {
		return !strings.HasPrefix(arg, "-") && !strings.Contains(arg, "clean") && strings.HasSuffix(strings.ToLower(arg), "test")
	})
	names := patterns(tests, ".")
	if task < 0 || names == nil {
		return nil
	}
	for _, name := range names {
		args = slices.Insert(args, task+1, "--tests", name)
	}
	return args
}
