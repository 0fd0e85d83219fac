// Package cbuild holds all that we know of make, CMake, meson and the autotools.
package cbuild

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// Setup deals with configured folders. One that CMake, meson or a configure script has set up
// records where the sources are, so a link to it or a plain copy builds today's code. The
// same-path view makes that record true of the probe. Without the view, a probe gets a folder
// configured alike.
var Setup = toolchain.Setup{
	Programs:     buildTools,
	RunsAnything: true,
	Manifests:    []string{"*.wrap"},
	Unfollowed:   []string{"conanfile.txt", "conanfile.py", "vcpkg.json"},
	Markers:      []string{"Makefile", "makefile", "GNUmakefile", "*.mk", "CMakeLists.txt", "*.cmake", "meson.build"},
	Objects:      []string{".o", ".a"},
	Survey:       survey,
	Build:        buildFor,
}

var (
	buildTools = shell.Named("g?make", "cmake", "ctest", "meson", "ninja")
	compiles   = regexp.MustCompile(`^(g?cc|[cg]\+\+|clang(\+\+)?|go (build|test -c)|cargo build) `)
)

// buildFor asks the Makefile for a rule that makes the output.
func buildFor(s *toolchain.Survey, dir, output string) string {
	// A rule for a hidden file makes one with default settings, where the user's has their own.
	if strings.HasPrefix(path.Base(output), ".") {
		return ""
	}
	// A configured folder is built as a whole, by the check or else by [survey].
	if files.WithinAny(path.Join(dir, output), s.Owned) || usedAutoconfFolder(s, []string{s.Path(dir)}) != nil {
		return ""
	}
	makefile, goals := shell.ReadMakefile(s.Root, shell.Call{Words: []string{"make"}, Dir: dir})
	target := ""
	for _, name := range slices.Concat([]string{output}, files.FoldersAbove(output)) {
		if target == "" && name != "." && makefile.HasTarget(name) {
			target = name
		}
	}
	if target == "" {
		target = makefile.TargetThatWrites(output)
	}
	isCompiled := files.IsCompiled(s.Path(path.Join(dir, output)))
	switch {
	case isCompiled && s.WillCall(compiles) || isMade(s, dir, target):
	case target != "":
		return text.Quote("make", target)
	case isCompiled && len(goals) > 0 && !s.WillCall(builds):
		return "make"
	}
	return ""
}

// isMade reports that the commands make that target in the folder dir.
func isMade(s *toolchain.Survey, dir, target string) bool {
	return slices.ContainsFunc(s.AllCalls(), func(c shell.Call) bool {
		if !shell.IsMake(c) || c.Idle {
			return false
		}
		makefile, goals := shell.ReadMakefile(s.Root, c)
		return makefile.Dir == s.Path(dir) && makefile.Made(goals)[target]
	})
}
