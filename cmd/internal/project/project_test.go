package project

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
)

func TestKnownAmongPicksManifestsInAnyFolder(t *testing.T) {
	known := []string{"go.mod", "a/b/Makefile", "a/rules.mk", "dev-requirements.txt", "requirements/a.txt", "a/requirements/b.txt"}
	others := []string{"ago.mod", "go.mod/file", "Makefile.am", "a/my-requirements/b.txt", "requirements/a/b.txt", "b.txt"}
	if got := knownAmong(slices.Concat(others, known)); !slices.Equal(got, known) {
		t.Errorf("got %q, want %q", got, known)
	}
}

func TestAnInstallerIsGivenUpAfterTwoLikeFailures(t *testing.T) {
	var f failures
	for i, reason := range []string{"no such package", "port 41234 refused after 3s", "port 52001 refused after 12s"} {
		f.add("npm ci", &toolchain.InstallError{Reason: reason})
		f.add("pip install", &toolchain.InstallError{Reason: strings.Repeat("other ", i)})
		if _, isGivenUp := f.repeated.Load("npm ci"); isGivenUp != (i == 2) {
			t.Errorf("after %q: given up is %t", reason, isGivenUp)
		}
	}
	if _, isGivenUp := f.repeated.Load("pip install"); isGivenUp {
		t.Error("one that fails in different ways is given up")
	}
}

func TestObjectsAreBuildOutputAndFixturesAreNot(t *testing.T) {
	for name, want := range map[string]bool{"a.o": true, "liba.a": true, "a.exe": true, "sample.elf": false} {
		file := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(file, []byte("\x7fELF"), 0o666); err != nil {
			t.Fatal(err)
		}
		if got := IsBuildOutput(file); got != want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
