package jvm

import (
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/state"
)

var maven = toolchain.Runner{
	Name:    "maven",
	Report:  &toolchain.Report{Wrote: func(file string, _ []string) bool { return strings.Contains(file, "/surefire-reports/") }},
	Select:  &toolchain.Select{Find: toolchain.Called("mvn", "mvnw", "mvnd"), Args: selectMaven, Filters: "-Dtest"},
	Folders: sourceFolders,
}

// selectMaven lets modules pass that have none of the tests. The option for that was renamed.
func selectMaven(args []string, tests []state.Test) []string {
	names := patterns(tests, "#")
	if names == nil {
		return nil
	}
	return append(args, "-Dtest="+strings.Join(names, ","), "-DfailIfNoTests=false", "-Dsurefire.failIfNoSpecifiedTests=false")
}
