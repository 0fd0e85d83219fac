package cbuild

import (
	"path"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/testlog"
	"github.com/git-culprit/git-culprit/state"
)

var mesonTest = toolchain.Runner{
	Name: "meson",
	Report: &toolchain.Report{
		Wrote: func(file string, _ []string) bool { return path.Base(path.Dir(file)) == "meson-logs" },
		Name:  mesonCase,
	},
	Select:       &toolchain.Select{Find: toolchain.Subcommand("meson", "test"), Args: selectMeson, Filters: "test"},
	RunsPrograms: true,
}

// mesonCase drops the project and the suites from "shop:unit / login", or in newer versions
// from "unit - shop:login". A project without suites may have neither.
func mesonCase(c *testlog.Case, _ toolchain.Files) (state.Test, bool) {
	name := c.Name
	for _, separator := range []string{" / ", c.ClassName + ":"} {
		if _, rest, found := strings.Cut(name, separator); found {
			name = rest
			break
		}
	}
	return state.Test{Name: name}, true
}

func selectMeson(args []string, tests []state.Test) []string {
	names := toolchain.Each(tests, func(t state.Test) string { return t.Name })
	if slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, "-") }) {
		return nil
	}
	return append(args, names...)
}
