package rust

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"deps.dev/util/semver"
	"github.com/BurntSushi/toml"

	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/files"
)

var packages = toolchain.Packages{
	Versions: semver.Cargo, Asked: asked, AsOf: asOf, Releases: releases, Needs: needs,
	Installed: func(s *toolchain.Survey, dir string) []toolchain.Package {
		return readLock(s.Text(path.Join(dir, "Cargo.lock"))).packages()
	},
	Pin: func(_ *toolchain.Survey, _ string, p toolchain.Package) string {
		return text.Quote("cargo", "update", p.Name, "--precise", p.Version)
	},
	Require: func(_, content string, p toolchain.Package) string {
		line := regexp.MustCompile(`(?m)^(` + regexp.QuoteMeta(p.Name) + `\s*=\s*(?:\{.*version\s*=\s*)?")[^"]*`)
		return line.ReplaceAllString(content, "${1}="+p.Version)
	},
}

// A lockfile is a Cargo.lock.
type lockfile struct {
	Package []struct {
		// Source is empty for the project's own crates.
		Name, Version, Source string
		Dependencies          []string
	}
}

func readLock(content string) (lock lockfile) {
	_, _ = toml.Decode(content, &lock) // A broken one pins nothing.
	return lock
}

// graph returns the crates that each needs. Those of the project's own are under "".
func (l lockfile) graph() map[string][]string {
	graph := map[string][]string{}
	for _, p := range l.Package {
		if p.Source == "" {
			p.Name = ""
		}
		for _, need := range p.Dependencies {
			name, _, _ := strings.Cut(need, " ")
			graph[p.Name] = append(graph[p.Name], name)
		}
	}
	return graph
}

func (l lockfile) packages() (all []toolchain.Package) {
	direct := l.graph()[""]
	for _, p := range l.Package {
		if strings.HasPrefix(p.Source, "git+") {
			p.Version = p.Source
		}
		if p.Source != "" {
			// Cargo itself refuses what the manifests do not allow.
			all = append(all, toolchain.Package{Name: p.Name, Version: p.Version, Direct: slices.Contains(direct, p.Name), Range: p.Version})
		}
	}
	return all
}

func asked(m toolchain.Manifests, dir string) toolchain.Inventory {
	if lock, isLocked := m[path.Join(dir, "Cargo.lock")]; isLocked {
		return toolchain.Inventory{Packages: readLock(lock).packages()}
	}
	isMember := slices.ContainsFunc(files.FoldersAbove(dir), func(above string) bool { return m[path.Join(above, "Cargo.toml")] != "" })
	return toolchain.Inventory{Loose: m[path.Join(dir, "Cargo.toml")] != "" && !isMember}
}

func needs(_ context.Context, s *toolchain.Survey, m toolchain.Manifests, dir string) map[string][]string {
	name := path.Join(dir, "Cargo.lock")
	return readLock(cmp.Or(m[name], s.Text(name))).graph()
}

// asOf goes by the dates in the index, as stable Cargo cannot resolve for an earlier time.
func asOf(ctx context.Context, s *toolchain.Survey, _ toolchain.Manifests, dir string, when time.Time) ([]toolchain.Package, error) {
	all := readLock(s.Text(path.Join(dir, "Cargo.lock"))).packages()
	hasDates := false
	for i, p := range all {
		older, _ := releases(ctx, s, dir, p) // One that is in no index stays as it is.
		best := ""
		for _, r := range older {
			hasDates = hasDates || !r.Time.IsZero()
			isThere := !r.Time.IsZero() && !r.Time.After(when) && semver.Cargo.Compare(r.Version, p.Version) <= 0
			if isThere && semver.Cargo.Compare(r.Version, best) > 0 {
				best = r.Version
			}
		}
		all[i].Version = cmp.Or(best, p.Version)
	}
	if !hasDates {
		return nil, toolchain.ErrNoDates
	}
	return all, nil
}

// releases reads the index as Cargo has it on disk: it has no command that lists versions, and
// keeps the entry of every crate that it has resolved. A range is a version of the line to keep to.
func releases(_ context.Context, s *toolchain.Survey, dir string, p toolchain.Package) (all []toolchain.Release, err error) {
	content := indexEntry(s, dir, strings.ToLower(p.Name))
	if content == "" {
		return nil, &toolchain.QueryError{Program: "cargo", Output: "it has no index entry for " + p.Name}
	}
	for line := range strings.FieldsFuncSeq(content, func(r rune) bool { return r == 0 || r == '\n' }) {
		var r struct {
			Vers    string
			Yanked  bool
			Pubtime time.Time
		}
		isRelease := json.Unmarshal([]byte(line), &r) == nil && !r.Yanked && toolchain.IsFinal(semver.Cargo, r.Vers)
		if isRelease && (p.Range == "" || toolchain.SameLine(p.Range, r.Vers)) {
			all = append(all, toolchain.Release{Version: r.Vers, Time: r.Pubtime})
		}
	}
	return all, nil
}

func indexEntry(s *toolchain.Survey, dir, crate string) string {
	name := path.Join(strconv.Itoa(len(crate)), crate)
	switch {
	case len(crate) == 3:
		name = path.Join("3", crate[:1], crate)
	case len(crate) > 3:
		name = path.Join(crate[:2], crate[2:4], crate)
	}
	var places []string
	for _, folder := range cargoConfigFolders(s) {
		config, _ := readCargoConfig(folder)
		for _, source := range config.Source {
			if source.LocalRegistry != "" {
				places = append(places, shell.Call{Dir: filepath.Dir(folder)}.Resolve(s.Path(dir), path.Join(source.LocalRegistry, "index", name)))
			}
		}
		for _, cached := range files.Glob(folder, ".", "registry/index/*/.cache/"+name) {
			places = append(places, filepath.Join(folder, cached))
		}
	}
	// Of several, the longest is the most recent.
	longest := ""
	for _, file := range places {
		if content, err := text.ReadFile(file, files.MaxText); err == nil && len(content) > len(longest) {
			longest = string(content)
		}
	}
	return longest
}

// A workspace is the folder whose Cargo.lock takes pins. Cargo's cache is what keeps the install.
type workspace struct{ dir string }

func (workspace) Adapt(worktree.Site, *worktree.Command) {}

// Provide goes round until no more can be done, as one crate may hold another at its version.
func (w workspace) Provide(ctx context.Context, p toolchain.Probe) error {
	left := p.Pins("rust", w.dir)
	for isForced := false; len(left) > 0; {
		var failed error
		before := len(left)
		left = slices.DeleteFunc(slices.Clone(left), func(pin worktree.Version) bool {
			err := w.pin(ctx, p, pin, isForced)
			failed = cmp.Or(failed, err)
			return err == nil
		})
		if _, isRefused := errors.AsType[*toolchain.InstallError](failed); failed != nil && (!isRefused || isForced && len(left) == before) {
			return failed
		}
		isForced = isForced || len(left) == before
	}
	return nil
}

// pin moves one crate. If force is set, and the pin is from a version of the manifest, it changes
// what the manifest asks for.
func (w workspace) pin(ctx context.Context, p toolchain.Probe, pin worktree.Version, force bool) error {
	tree := toolchain.TreeOf(p)
	have := readLock(tree.Text(path.Join(w.dir, "Cargo.lock"))).packages()
	have = slices.DeleteFunc(have, func(other toolchain.Package) bool {
		return other.Name != pin.Name || pin.Replaces != "" && other.Version != pin.Replaces
	})
	if len(have) == 0 || have[0].Version == pin.Version {
		return nil
	}
	cargo := func(args ...string) error {
		return p.Install(ctx, worktree.Command{Args: append([]string{"cargo"}, args...), Subdir: w.dir})
	}
	if _, commit, isGit := strings.Cut(pin.Version, "#"); isGit {
		return cargo("update", "-p", pin.Name, "--precise", commit)
	}
	var manifest map[string]toml.Primitive
	meta, _ := toml.Decode(tree.Text(path.Join(w.dir, "Cargo.toml")), &manifest) // Cargo will complain of a broken one.
	for _, kind := range []string{"", "dev", "build"} {
		if force && pin.WasAsked && meta.IsDefined(strings.TrimPrefix(kind+"-dependencies", "-"), pin.Name) {
			return cargo(strings.Fields("add " + strings.TrimSuffix("--"+kind, "--") + " " + pin.Name + "@=" + pin.Version)...)
		}
	}
	return cargo("update", "-p", pin.Name+"@"+have[0].Version, "--precise", pin.Version)
}
