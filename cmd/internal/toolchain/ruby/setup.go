// Package ruby holds all that we know of Ruby and Bundler.
package ruby

import "github.com/git-culprit/git-culprit/cmd/internal/toolchain"

// Setup is how probes get their dependencies and their build.
var Setup = toolchain.Setup{}
