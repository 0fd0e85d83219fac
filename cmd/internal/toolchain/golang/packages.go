package golang

import (
	"context"
	"encoding/json"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"deps.dev/util/semver"
	"golang.org/x/mod/modfile"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// packages needs no dates, as go.mod pins every module.
var packages = toolchain.Packages{
	Versions: semver.Go, Asked: asked, Releases: releases, Needs: needs,
	Pin: func(_ *toolchain.Survey, _ string, p toolchain.Package) string {
		return text.Quote("go", "get", p.Name+"@"+p.Version)
	},
}

func asked(m toolchain.Manifests, dir string) (inventory toolchain.Inventory) {
	file, err := modfile.ParseLax("go.mod", []byte(m[path.Join(dir, "go.mod")]), nil)
	if err != nil {
		return inventory
	}
	for _, r := range file.Require {
		inventory.Packages = append(inventory.Packages, toolchain.Package{Name: r.Mod.Path, Version: r.Mod.Version, Direct: !r.Indirect})
	}
	return inventory
}

// askGo runs it beside some files, where it can change none of the user's.
func askGo(ctx context.Context, s *toolchain.Survey, content map[string]string, args ...string) (string, error) {
	return toolchain.InScratch(content, func(abs string) (string, error) {
		return s.Query(ctx, abs, append([]string{"GOWORK=off", "go"}, args...)...)
	})
}

// releases leaves it to Go to drop those that are retracted.
func releases(ctx context.Context, s *toolchain.Survey, _ string, p toolchain.Package) (all []toolchain.Release, err error) {
	query := strings.TrimSuffix(p.Name+"@"+p.Version, "@")
	out, err := askGo(ctx, s, map[string]string{"go.mod": "module scratch\n"}, "list", "-mod=mod", "-m", "-versions", "-json", "--", query)
	var module struct {
		Versions []string
		Time     time.Time
	}
	_ = json.Unmarshal([]byte(out), &module) // What cannot be read has no releases.
	for _, version := range module.Versions {
		all = append(all, toolchain.Release{Version: version})
	}
	if p.Version != "" {
		all = append(all, toolchain.Release{Version: p.Version, Time: module.Time})
	}
	return all, err
}

func needs(ctx context.Context, s *toolchain.Survey, m toolchain.Manifests, dir string) map[string][]string {
	content := map[string]string{"go.mod": m[path.Join(dir, "go.mod")], "go.sum": m[path.Join(dir, "go.sum")]}
	out, _ := askGo(ctx, s, content, "mod", "graph") // It only adds to the answer.
	graph := map[string][]string{}
	for line := range strings.Lines(out) {
		from, to, _ := strings.Cut(line, " ")
		from, _, _ = strings.Cut(from, "@")
		to, _, _ = strings.Cut(to, "@")
		graph[from] = append(graph[from], to)
	}
	return graph
}

// installPinned has Go change the probe's go.mod. Its module cache is what keeps the install.
func installPinned(ctx context.Context, p toolchain.Probe, dir string) error {
	pins := p.Pins("go", dir)
	if len(pins) == 0 {
		return nil
	}
	steps := [][]string{{"go", "get", "--"}, {"go", "mod", "tidy", "-e"}}
	for _, pin := range pins {
		steps[0] = append(steps[0], pin.Name+"@"+pin.Version)
	}
	if files.Exists(filepath.Join(p.Site().Dir, dir, "vendor", "modules.txt")) {
		steps = append(steps, []string{"go", "mod", "vendor"})
	}
	for _, args := range steps {
		if err := p.Install(ctx, worktree.Command{Args: args, Subdir: dir}); err != nil {
			return err
		}
	}
	name := path.Join(dir, "go.mod")
	for _, have := range asked(toolchain.Manifests{name: toolchain.TreeOf(p).Text(name)}, dir).Packages {
		if slices.ContainsFunc(pins, func(pin worktree.Version) bool { return pin.Name == have.Name && pin.Version != have.Version }) {
			return &toolchain.InstallError{Reason: "go chose " + have.Name + " " + have.Version}
		}
	}
	return nil
}
