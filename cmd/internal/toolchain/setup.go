package toolchain

import "github.com/git-culprit/git-culprit/cmd/internal/shell"

// A Setup is how a toolchain's probes get their dependencies and their build.
type Setup struct {
	// Wrappers are its programs that run another, or a script.
	Wrappers []shell.Wrapper
	// Task, if set, returns the calls behind one that runs a task of the project by name.
	Task func(root string, c shell.Call) []shell.Call
}
