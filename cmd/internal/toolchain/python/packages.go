package python

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"deps.dev/util/semver"
	"github.com/BurntSushi/toml"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// packages asks the index through uv if that made the user's environment, and else through pip.
var packages = toolchain.Packages{
	Versions: semver.PyPI, Asked: asked, Installed: installedPackages, AsOf: asOf,
	Releases: releases, Needs: dependencies, Pin: pinCommand, Require: require,
}

// envOf returns the environment whose twin follows the requirements, or nil.
func envOf(s *toolchain.Survey) *pythonEnv {
	for _, part := range s.Parts {
		if e, isEnv := part.(*pythonEnv); isEnv && len(e.projects) > 0 {
			return e
		}
	}
	return nil
}

func (e *pythonEnv) python() string {
	return cmp.Or(e.interpreter, filepath.Join(e.binDirs[0], "python"))
}

func versionCommand(s *toolchain.Survey) []string {
	if e := envOf(s); e != nil {
		return []string{e.python(), "--version"}
	}
	return []string{"python3", "--version"}
}

// groupsOf returns those of the project in dir, but the ones for tools.
func groupsOf(m toolchain.Manifests, dir string) (groups []group) {
	for _, name := range m.In(dir) {
		isOwn := slices.ContainsFunc(manifests, func(glob string) bool {
			matches, _ := path.Match(path.Join(dir, glob), name) // One that is not valid matches nothing.
			return matches
		})
		if isOwn {
			groups = append(groups, groupsIn(name, m[name])...)
		}
	}
	return slices.DeleteFunc(groups, func(g group) bool { return forTools.MatchString(g.name) })
}

var (
	lowestVersion = regexp.MustCompile(`(?:>=|~=)\s*([\w.]+)`)
	clause        = regexp.MustCompile(`[<>=!~^]=*\s*[\w.*+!-]+`)
)

// specifiers returns the part of a requirement that limits versions, or its address.
func (r requirement) specifiers() string {
	match := requirementName.FindStringSubmatch(string(r))
	if match == nil {
		return ""
	}
	rest, _, _ := strings.Cut(match[2], ";")
	return strings.TrimSpace(rest)
}

func asked(m toolchain.Manifests, dir string) (inventory toolchain.Inventory) {
	groups := groupsOf(m, dir)
	isLocked := slices.ContainsFunc(groups, group.isLock)
	hasMain := slices.ContainsFunc(groups, func(g group) bool { return g.name == "" && !g.isLock() })
	index := map[string]int{}
	for _, g := range groups {
		for _, r := range g.wants {
			name, version := r.parse()
			if name == "" {
				continue
			}
			if _, isKnown := index[name]; !isKnown {
				index[name] = len(inventory.Packages)
				inventory.Packages = append(inventory.Packages, toolchain.Package{Name: name})
			}
			p := &inventory.Packages[index[name]]
			address, isAddress := strings.CutPrefix(r.specifiers(), "@")
			if lowest := lowestVersion.FindStringSubmatch(r.specifiers()); lowest != nil && version == "" && p.Version == "" {
				version = lowest[1]
			} else if isAddress {
				version = strings.TrimSpace(address)
			}
			if g.isLock() == isLocked {
				p.Version = cmp.Or(version, p.Version)
			}
			if !g.isLock() {
				p.Direct = p.Direct || g.name == "" || !hasMain || g.foreign
				p.Range += "," + r.specifiers()
			}
		}
	}
	inventory.Loose = !isLocked && len(inventory.Packages) > 0
	return inventory
}

// allows reports that a version meets all of some specifiers. Poetry's ^ and ~ mean what npm's do.
func allows(specifiers, version string) bool {
	return !slices.ContainsFunc(clause.FindAllString(specifiers, -1), func(clause string) bool {
		limit, err := semver.PyPI.ParseConstraint(clause)
		if err != nil {
			limit, err = semver.NPM.ParseConstraint(clause)
		}
		return err == nil && !limit.Match(version)
	})
}

func installedPackages(s *toolchain.Survey, _ string) (all []toolchain.Package) {
	if e := envOf(s); e != nil {
		have := e.packages()
		for _, name := range slices.Sorted(maps.Keys(have)) {
			// One from a folder or an address has no releases. Conda's only tell where they were built.
			isCondas := strings.TrimSpace(text.OfFile(filepath.Join(have[name].record, "INSTALLER"))) == "conda"
			if isCondas || !files.Exists(filepath.Join(have[name].record, "direct_url.json")) {
				all = append(all, toolchain.Package{Name: name, Version: have[name].version})
			}
		}
	}
	return all
}

// quiet keeps pip from asking, from trying for minutes, and from writing among the user's packages.
var quiet = []string{"PIP_DISABLE_PIP_VERSION_CHECK=1", "PIP_NO_INPUT=1", "PIP_RETRIES=0", "PYTHONDONTWRITEBYTECODE=1"}

// A resolved is a package that pip or uv has chosen.
type resolved struct {
	Name, Version string
	Wheels        []struct {
		Time time.Time `toml:"upload-time"`
	}
}

// resolve has the package manager choose versions for some lines, and install nothing.
func (e *pythonEnv) resolve(ctx context.Context, s *toolchain.Survey, dir string, lines []string, options ...string) ([]resolved, error) {
	return toolchain.InScratch(map[string]string{"wanted.txt": strings.Join(lines, "\n")}, func(abs string) (all []resolved, err error) {
		wanted := filepath.Join(abs, "wanted.txt")
		if e.isUVs() {
			words := []string{"uv", "pip", "compile", "-q", "--format", "pylock.toml", "--python", e.python(), wanted}
			out, err := s.Query(ctx, s.Path(dir), append(words, options...)...)
			var lock struct{ Packages []resolved }
			_, _ = toml.Decode(out, &lock) // What cannot be read has no packages.
			return lock.Packages, err
		}
		words := slices.Concat(quiet, e.pipWords(e.python(), "install"), []string{"-q", "--dry-run", "--ignore-installed", "--report=-", "-r", wanted})
		out, err := s.Query(ctx, s.Path(dir), append(words, options...)...)
		var report struct{ Install []struct{ Metadata resolved } }
		_ = json.Unmarshal([]byte(out), &report) // What cannot be read has no packages.
		for _, p := range report.Install {
			all = append(all, p.Metadata)
		}
		return all, err
	})
}

// lacksDates matches what an old pip says of the option, and what either says of the index.
var lacksDates = regexp.MustCompile(`(?i)no such option|upload[- ](time|date)`)

func asOf(ctx context.Context, s *toolchain.Survey, m toolchain.Manifests, dir string, when time.Time) (all []toolchain.Package, err error) {
	e := envOf(s)
	if e == nil {
		return nil, toolchain.ErrNoDates
	}
	have := e.packages()
	var lines []string
	for _, g := range groupsOf(m, dir) {
		for _, r := range g.wants {
			if name, _ := r.parse(); have[name].version != "" && !g.foreign && name != projectName(s.Path(dir)) {
				lines = append(lines, string(r))
			} else if g.foreign && have[name].version != "" {
				lines = append(lines, name)
			}
		}
	}
	if len(lines) == 0 {
		return nil, nil
	}
	option := "--uploaded-prior-to"
	if e.isUVs() {
		option = "--exclude-newer"
	}
	chosen, err := e.resolve(ctx, s, dir, lines, option, when.UTC().Format(time.RFC3339))
	if failure, failed := errors.AsType[*toolchain.QueryError](err); failed && lacksDates.MatchString(failure.Output) {
		return nil, toolchain.ErrNoDates
	}
	for _, p := range chosen {
		all = append(all, toolchain.Package{Name: canonical(p.Name), Version: p.Version})
	}
	// Both take a package from a folder at any date.
	if isDated := func(p resolved) bool { return len(p.Wheels) > 0 && !p.Wheels[0].Time.IsZero() }; err == nil && !slices.ContainsFunc(chosen, isDated) &&
		len(toolchain.Moves(semver.PyPI, all, installedPackages(s, dir))) == 0 {
		return nil, toolchain.ErrNoDates
	}
	return all, err
}

// maxAsked bounds how many releases uv is asked for, as it takes a call for each.
const maxAsked = 60

var availableVersions = regexp.MustCompile(`(?m)^Available versions: (.*)$`)

func releases(ctx context.Context, s *toolchain.Survey, dir string, p toolchain.Package) (all []toolchain.Release, err error) {
	e := envOf(s)
	if e == nil {
		return nil, &toolchain.QueryError{Program: "pip", Output: "no environment was found"}
	}
	if e.isUVs() {
		all, err = e.releasesByUV(ctx, s, dir, p.Name)
	} else {
		var out string
		out, err = s.Query(ctx, s.Path(dir), slices.Concat(quiet, e.pipWords(e.python(), "index"), []string{"versions", "--", p.Name})...)
		for _, match := range availableVersions.FindAllStringSubmatch(text.Unix(out), 1) {
			for version := range strings.SplitSeq(match[1], ", ") {
				all = append(all, toolchain.Release{Version: version})
			}
		}
	}
	return slices.DeleteFunc(all, func(r toolchain.Release) bool { return !allows(p.Range, r.Version) }), err
}

// releasesByUV asks for ever older ones, as uv has no command that lists them.
func (e *pythonEnv) releasesByUV(ctx context.Context, s *toolchain.Survey, dir, name string) (all []toolchain.Release, err error) {
	for line := name; len(all) < maxAsked; {
		chosen, err := e.resolve(ctx, s, dir, []string{line}, "--no-deps")
		if _, isLast := errors.AsType[*toolchain.QueryError](err); isLast && len(all) > 0 || err == nil && len(chosen) == 0 {
			break
		}
		if err != nil {
			return nil, err
		}
		release := toolchain.Release{Version: chosen[0].Version}
		if len(chosen[0].Wheels) > 0 {
			release.Time = chosen[0].Wheels[0].Time
		}
		all = append(all, release)
		line = name + "<" + release.Version
	}
	return all, nil
}

var requiresDist = regexp.MustCompile(`(?m)^Requires-Dist: ([\w.-]+)(.*)$`)

func dependencies(_ context.Context, s *toolchain.Survey, _ toolchain.Manifests, _ string) map[string][]string {
	graph := map[string][]string{}
	e := envOf(s)
	if e == nil {
		return graph
	}
	for name, p := range e.packages() {
		for _, match := range requiresDist.FindAllStringSubmatch(text.OfFile(filepath.Join(p.record, "METADATA")), -1) {
			if !strings.Contains(match[2], "extra ==") {
				graph[name] = append(graph[name], canonical(match[1]))
			}
		}
	}
	return graph
}

func pinned(name, version string) string {
	if strings.Contains(version, "://") {
		return name + " @ " + version
	}
	return name + "==" + version
}

func pinCommand(s *toolchain.Survey, dir string, p toolchain.Package) string {
	words := []string{"pip", "install"}
	switch e := envOf(s); {
	case s.Text(path.Join(dir, "uv.lock")) != "":
		words = []string{"uv", "add"}
	case s.Text(path.Join(dir, "poetry.lock")) != "":
		words = []string{"poetry", "add"}
	case e != nil && e.isUVs():
		words = []string{"uv", "pip", "install"}
	}
	return text.Quote(append(words, pinned(p.Name, p.Version))...)
}

func require(file, content string, p toolchain.Package) string {
	name := strings.ReplaceAll(regexp.QuoteMeta(p.Name), "-", "[-_.]+")
	// A requirement has a line or a string to itself, and may end in a marker or a comment.
	line := regexp.MustCompile(`(?im)((?:^|["'])[ \t]*` + name + `(?:\[[^\]]*\])?)(?:[ \t,]*[<>=!~]=?[ \t]*\d[\w.*]*)*([ \t]*(?:[;#"'\r]|$))`)
	if path.Base(file) == "requirements.txt" && !p.Direct && !line.MatchString(content) {
		return pinned(p.Name, p.Version) + "\n" + content
	}
	return line.ReplaceAllString(content, "${1}=="+p.Version+"${2}")
}

// pinsOf returns the probe's for any of the environment's projects.
func (e *pythonEnv) pinsOf(p toolchain.Probe) (pins []worktree.Version) {
	for _, dir := range e.projects {
		pins = append(pins, p.Pins("python", dir)...)
	}
	return pins
}

// installPinned puts those versions into the twin, where they come before the user's.
func (e *pythonEnv) installPinned(ctx context.Context, p toolchain.Probe, pins []worktree.Version) error {
	if len(pins) == 0 {
		return nil
	}
	c := e.pip(p.Site(), "install")
	c.Args = append(c.Args, "--")
	for _, pin := range pins {
		c.Args = append(c.Args, pinned(pin.Name, pin.Version))
	}
	return p.Install(ctx, c)
}

// relock puts the pins into uv's lockfile, if the check would otherwise sync them away.
func (e *pythonEnv) relock(ctx context.Context, p toolchain.Probe, pins []worktree.Version) error {
	c := worktree.Command{Args: []string{"uv", "lock"}, Subdir: pins[0].Dir}
	if e.followsLockfile || !files.Exists(filepath.Join(p.Site().Dir, c.Subdir, "uv.lock")) {
		return nil
	}
	for _, pin := range pins {
		c.Args = append(c.Args, "--upgrade-package="+pinned(pin.Name, pin.Version))
	}
	return p.Install(ctx, c)
}
