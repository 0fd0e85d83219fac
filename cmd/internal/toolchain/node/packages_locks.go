package node

import (
	"encoding/json"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// An entry is one package in a lockfile or in node_modules.
type entry struct {
	name, version string
	needs         []string
}

// locked returns the packages in the project's lockfile, and whether it has one.
func locked(m toolchain.Manifests, dir string) (entries []entry, isLocked bool) {
	for _, manager := range managers {
		if content, found := m[path.Join(dir, manager.lockfile)]; found {
			return manager.read(content), true
		}
	}
	return nil, false
}

// An oldLock is a package, or the top, in the first version of npm's lockfile.
type oldLock struct {
	Version      string
	Dependencies map[string]oldLock
}

func inNpmLock(content string) (entries []entry) {
	var lock struct {
		Packages map[string]struct {
			Name, Version, Resolved string
			Dependencies            map[string]string
		}
	}
	if json.Unmarshal([]byte(content), &lock) != nil || lock.Packages == nil {
		var top oldLock
		_ = json.Unmarshal([]byte(content), &top) // A broken one pins nothing.
		return top.entries()
	}
	for _, key := range slices.Sorted(maps.Keys(lock.Packages)) {
		p := lock.Packages[key]
		at := strings.LastIndex(key, "node_modules/")
		// One with a name of its own is installed under an alias.
		if at < 0 || p.Version == "" || p.Name != "" || strings.HasPrefix(p.Resolved, "file:") {
			continue
		}
		if gitSpec.MatchString(p.Resolved) {
			p.Version = p.Resolved
		}
		entries = append(entries, entry{key[at+len("node_modules/"):], p.Version, slices.Sorted(maps.Keys(p.Dependencies))})
	}
	return entries
}

func (l oldLock) entries() (entries []entry) {
	for _, name := range slices.Sorted(maps.Keys(l.Dependencies)) {
		if p := l.Dependencies[name]; !localSpec.MatchString(p.Version) {
			entries = append(append(entries, entry{name: name, version: p.Version}), p.entries()...)
		}
	}
	return entries
}

var (
	// These match a package's name and version where pnpm and bun list it.
	pnpmKey = regexp.MustCompile(`(?m)^  '?/?((?:@[^/\s]+/)?[^@/\s']+)[@/](\d[^:(_'\s]*)`)
	bunKey  = regexp.MustCompile(`(?m)^    "[^"]+": \["((?:@[^/]+/)?[^@"]+)@(\d[^"]*)"`)
	// yarnEntry matches a name, the first spec and a version.
	yarnEntry = regexp.MustCompile(`(?m)^"?((?:@[^/\s]+/)?[^@\s"]+)@([^",:]*:?).*\n  version:? "?([^"\n]+)`)
)

func inKeys(key *regexp.Regexp) func(content string) []entry {
	return func(content string) (entries []entry) {
		for _, match := range key.FindAllStringSubmatch(content, -1) {
			entries = append(entries, entry{name: match[1], version: match[2]})
		}
		return entries
	}
}

func inYarnLock(content string) (entries []entry) {
	for _, match := range yarnEntry.FindAllStringSubmatch(content, -1) {
		if match[2] == "npm:" || !localSpec.MatchString(match[2]) {
			entries = append(entries, entry{name: match[1], version: match[3]})
		}
	}
	return entries
}

// entriesIn returns the packages in a node_modules folder, however deep. It follows no link.
func entriesIn(abs string) (entries []entry) {
	for _, store := range slices.Concat(files.Glob(abs, ".pnpm", "*/node_modules"), files.Glob(abs, ".bun", "*/node_modules")) {
		entries = append(entries, entriesIn(filepath.Join(abs, store))...)
	}
	for _, name := range slices.Concat(files.Glob(abs, ".", "[^.@]*"), files.Glob(abs, ".", "@*/*")) {
		dir := filepath.Join(abs, name)
		if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
			continue
		}
		var p struct {
			Name, Version string
			Dependencies  map[string]string
		}
		_ = json.Unmarshal([]byte(text.OfFile(filepath.Join(dir, "package.json"))), &p) // A broken one has no name.
		if p.Name == name {
			entries = append(entries, entry{name, p.Version, slices.Sorted(maps.Keys(p.Dependencies))})
		}
		entries = append(entries, entriesIn(filepath.Join(dir, "node_modules"))...)
	}
	return entries
}
