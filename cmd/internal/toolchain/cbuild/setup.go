// Package cbuild holds all that we know of make, CMake, meson and the autotools.
package cbuild

import "github.com/git-culprit/git-culprit/cmd/internal/toolchain"

// Setup is how probes get their dependencies and their build.
var Setup = toolchain.Setup{}
