package all

import (
	"slices"
	"strings"
	"sync"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
)

// Tests lists what the toolchains know of tests.
func Tests() (known []*toolchain.Tests) {
	for _, t := range Toolchains {
		known = append(known, t.Tests)
	}
	return known
}

// Runners lists the test runners of all toolchains.
var Runners = sync.OnceValue(func() (runners []*toolchain.Runner) {
	for _, tests := range Tests() {
		runners = append(runners, tests.Runners...)
	}
	return runners
})

// Runner returns the one with a name. For any other name, it returns one that knows nothing.
func Runner(name string) *toolchain.Runner {
	for _, r := range Runners() {
		if r.Name == name {
			return r
		}
	}
	return &toolchain.Runner{Name: name}
}

// IsDirective reports that a line of code has some toolchain's [toolchain.Tests].Directive.
func IsDirective(line string) bool {
	return slices.ContainsFunc(Toolchains, func(t toolchain.Toolchain) bool {
		return t.Tests.Directive != "" && strings.HasPrefix(line, t.Tests.Directive)
	})
}

// Fit returns a carried file's source after each toolchain's [toolchain.Tests].Fit.
func Fit(c toolchain.Carried) string {
	for _, tests := range Tests() {
		if tests.Fit != nil {
			c.Source = tests.Fit(c)
		}
	}
	return c.Source
}
