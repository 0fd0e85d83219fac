package cbuild

import (
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/state"
)

// googletest is linked into a project's own programs, so only the environment reaches it.
var googletest = toolchain.Runner{
	Name: "googletest",
	Report: &toolchain.Report{
		// Given a folder, each program writes a file of its own.
		Switch:  func(c toolchain.Switching) []string { return c.Setting("GTEST_OUTPUT", "xml:"+c.Dir+"/") },
		Refusal: "Unable to open file",
		Wrote:   func(_ string, suites []string) bool { return slices.Contains(suites, "AllTests") },
	},
	Select: &toolchain.Select{Variable: "GTEST_FILTER", Replaces: true, Value: googletestFilter, Filters: "--gtest_filter"},
}

func googletestFilter(tests []state.Test) string {
	return strings.Join(toolchain.Each(tests, func(t state.Test) string { return t.Suite + "." + t.Name }), ":")
}
