package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/testscript"
)

var (
	// oursInRepository is what a search may leave there. Its worktrees must be gone.
	oursInRepository = regexp.MustCompile(`^\.git/culprit/([^w]|w[^t])`)
	// oursInHome is the list of repositories, and what any run of a package manager or a compiler
	// keeps there: downloads, logs and counters.
	oursInHome = regexp.MustCompile(`^(\.state/git-culprit/repositories|\.npm|\.config/go/telemetry|\.cargo/\.[\w-]+$|` +
		`\.cache/(pip|uv|node|pnpm|yarn|go-build)|\.state/pnpm|\.local/share/pnpm|\.yarn)`)
	// storedObject matches what is named by its content. Git renews its time in place of writing it again.
	storedObject = regexp.MustCompile(`(^|/)\.git/(.*/)?objects/`)
)

// describeFiles lists every byte in a folder, but for the names that ours matches.
func describeFiles(dir string, ours *regexp.Regexp) (lines []string, err error) {
	err = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		name := strings.TrimPrefix(filepath.ToSlash(strings.TrimPrefix(path, dir)), "/")
		if err != nil || entry.IsDir() || ours.MatchString(name) {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		content, _ := os.ReadFile(path)
		written := info.ModTime().UnixNano()
		if storedObject.MatchString(name) {
			written = 0
		}
		lines = append(lines, fmt.Sprintf("%s %v %d %x", name, info.Mode(), written, sha256.Sum256(content)))
		return nil
	})
	return lines, err
}

// fingerprint lists every byte of a repository and a home folder that is the user's, and any
// worktree of ours.
func fingerprint(dir, home string) (string, error) {
	inRepository, err := describeFiles(dir, oursInRepository)
	inHome, homeErr := describeFiles(home, oursInHome)
	return strings.Join(inRepository, "\n") + "\n~/" + strings.Join(inHome, "\n~/"), errors.Join(err, homeErr)
}

// snapshot notes the state of the repository in the current folder, and of the home folder.
func scriptSnapshot(ts *testscript.TestScript, _ bool, _ []string) {
	state, err := fingerprint(ts.MkAbs("."), ts.Getenv("HOME"))
	ts.Check(err)
	ts.Check(os.WriteFile(filepath.Join(ts.Getenv("WORK"), "snapshot"), []byte(state), 0o666))
}

// untouched checks that both are as they were, and so that no probe worktree is left.
func scriptUntouched(ts *testscript.TestScript, _ bool, _ []string) {
	now, err := fingerprint(ts.MkAbs("."), ts.Getenv("HOME"))
	ts.Check(err)
	if diff := changedLines(ts.ReadFile(filepath.Join(ts.Getenv("WORK"), "snapshot")), now); diff != "" {
		ts.Fatalf("the user's files changed:\n%s", diff)
	}
}

func changedLines(before, after string) string {
	return cmp.Diff(strings.Split(before, "\n"), strings.Split(after, "\n"))
}
