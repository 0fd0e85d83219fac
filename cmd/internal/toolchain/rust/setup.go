// Package rust holds all that we know of Rust and Cargo.
package rust

import "github.com/git-culprit/git-culprit/cmd/internal/toolchain"

// Setup is how probes get their dependencies and their build.
var Setup = toolchain.Setup{}
