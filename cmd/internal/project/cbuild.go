package project

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// A folder that CMake, meson or a configure script has set up records where the sources
// are, so a link to it or a plain copy builds today's code. The same-path view makes that
// record true of the probe. Without the view, a probe gets a folder configured alike.
var cBuilds = ecosystem{
	manifests:  []string{"conanfile.txt", "conanfile.py", "vcpkg.json", "*.wrap"},
	buildFiles: []string{"Makefile", "makefile", "GNUmakefile", "*.mk", "CMakeLists.txt", "*.cmake", "meson.build"},
	programs:   buildTools,
	build:      cBuild,
	survey:     surveyC,
}

var buildTools = regexp.MustCompile(`^(g?make|cmake|ctest|meson|ninja)$`)

var (
	builds = regexp.MustCompile(`^(g?make|ninja|cmake .*--build|meson (compile|test|install))( |$)`)
	// CMake's test target only runs what is there, and those that projects add are often alike.
	testTarget = regexp.MustCompile(` (tests?|check|RUN_TESTS|--target=(tests?|check))( |$)`)
	allTarget  = regexp.MustCompile(` (all|ALL_BUILD)( |$)`)
	cmakeHome  = regexp.MustCompile(`(?m)^CMAKE_HOME_DIRECTORY:INTERNAL=(.*?)\r?$`)
)

func cBuild(dir, output string) string {
	folder, _, _ := strings.Cut(output, "/")
	switch {
	case files.Exists(filepath.Join(dir, folder, "CMakeCache.txt")):
		return text.Quote("cmake", "-B", folder) + " && " + text.Quote("cmake", "--build", folder)
	case files.Exists(filepath.Join(dir, "config.status")) && files.Exists(filepath.Join(dir, "configure.ac")):
		return "autoreconf -i && ./configure && make"
	}
	makefile := text.OfFile(filepath.Join(dir, "Makefile")) + text.OfFile(filepath.Join(dir, "makefile"))
	switch {
	case strings.Contains("\n"+makefile, "\n"+output+":"):
		return text.Quote("make", output)
	case makefile != "":
		return "make"
	}
	return ""
}

// A buildFolder is a configured one.
type buildFolder struct {
	root string
	// name leads to it from the top of the checkout, and may start with "..".
	name string
	// source is the folder that it builds, as it has recorded that.
	source string
	meson  bool
}

func surveyC(ctx context.Context, s *survey) error {
	if s.root == "" {
		return nil
	}
	folder, err := s.usedBuildFolder(ctx)
	if folder == nil {
		return err
	}
	if err := s.useBuildFolder(ctx, *folder); err != nil {
		return err
	}
	if !slices.ContainsFunc(s.allCalls(), folder.isBuiltBy) {
		why := fmt.Sprintf("The check uses what is built in %s/", folder.name)
		s.buildWith(why, text.Quote(folder.buildCommand(s.fromSubdir(folder.name))...))
	}
	return nil
}

// usedBuildFolder returns a configured folder that the commands start in or name, or nil.
func (s *survey) usedBuildFolder(ctx context.Context) (*buildFolder, error) {
	dirs := []string{s.path(s.subdir)}
	for _, c := range s.allCalls() {
		dirs = append(dirs, c.Paths(s.root)...)
		if buildTools.MatchString(c.Name()) && strings.Contains(c.Line(), " --preset") {
			caches := slices.Concat(files.Glob(s.root, ".", "*/CMakeCache.txt"), files.Glob(s.root, ".", "*/*/CMakeCache.txt"))
			for _, cache := range caches {
				dirs = append(dirs, s.path(path.Dir(cache)))
			}
		}
	}
	deleted := s.deleted()
	seen := map[string]bool{}
	for _, dir := range dirs {
		var found *buildFolder
		// Folders inside a build folder have Makefiles too, so the outermost counts.
		for ; !seen[dir] && dir != filepath.Dir(s.root); dir = filepath.Dir(dir) {
			seen[dir] = true
			folder, err := s.readBuildFolder(ctx, dir)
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
func (s *survey) readBuildFolder(ctx context.Context, dir string) (*buildFolder, error) {
	rel, err := filepath.Rel(s.root, dir)
	if err != nil {
		return nil, nil //nolint:nilerr // It is on another drive.
	}
	folder := &buildFolder{root: s.root, name: filepath.ToSlash(rel)}
	var meson struct{ Directories struct{ Source string } }
	if home := cmakeHome.FindStringSubmatch(text.OfFile(filepath.Join(dir, "CMakeCache.txt"))); home != nil {
		folder.source = home[1]
	} else if json.Unmarshal([]byte(text.OfFile(filepath.Join(dir, "meson-info", "meson-info.json"))), &meson) == nil {
		folder.source = meson.Directories.Source
		folder.meson = true
	} else if filepath.IsLocal(rel) && strings.Contains(text.OfFile(filepath.Join(dir, "Makefile")), s.root) {
		if tracked, err := s.tracks(ctx, path.Join(folder.name, "Makefile")); tracked || err != nil {
			return nil, err
		}
		folder.source = s.root
	}
	if _, ours := files.NameIn(s.root, folder.source); !ours || !s.mayLend(dir) {
		return nil, nil
	}
	return folder, nil
}

func (s *survey) useBuildFolder(ctx context.Context, folder buildFolder) error {
	// Through a link, the user's folder would build the user's code.
	if folder.name != "." {
		s.takeOver(folder.name)
	}
	inside := filepath.IsLocal(folder.name) && files.RealPath(s.path(folder.name)) == s.path(folder.name)
	if inside && s.plan.Check.SamePath {
		return nil
	}
	reason := ""
	if inside && !s.plan.options.NoSamePath {
		unavailable := worktree.SamePathError(ctx)
		if unavailable == nil {
			s.plan.Check.SamePath = true
			s.note("%s/ is configured for your checkout's path, so probes are shown at that path (--no-same-path).", folder.name)
			return nil
		}
		reason = fmt.Sprintf(" They cannot be shown at your checkout's path: %v.", unavailable)
	}
	if filepath.IsLocal(folder.name) {
		if holdsSources, err := s.tracks(ctx, folder.name); holdsSources || err != nil {
			s.note("Probes lack the files that configuring made among your sources; give --build a command that makes them.%s", reason)
			return err
		}
	}
	if folder.meson {
		if !s.mayRun() {
			return nil
		}
		s.willRun("meson setup")
	}
	s.nest(folder.name)
	s.plan.parts = append(s.plan.parts, folder)
	s.note("Probes get a %s folder of their own, configured like yours (--no-setup).%s", folder.name, reason)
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
