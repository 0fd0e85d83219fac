//go:build unix

package node

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/worktree"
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
	w, err := (&nodeProject{dir: "."}).readWanted(t.Context(), treeOf(t, map[string]string{"package.json": manifest, "package-lock.json": lock}))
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

func TestAFolderThatTheUsersManagerCopiesCallsForAnInstall(t *testing.T) {
	for marker, want := range map[string]bool{".modules.yaml": true, ".yarn-integrity": true, ".package-lock.json": false} {
		n := &nodeProject{dir: ".", user: treeOf(t, map[string]string{"node_modules/" + marker: ""})}
		keyWith := func(code string) string {
			tree := treeOf(t, map[string]string{"package.json": `{"dependencies": {"lib": "file:lib"}}`, "lib/index.js": code})
			tree.Tracked = func(_ context.Context, pathspecs ...string) ([]string, error) {
				if slices.Contains(pathspecs, ":(literal)lib") {
					return []string{"lib/index.js"}, nil
				}
				return []string{"package.json"}, nil
			}
			w, err := n.readWanted(t.Context(), tree)
			if err != nil {
				t.Fatal(err)
			}
			return w.key
		}
		if got := keyWith("old") != keyWith("new"); got != want {
			t.Errorf("%s: installs is %t", marker, got)
		}
	}
}

func TestAnyNameCanBePinnedOrLeftOut(t *testing.T) {
	for _, name := range []string{"@scope/a.b", "lodash.get", "7"} {
		named := strings.NewReplacer("NAME", name).Replace
		manifest := named(`{"devDependencies":{"NAME":"^1.0.0","b":"1"},"scripts":{"prepare":"x","test":"y"}}`)
		pins := []worktree.Version{{Name: name, Version: "1.2.0"}, {Name: "c", Version: "2.0.0", Replaces: "2.1.0"}}
		want := named(`{"devDependencies":{"NAME":"1.2.0","b":"1"},"scripts":{"prepare":"x","test":"y"},` +
			`"pnpm":{"overrides":{"NAME":"1.2.0","c@^2":"2.0.0"}}}`)
		if got := withPins(manifest, pins, managers[0], true); got != want {
			t.Errorf(" got %s\nwant %s", got, want)
		}
		n := &nodeProject{folders: []string{"node_modules"}, user: treeOf(t, map[string]string{"package.json": manifest, "node_modules/b/x": ""})}
		if got := n.withoutUnused(manifest); got != `{"devDependencies":{"b":"1"},"scripts":{"test":"y"}}` {
			t.Errorf("without %s: got %s", name, got)
		}
	}
}

func TestWhichScriptACallRuns(t *testing.T) {
	for line, want := range map[string]string{
		"npm t": "test in  with []", "npm run t": "t in  with []", "yarn run run": "run in  with []",
		"npm --prefix web -w a run-script -s lint -- src": "lint in web with [src]",
		"pnpm -w run -C web unit -t x":                    "unit in web with [-t x]",
		"yarn jest":                                       "jest in  with []", "bun run test": "test in  with []",
		"bun test": "", "npm install": "", "npm run": "", "yarn": "", "make test": "", "run test": "",
	} {
		got := ""
		if c, ok := parseScriptCall(strings.Fields(line)); ok {
			got = fmt.Sprint(c.Script, " in ", c.Dir, " with ", c.Args)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
