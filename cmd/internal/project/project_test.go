package project

import (
	"slices"
	"testing"
)

func TestKnownAmongPicksManifestsInAnyFolder(t *testing.T) {
	known := []string{"go.mod", "a/b/Makefile", "a/rules.mk", "dev-requirements.txt", "requirements/a.txt", "a/requirements/b.txt"}
	others := []string{"ago.mod", "go.mod/file", "Makefile.am", "a/my-requirements/b.txt", "requirements/a/b.txt", "b.txt"}
	if got := knownAmong(slices.Concat(others, known)); !slices.Equal(got, known) {
		t.Errorf("got %q, want %q", got, known)
	}
}
