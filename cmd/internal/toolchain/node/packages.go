package node

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"deps.dev/util/semver"
	"github.com/tidwall/gjson"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// packages asks npm about the index whichever manager installs, as they all share one.
var packages = toolchain.Packages{
	Versions: semver.NPM, Asked: asked, Installed: installedPackages, AsOf: asOf,
	Releases: releases, Needs: needs, Pin: pinCommand, Require: require,
}

// patient keeps npm from trying for minutes where there is no index.
var patient = []string{"--fetch-retries=1", "--fetch-retry-mintimeout=1000", "--fetch-timeout=30000", "--no-update-notifier"}

func (m manifest) sections() []map[string]string {
	return []map[string]string{m.Dependencies, m.DevDependencies, m.OptionalDependencies}
}

func hasMembers(m toolchain.Manifests, dir string) bool {
	return parseManifest(m[path.Join(dir, "package.json")]).Workspaces != nil || m[path.Join(dir, "pnpm-workspace.yaml")] != ""
}

// declared returns the ranges that the project's packages ask of others, by name.
func declared(m toolchain.Manifests, dir string) map[string]string {
	ranges := map[string]string{}
	isWorkspace := hasMembers(m, dir)
	var own []string
	for _, name := range m.In(dir) {
		if path.Base(name) != "package.json" || !isWorkspace && path.Dir(name) != dir {
			continue
		}
		member := parseManifest(m[name])
		own = append(own, member.Name)
		for _, section := range member.sections() {
			for dependency, spec := range section {
				if _, isKnown := ranges[dependency]; !isKnown && !localSpec.MatchString(spec) {
					ranges[dependency] = spec
				}
			}
		}
	}
	maps.DeleteFunc(ranges, func(name, _ string) bool { return isWorkspace && slices.Contains(own, name) })
	return ranges
}

var (
	localSpec     = regexp.MustCompile(`^(file:|link:|portal:|workspace:|catalog:|npm:|[./~]/|\.\.)`)
	lowestVersion = regexp.MustCompile(`^[~^>= v]*(\d+\.\d+\.\d+[\w.+-]*)$`)
	gitSpec       = regexp.MustCompile(`^(git|[\w.-]+/).*#[0-9a-f]{7,}$`)
)

func asked(m toolchain.Manifests, dir string) (inventory toolchain.Inventory) {
	if m[path.Join(dir, "package.json")] == "" {
		return inventory
	}
	ranges := declared(m, dir)
	entries, isLocked := locked(m, dir)
	if !isLocked && slices.ContainsFunc(files.FoldersAbove(dir), func(above string) bool { return hasMembers(m, above) }) {
		return inventory
	}
	for _, e := range entries {
		_, isDirect := ranges[e.name]
		inventory.Packages = append(inventory.Packages, toolchain.Package{Name: e.name, Version: e.version, Direct: isDirect})
	}
	if isLocked {
		return inventory
	}
	inventory.Loose = len(ranges) > 0
	for _, name := range slices.Sorted(maps.Keys(ranges)) {
		p := toolchain.Package{Name: name, Direct: true, Range: ranges[name]}
		if lowest := lowestVersion.FindStringSubmatch(p.Range); lowest != nil {
			p.Version = lowest[1]
		} else if gitSpec.MatchString(p.Range) {
			p.Version = p.Range
		}
		inventory.Packages = append(inventory.Packages, p)
	}
	return inventory
}

func installedPackages(s *toolchain.Survey, dir string) []toolchain.Package {
	return toPackages(entriesIn(s.Path(path.Join(dir, "node_modules"))))
}

func toPackages(entries []entry) (all []toolchain.Package) {
	for _, e := range entries {
		all = append(all, toolchain.Package{Name: e.name, Version: e.version})
	}
	return all
}

// asOf has npm resolve what the project declares, and install nothing.
func asOf(ctx context.Context, s *toolchain.Survey, m toolchain.Manifests, dir string, when time.Time) ([]toolchain.Package, error) {
	all, err := json.Marshal(struct {
		Dependencies map[string]string `json:"dependencies"`
		Overrides    json.RawMessage   `json:"overrides,omitempty"`
	}{declared(m, dir), parseManifest(m[path.Join(dir, "package.json")]).Overrides})
	if err != nil {
		return nil, err
	}
	content := map[string]string{"package.json": string(all), ".npmrc": s.Text(path.Join(dir, ".npmrc"))}
	return toolchain.InScratch(content, func(abs string) ([]toolchain.Package, error) {
		words := npm(ctx, s, dir, "install", "--package-lock-only", "--package-lock", "--ignore-scripts", "--no-audit", "--no-fund",
			"--force", "--before", when.UTC().Format(time.RFC3339))
		_, err := s.Query(ctx, abs, words...)
		chosen := toPackages(inNpmLock(text.OfFile(filepath.Join(abs, "package-lock.json"))))
		if err != nil || len(chosen) == 0 || len(toolchain.Moves(semver.NPM, chosen, installedPackages(s, dir))) > 0 {
			return chosen, err
		}
		// It takes a release without a date at any time.
		if all, _ := releases(ctx, s, dir, chosen[0]); len(all) > 0 && all[0].Time.IsZero() {
			return nil, toolchain.ErrNoDates
		}
		return chosen, nil
	})
}

// npm returns a call of it that uses the index which the user has set for their own manager.
func npm(ctx context.Context, s *toolchain.Survey, dir string, args ...string) []string {
	words := slices.Concat([]string{"npm"}, args, patient)
	index := ""
	if strings.Contains(s.Text(path.Join(dir, ".yarnrc.yml")), "npmRegistryServer") {
		index = s.Ask(ctx, "yarn", "config", "get", "npmRegistryServer")
	} else if strings.Contains(s.Text(path.Join(dir, ".yarnrc")), "registry") {
		index = s.Ask(ctx, "yarn", "config", "get", "registry")
	}
	if index != "" {
		words = append(words, "--registry", index)
	}
	return words
}

// view returns some fields of each release that matches a spec.
func view(ctx context.Context, s *toolchain.Survey, dir, spec string, fields ...string) ([]gjson.Result, error) {
	out, err := s.Query(ctx, s.Path(dir), slices.Concat(npm(ctx, s, dir, "view", "--json"), []string{"--", spec}, fields)...)
	if err == nil && strings.TrimSpace(out) != "" && !gjson.Valid(out) {
		return nil, &toolchain.QueryError{Program: "npm view", Output: out}
	}
	return gjson.Parse(out).Array(), err
}

func releases(ctx context.Context, s *toolchain.Survey, dir string, p toolchain.Package) (all []toolchain.Release, err error) {
	if p.Range == "" || p.Range == "*" {
		p.Range = ">=0.0.0-0"
	}
	versions, err := view(ctx, s, dir, p.Name+"@"+p.Range, "name", "version", "deprecated")
	if err != nil {
		return nil, err
	}
	dated, err := view(ctx, s, dir, p.Name, "time")
	var times map[string]gjson.Result
	if len(dated) > 0 {
		times = dated[0].Map()
	}
	for _, v := range versions {
		version := v.Get("version").String()
		if warning := v.Get("deprecated").String(); warning == "" || warning == "false" {
			all = append(all, toolchain.Release{Version: version, Time: times[version].Time()})
		}
	}
	return all, err
}

func needs(_ context.Context, s *toolchain.Survey, m toolchain.Manifests, dir string) map[string][]string {
	entries, _ := locked(m, dir)
	graph := map[string][]string{}
	for _, e := range slices.Concat(entries, entriesIn(s.Path(path.Join(dir, "node_modules")))) {
		graph[e.name] = append(graph[e.name], e.needs...)
	}
	return graph
}

func pinCommand(s *toolchain.Survey, dir string, p toolchain.Package) string {
	manager := managerIn(s, dir)
	switch {
	case p.Direct && manager.name == "npm":
		return text.Quote("npm", "install", "--save-exact", p.Name+"@"+p.Version)
	case p.Direct:
		return text.Quote(manager.name, "add", "-E", p.Name+"@"+p.Version)
	}
	return text.Quote("npm", "pkg", "set", manager.overrides+"["+p.Name+"]="+p.Version) + " && " + manager.name + " install"
}

var firstField = regexp.MustCompile(`^[^{]*\{(\s*)`)

// require forces a package that is no direct one in npm's way, as the others have a lockfile.
func require(file, content string, p toolchain.Package) string {
	start := firstField.FindStringSubmatch(content)
	switch {
	case path.Base(file) != "package.json" || start == nil:
		return content
	case p.Direct:
		field := regexp.MustCompile(`("` + regexp.QuoteMeta(p.Name) + `"\s*:\s*")` + regexp.QuoteMeta(p.Range) + `"`)
		return field.ReplaceAllString(content, "${1}"+p.Version+`"`)
	case parseManifest(content).Overrides != nil:
		return content
	}
	return fmt.Sprintf(`%s"overrides": {%q: %q},%s%s`, start[0], p.Name, p.Version, start[1], content[len(start[0]):])
}
