// Package all is the one list of toolchains.
package all

import (
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/cbuild"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/golang"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/jvm"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/node"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/python"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/ruby"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/rust"
)

// Toolchains lists them all. C builds come first, as any project may have a Makefile and
// the later ones know better.
var Toolchains = []toolchain.Toolchain{
	{Name: "c", Setup: &cbuild.Setup},
	{Name: "go", Setup: &golang.Setup},
	{Name: "rust", Setup: &rust.Setup},
	{Name: "jvm", Setup: &jvm.Setup},
	{Name: "ruby", Setup: &ruby.Setup},
	{Name: "node", Setup: &node.Setup},
	{Name: "python", Setup: &python.Setup},
}
