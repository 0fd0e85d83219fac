package failure

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/all"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/scan"
)

const junitSuffix = ".xml"

// A reportFile may say what became of tests.
type reportFile struct {
	path string
	// name is its path as the user knows it, unless it is in a folder of ours.
	name string
	// runner is nil for a JUnit file whose writer is not known yet.
	runner *toolchain.Runner
	// isAsked says that --junit names it.
	isAsked bool
}

// CheckGlob returns an error for a glob that cannot name JUnit files.
func CheckGlob(glob string) error {
	switch {
	case glob == "" || !doublestar.ValidatePattern(filepath.ToSlash(glob)):
		return fmt.Errorf("%q is no valid glob", glob)
	case filepath.IsAbs(glob):
		return fmt.Errorf("%s must be relative, as each probe writes its own results in its own worktree", glob)
	}
	return nil
}

// matching returns the files that match the globs, by their paths from dir.
func matching(dir string, globs []string) map[string]fs.FileInfo {
	files := map[string]fs.FileInfo{}
	for _, glob := range globs {
		base, pattern := doublestar.SplitPattern(filepath.ToSlash(glob))
		// A bad pattern matches nothing, which is reported.
		names, _ := doublestar.Glob(os.DirFS(filepath.Join(dir, base)), pattern, doublestar.WithNoFollow())
		for _, name := range names {
			name = filepath.Join(base, name)
			if info, err := os.Stat(filepath.Join(dir, name)); err == nil && info.Mode().IsRegular() {
				files[name] = info
			}
		}
	}
	return files
}

// askedFiles returns those that match the globs, and have been written since before was listed.
func askedFiles(dir string, globs []string, before map[string]fs.FileInfo) (found []reportFile) {
	files := matching(dir, globs)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		old, now := before[name], files[name]
		if old == nil || !old.ModTime().Equal(now.ModTime()) || old.Size() != now.Size() {
			found = append(found, reportFile{path: filepath.Join(dir, name), name: filepath.ToSlash(name), isAsked: true})
		}
	}
	return found
}

// writtenSince returns the files in a probe that are new enough to be reports of its check, and
// are named as those are.
func writtenSince(start time.Time, dir string) (found []reportFile) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil: // What cannot be read is no report.
		case entry.IsDir() && (entry.Name() == ".git" || slices.Contains(scan.Libraries, entry.Name())):
			return fs.SkipDir
		case entry.Type().IsRegular():
			runner, mayBeReport := writerOf(name)
			if mayBeReport && isSince(entry, start) {
				found = append(found, reportFile{path: filepath.Join(dir, name), name: name, runner: runner})
			}
		}
		return nil
	})
	return found
}

func isSince(entry fs.DirEntry, start time.Time) bool {
	info, err := entry.Info()
	return err == nil && !info.ModTime().Before(start)
}

// writerOf goes by a file's name. For a JUnit file only the content tells.
func writerOf(name string) (runner *toolchain.Runner, mayBeReport bool) {
	for _, runner := range all.Runners() {
		if report := runner.Report; report != nil && report.Suffix != "" && strings.HasSuffix(name, report.Suffix) {
			return runner, true
		}
	}
	return nil, strings.HasSuffix(name, junitSuffix)
}
