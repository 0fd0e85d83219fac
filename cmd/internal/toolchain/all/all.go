// Package all is the one list of toolchains.
package all

import (
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/cbuild"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/golang"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/jvm"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/node"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/php"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/python"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/ruby"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/rust"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/tap"
)

// Toolchains lists them all. C builds come first, as any project may have a Makefile and
// the later ones know better.
var Toolchains = []toolchain.Toolchain{
	{Name: "c", Setup: &cbuild.Setup, Tests: &cbuild.Tests},
	{Name: "go", Setup: &golang.Setup, Tests: &golang.Tests},
	{Name: "rust", Setup: &rust.Setup, Tests: &rust.Tests},
	{Name: "jvm", Setup: &jvm.Setup, Tests: &jvm.Tests},
	{Name: "ruby", Setup: &ruby.Setup, Tests: &ruby.Tests},
	{Name: "node", Setup: &node.Setup, Tests: &node.Tests},
	{Name: "python", Setup: &python.Setup, Tests: &python.Tests},
	{Name: "php", Setup: &php.Setup, Tests: &php.Tests},
	{Name: "tap", Setup: &tap.Setup, Tests: &tap.Tests},
}
