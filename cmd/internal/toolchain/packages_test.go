package toolchain

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"deps.dev/util/semver"

	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

func TestOrderOfVersions(t *testing.T) {
	for system, versions := range map[semver.System]string{
		semver.PyPI:  "0.9 0.10.0 1.0.0-rc.1 1.0 1.0.post1 v1.0.1 1.2rc9 1.2rc10 1.2 10 1!0.1",
		semver.NPM:   "0.9.0 0.10.0 1.0.0-1 1.0.0-rc.9 1.0.0-rc.10 1.0.0",
		semver.Go:    "v0.0.0-20200101000000-0123456789ab v0.1.0 v0.1.1-0.20210101000000-0123456789ab v0.1.1 v2.0.0+incompatible",
		semver.Cargo: "0.9.0+wasi-preview1 0.10.0-rc.1 0.10.0",
	} {
		ordered := append([]string{""}, strings.Fields(versions)...)
		for i := 1; i < len(ordered); i++ {
			if system.Compare(ordered[i-1], ordered[i]) >= 0 {
				t.Errorf("%s: %q is not before %s", system, ordered[i-1], ordered[i])
			}
		}
	}
}

func TestPreReleasesAreNotFinal(t *testing.T) {
	for _, c := range []struct {
		system       semver.System
		final, other string
	}{
		{semver.PyPI, "1 1.0.post1 2024.1.2.3 1!2.0", "1.0a1 1.0rc1 1.0.dev3 1.0.post1.dev1 latest"},
		{semver.NPM, "1.0.0 1.0.0+b-1", "1.0.0-1 1.0.0-beta"},
		{semver.Go, "v1.0.0 v2.0.0+incompatible", "v1.0.0-rc.1"},
		{semver.Cargo, "0.9.0+wasi-preview1", "0.10.0-rc.1"},
	} {
		for version := range strings.FieldsSeq(c.final + " " + c.other) {
			if got := IsFinal(c.system, version); got != slices.Contains(strings.Fields(c.final), version) {
				t.Errorf("%s %s: got %t", c.system, version, got)
			}
		}
	}
}

func TestAProgramMayHaveAnEqualsSignInItsPath(t *testing.T) {
	installed, err := exec.LookPath("git")
	program := filepath.Join(t.TempDir(), "python=3.12", "git")
	if err != nil || os.Mkdir(filepath.Dir(program), 0o777) != nil || os.Symlink(installed, program) != nil {
		t.Skip("no link to git can be made")
	}
	s := &Survey{Repo: &git.Repo{}}
	out, err := s.Query(t.Context(), t.TempDir(), "GIT_EDITOR=mine", program, "var", "GIT_EDITOR")
	if err != nil || out != "mine\n" {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestMovesPairVersionsOfOneLine(t *testing.T) {
	list := func(words string) (packages []Package) {
		for word := range strings.FieldsSeq(words) {
			name, version, _ := strings.Cut(word, "@")
			packages = append(packages, Package{Name: name, Version: version})
		}
		return packages
	}
	got := Moves(semver.PyPI, list("a@1.0 a@2.0 a@2.0 b@1 gone@1 c@1.1"), list("a@2.1 a@1.0 a@0.5 b@2 c@1.1 come@1"))
	if want := []state.Move{{Name: "a", Old: "2.0", New: "2.1", HasTwin: true}, {Name: "b", Old: "1", New: "2"}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAComplaintHasNoPassword(t *testing.T) {
	if got := Complaint("working\nERROR: no answer from http://me:secret@localhost/x\n"); got != "ERROR: no answer from http://localhost/x" {
		t.Errorf("got %q", got)
	}
}
