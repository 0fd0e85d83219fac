// Package node holds all that we know of Node and its package managers.
package node

import "github.com/git-culprit/git-culprit/cmd/internal/toolchain"

// Setup is how probes get their dependencies and their build.
var Setup = toolchain.Setup{}
