package node

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/worktree"
)

// installPinned has the commit's manager install with some versions forced. The files that it is
// told so in are put back afterwards, so only node_modules differs from the commit's, unless the
// check will install from them itself.
func (n *nodeProject) installPinned(ctx context.Context, p toolchain.Probe, w wanted, pins []worktree.Version) (made []string, err error) {
	dir := filepath.Join(p.Site().Dir, n.dir)
	manager := w.manager(filepath.Join(n.user.Dir, n.dir))
	// What is not forced stays as it is, unless a package that needs it wants another.
	pins = slices.DeleteFunc(slices.Clone(pins), func(pin worktree.Version) bool { return pin.MayFollow })
	for _, name := range w.names {
		file := filepath.Join(p.Site().Dir, name)
		isEdited := path.Base(name) == "package.json" || path.Base(name) == manager.lockfile
		if info, missing := os.Lstat(file); !isEdited || missing != nil || !info.Mode().IsRegular() {
			continue
		}
		original, unreadable := os.ReadFile(file)
		if unreadable != nil {
			return nil, unreadable
		}
		if n.followsLockfile {
			defer func() { err = errors.Join(err, os.WriteFile(file, original, 0o666)) }()
		}
		if path.Base(name) == "package.json" {
			edited := withPins(text.Decode(original), pins, manager.name, path.Dir(name) == n.dir)
			if err := os.WriteFile(file, edited, 0o666); err != nil {
				return nil, err
			}
		}
	}
	if made, err = n.install(ctx, p, w, [][]string{w.resolves(dir, manager)}); err != nil {
		return nil, err
	}
	have := entriesIn(filepath.Join(dir, "node_modules"))
	for _, pin := range pins {
		isOther := func(e entry) bool {
			return e.name == pin.Name && e.version != pin.Version && (pin.Replaces == "" || e.version == pin.Replaces)
		}
		isThere := func(e entry) bool { return e.name == pin.Name && e.version == pin.Version && pin.Replaces != "" }
		if i := slices.IndexFunc(have, isOther); i >= 0 && !gitSpec.MatchString(pin.Version) && !slices.ContainsFunc(have, isThere) {
			return nil, &toolchain.InstallError{Reason: fmt.Sprintf("%s kept %s %s", manager.name, pin.Name, have[i].version)}
		}
	}
	return made, nil
}

// resolves returns the install that may change the lockfile to fit package.json.
func (w wanted) resolves(dir string, m manager) []string {
	installs := w.installs(dir, m)
	words := slices.DeleteFunc(installs[len(installs)-1], func(word string) bool { return word == "--frozen-lockfile" || word == "--immutable" })
	if m.name == "pnpm" {
		return append(words, "--no-frozen-lockfile")
	}
	return words
}

// An object is a JSON one whose values are left as they are.
type object map[string]json.RawMessage

// edit changes the object that the keys lead to, and makes it if need be.
func (o object) edit(keys []string, change func(object)) {
	if len(keys) == 0 {
		change(o)
		return
	}
	var inner object
	if json.Unmarshal(o[keys[0]], &inner) != nil || inner == nil {
		inner = object{}
	}
	inner.edit(keys[1:], change)
	o[keys[0]], _ = json.Marshal(inner) // Its values were just decoded.
}

func (o object) set(key, value string) {
	o[key], _ = json.Marshal(value) // A string always encodes.
}

// withPins returns a package.json that asks for the pinned versions. That of the top of a
// workspace also forces them on all other packages.
func withPins(content string, pins []worktree.Version, manager string, isTop bool) []byte {
	top := object{}
	_ = json.Unmarshal([]byte(content), &top) // The install will complain of a broken one.
	own := parseManifest(content)
	for _, pin := range pins {
		isDirect := false
		for i, section := range []string{"dependencies", "devDependencies", "optionalDependencies"} {
			spec, isListed := own.sections()[i][pin.Name]
			lowest := lowestVersion.FindStringSubmatch(spec)
			isMeant := pin.Replaces == "" || lowest == nil || spec[0] == '>' || toolchain.SameLine(lowest[1], pin.Replaces)
			if isListed && !localSpec.MatchString(spec) && isMeant {
				isDirect = true
				top.edit([]string{section}, func(o object) { o.set(pin.Name, pin.Version) })
			}
		}
		key := pin.Name
		if pin.Replaces != "" {
			key += "@" + pin.Replaces
			if manager == "pnpm" {
				key = pin.Name + "@^" + strings.Split(pin.Replaces, ".")[0]
			}
		}
		// Only npm and pnpm can tell one version of a package from another.
		if isTop && (pin.Replaces == "" || !isDirect && (manager == "npm" || manager == "pnpm")) {
			top.edit(overridesField(manager), func(o object) { o.set(key, pin.Version) })
		}
	}
	edited, _ := json.Marshal(top) // Its values were just decoded.
	return edited
}
