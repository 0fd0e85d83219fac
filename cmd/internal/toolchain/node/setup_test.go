//go:build unix

package node

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
)

// treeOf writes files, all of which count as tracked.
func treeOf(t *testing.T, listed map[string]string) toolchain.Tree {
	t.Helper()
	dir := t.TempDir()
	for name, content := range listed {
		file := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, []byte(content), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	return toolchain.Tree{Dir: dir, Tracked: func(context.Context, ...string) ([]string, error) {
		return slices.Sorted(maps.Keys(listed)), nil
	}}
}

const (
	packageJSON = `{"name": "app", "version": "1.0.0", "scripts": {"test": "a"}, "dependencies": {"dep": "^2"}}`
	packageLock = "{\"version\": \"1.0.0\",\n\"packages\": {\"\": {\"version\": \"1.0.0\"}, " +
		`"node_modules/dep": {"version": "2.1.0"}}}`
)

func wantedBy(t *testing.T, manifest, lock string) wanted {
	t.Helper()
	w, err := readWanted(t.Context(), treeOf(t, map[string]string{"package.json": manifest, "package-lock.json": lock}), ".")
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func TestOnlyOtherPackagesCallForAnInstall(t *testing.T) {
	base := wantedBy(t, packageJSON, packageLock).key
	for _, change := range []struct {
		from, to string
		installs bool
	}{
		{"1.0.0", "1.1.0", false},
		{`"a"`, `"b"`, false},
		{"\n", "\r\n", false},
		{`{"name"`, "\ufeff" + `{"name"`, false},
		{"^2", "^3", true},
		{"2.1.0", "2.2.0", true},
	} {
		edit := strings.NewReplacer(change.from, change.to).Replace
		if got := wantedBy(t, edit(packageJSON), edit(packageLock)).key != base; got != change.installs {
			t.Errorf("%q to %q: installs is %v", change.from, change.to, got)
		}
	}
}

func TestAnOutdatedNodeModulesIsNotLent(t *testing.T) {
	w := wantedBy(t, packageJSON, packageLock)
	for record, want := range map[string]bool{
		`{"name": "dep", "version": "2.1.0"}`: true,
		`{"name": "dep", "version": "2.0.0"}`: false,
	} {
		if got := w.isInstalled(treeOf(t, map[string]string{"node_modules/dep/package.json": record}).Dir); got != want {
			t.Errorf("%s: got %v", record, got)
		}
	}
	if w.isInstalled(t.TempDir()) {
		t.Error("a dependency that is missing counts as installed")
	}
}
