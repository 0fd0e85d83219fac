package toolchain

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/shell"
)

// A Setup is how a toolchain's probes get their dependencies and their build. Any field but
// Programs may be empty. Globs match a file's path from any folder on.
type Setup struct {
	// Programs matches the names of its tools.
	Programs *regexp.Regexp
	// RunsAnything says that a call of those may well lead to another toolchain's, as make's does.
	RunsAnything bool
	// Wrappers are the programs that run another, or a script.
	Wrappers []shell.Wrapper
	// Task returns the calls behind one that runs a task of the project by name.
	Task func(root string, c shell.Call) []shell.Call
	// Daemons matches the programs that have their work done by a process which outlasts them.
	Daemons *regexp.Regexp

	// Manifests are the globs of files that say what to install, and that Survey sees to.
	Manifests []string
	// Unfollowed are those that it cannot install from. A probe whose own differ is borrowed.
	Unfollowed []string
	// InstallRecord, if set, is the file that any install from those leaves beside them. Without
	// it the user has no packages that a probe could borrow.
	InstallRecord string
	// Markers are the other files that a [Survey] should list. All of these files are searched
	// for paths that lead beside the checkout.
	Markers []string
	// PackageFolders name the folders that hold installed packages.
	PackageFolders []string
	// Caches are the globs of untracked files and folders that no check needs to find.
	Caches []string
	// Compiled are the globs of its compiler's output, where a file's first bytes do not tell.
	Compiled []string
	// Stale and Objects are for [worktree.Check].
	Stale, Objects []string
	// SearchPaths name the variables that list folders to load code from.
	SearchPaths []string

	// Survey adds to the plan what the checkout needs. It is called if the commands may use the
	// toolchain; with --no-setup, only if one of them matches Guarded.
	Survey func(ctx context.Context, s *Survey) error
	// Guarded matches the calls that would otherwise change what the user has installed.
	Guarded *regexp.Regexp
	// Shared lists the folders that probes must not share with the user. It is always called.
	Shared func(s *Survey) []SharedFolder
	// Fence returns NAME=value entries that keep a tool, started in dir, from reading its
	// settings from above the folder top. It is called for every command.
	Fence func(top, dir string) []string
	// IsEnvironment reports that a folder holds installed packages, and knows its own path.
	IsEnvironment func(abs string) bool
	// Build returns the command with which the user is likely to have made output, a name in the
	// checkout's folder dir, from there. It is "" unless the project's files speak for it.
	Build func(s *Survey, dir, output string) string

	// VersionFiles are those that pin the toolchain's own version, and Version the command that
	// prints the one in use.
	VersionFiles []string
	Version      func(s *Survey) []string

	// Packages lets a search go on to the package and the release that break a check.
	Packages *Packages
}

// A SharedFolder is one that a tool would write to for the user and for probes alike: it is
// set for all projects, or shared by a repository's worktrees, or named after the checkout's
// path, which the same-path view gives to probes too. A variable moves it into the probe.
//
// That is done whatever the commands are, as any script may run the tool.
type SharedFolder struct {
	// What names it in the note.
	What     string
	Variable string
	// Name is the probe's own, in the worktree.
	Name string
	// Bin, if set, is the folder of programs that goes with it, to put first on PATH.
	Bin string
	// With holds more NAME=value entries that keep the tool from the user's folder.
	With []string
}

// OwnDir is where a probe keeps the folders that have no usual place in a project.
const OwnDir = ".culprit-own"

// IfSetOutside returns those of the folders whose variables lead out of a probe.
func IfSetOutside(folders ...SharedFolder) []SharedFolder {
	return slices.DeleteFunc(folders, func(f SharedFolder) bool {
		value := os.Getenv(f.Variable)
		return value == "" || filepath.IsLocal(value)
	})
}
