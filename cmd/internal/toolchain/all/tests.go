package all

import (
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
