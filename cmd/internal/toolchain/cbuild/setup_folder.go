package cbuild

import (
	"context"
	"encoding/json"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/worktree/files"
)

var (
	builds = regexp.MustCompile(`^(g?make|ninja|cmake .*--build|meson (compile|test|install))( |$)`)
	// CMake's test target only runs what is there, and those that projects add are often alike.
	testTarget = regexp.MustCompile(` (tests?|check|RUN_TESTS|--target=(tests?|check))( |$)`)
	allTarget  = regexp.MustCompile(` (all|ALL_BUILD)( |$)`)
	cmakeHome  = regexp.MustCompile(`(?m)^CMAKE_HOME_DIRECTORY:INTERNAL=(.*?)\r?$`)
)

// A buildFolder is a configured one.
type buildFolder struct {
	root string
	// name leads to it from the top of the checkout, and may start with "..".
	name string
	// source is the folder that it builds, as it has recorded that.
	source string
	meson  bool
}

func survey(ctx context.Context, s *toolchain.Survey) error {
	if s.Root == "" {
		return nil
	}
	used := usedPaths(s)
	if f := usedAutoconfFolder(s, used); f != nil {
		return surveyAutoconf(ctx, s, f)
	}
	folder, err := usedBuildFolder(ctx, s, used)
	if err != nil {
		return err
	}
	if folder == nil || folder.name == "." {
		switch f, err := ownConfigure(ctx, s); {
		case err != nil:
			return err
		case f != nil:
			return f.addTo(ctx, s)
		}
	}
	if folder == nil {
		return nil
	}
	if err := useBuildFolder(ctx, s, *folder); err != nil {
		return err
	}
	if !slices.ContainsFunc(s.AllCalls(), folder.isBuiltBy) {
		s.Builds = append(s.Builds, toolchain.Build{Command: text.Quote(folder.buildCommand(s.FromSubdir(folder.name))...), Output: folder.name})
	}
	return nil
}

// usedPaths returns all that the commands name or start in, and that the check was seen to read.
func usedPaths(s *toolchain.Survey) []string {
	paths := []string{s.Path(s.Subdir)}
	for _, c := range s.AllCalls() {
		if folder := presetFolder(s.Root, c); folder != "" && !c.Idle {
			paths = append(paths, folder)
			s.LendIfUntracked(".", "CMakeUserPresets.json")
		}
		if !c.Idle {
			paths = append(paths, c.Paths(s.Root)...)
		}
	}
	for _, name := range s.Reads {
		paths = append(paths, s.Path(name))
	}
	return paths
}

// usedBuildFolder returns a configured folder that holds one of those paths, or nil.
func usedBuildFolder(ctx context.Context, s *toolchain.Survey, dirs []string) (*buildFolder, error) {
	deleted := s.Deleted()
	seen := map[string]bool{}
	for _, dir := range dirs {
		var found *buildFolder
		// Folders inside a build folder have Makefiles too, so the outermost counts.
		for ; !seen[dir] && dir != filepath.Dir(s.Root); dir = filepath.Dir(dir) {
			seen[dir] = true
			folder, err := readBuildFolder(ctx, s, dir)
			if err != nil {
				return nil, err
			}
			if folder != nil {
				found = folder
			}
		}
		// Commands that start the folder anew need nothing of the user's.
		if found != nil && !files.WithinAny(found.name, deleted) {
			return found, nil
		}
	}
	return nil, nil
}

// readBuildFolder returns nil unless dir is configured for sources in the checkout.
func readBuildFolder(ctx context.Context, s *toolchain.Survey, dir string) (*buildFolder, error) {
	rel, err := filepath.Rel(s.Root, dir)
	if err != nil {
		return nil, nil //nolint:nilerr // It is on another drive.
	}
	folder := &buildFolder{root: s.Root, name: filepath.ToSlash(rel)}
	var meson struct{ Directories struct{ Source string } }
	if home := cmakeHome.FindStringSubmatch(text.OfFile(filepath.Join(dir, "CMakeCache.txt"))); home != nil {
		folder.source = home[1]
	} else if json.Unmarshal([]byte(text.OfFile(filepath.Join(dir, "meson-info", "meson-info.json"))), &meson) == nil {
		folder.source = meson.Directories.Source
		folder.meson = true
	} else if filepath.IsLocal(rel) && strings.Contains(text.OfFile(filepath.Join(dir, "Makefile")), s.Root) {
		if tracked, err := s.Tracks(ctx, path.Join(folder.name, "Makefile")); tracked || err != nil {
			return nil, err
		}
		folder.source = s.Root
	}
	if _, ours := files.NameIn(s.Root, folder.source); !ours || !s.MayLend(dir) {
		return nil, nil
	}
	return folder, nil
}

func useBuildFolder(ctx context.Context, s *toolchain.Survey, folder buildFolder) error {
	// Through a link, the user's folder would build the user's code.
	if folder.name != "." {
		s.TakeOver(folder.name)
	}
	inside := filepath.IsLocal(folder.name) && files.RealPath(s.Path(folder.name)) == s.Path(folder.name)
	if inside && s.Check.SamePath {
		return nil
	}
	if filepath.IsLocal(folder.name) {
		if holdsSources, err := s.Tracks(ctx, folder.name); holdsSources || err != nil {
			s.Note("Probes lack the files that configuring made among your sources; give --build a command that makes them.")
			return err
		}
	}
	if folder.meson {
		if !s.MayRun {
			return nil
		}
		s.WillRun("meson setup")
	}
	s.Nest(folder.name)
	s.Parts = append(s.Parts, folder)
	s.Note("Probes get a %s folder of their own, configured like yours (--no-setup).", folder.name)
	return nil
}

func (f buildFolder) isCMake() bool {
	return strings.Contains(text.OfFile(filepath.Join(f.root, f.name, "CMakeCache.txt")), "CMAKE_GENERATOR:")
}

// isBuiltBy reports that a call brings the folder's programs up to date.
func (f buildFolder) isBuiltBy(c shell.Call) bool {
	line := c.Line()
	onlyTests := f.isCMake() && testTarget.MatchString(line) && !allTarget.MatchString(line)
	return builds.MatchString(line) && !c.Idle && !onlyTests && !slices.Contains(c.Words, "--no-rebuild")
}

func (f buildFolder) buildCommand(dir string) []string {
	jobs := "-j" + strconv.Itoa(runtime.NumCPU())
	switch {
	case f.meson:
		return []string{"meson", "compile", "-C", dir}
	case f.isCMake():
		return []string{"cmake", "--build", dir, jobs}
	}
	return []string{"make", "-C", dir}
}
