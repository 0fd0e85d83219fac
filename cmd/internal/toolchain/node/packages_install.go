package node

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/worktree"
)

// installPinned has the commit's manager install with some versions forced. The files that it is
// told so in are put back afterwards, so only node_modules differs from the commit's, unless the
// check will install from them itself.
func (n *nodeProject) installPinned(ctx context.Context, p toolchain.Probe, w wanted, pins []worktree.Version) (made []string, err error) {
	// What is not forced stays as it is, unless a package that needs it wants another.
	pins = slices.DeleteFunc(slices.Clone(pins), func(pin worktree.Version) bool { return pin.MayFollow })
	for _, name := range w.names {
		if path.Base(name) != "package.json" && path.Base(name) != w.manager.lockfile {
			continue
		}
		restore, trouble := rewrite(filepath.Join(p.Site().Dir, name), func(content string) string {
			if path.Base(name) != "package.json" {
				return content // The manager changes it.
			}
			return withPins(content, pins, w.manager, path.Dir(name) == n.dir)
		})
		if trouble != nil {
			return nil, trouble
		}
		if n.followsLockfile {
			defer func() { err = errors.Join(err, restore()) }()
		}
	}
	if made, err = n.install(ctx, p, w, false); err != nil {
		return nil, err
	}
	have := entriesIn(filepath.Join(p.Site().Dir, n.dir, "node_modules"))
	for _, pin := range pins {
		isOther := func(e entry) bool {
			return e.name == pin.Name && e.version != pin.Version && (pin.Replaces == "" || e.version == pin.Replaces)
		}
		isThere := func(e entry) bool { return e.name == pin.Name && e.version == pin.Version && pin.Replaces != "" }
		if i := slices.IndexFunc(have, isOther); i >= 0 && !gitSpec.MatchString(pin.Version) && !slices.ContainsFunc(have, isThere) {
			return nil, &toolchain.InstallError{Reason: fmt.Sprintf("%s kept %s %s", w.manager.name, pin.Name, have[i].version)}
		}
	}
	return made, nil
}

// rewrite changes a file unless it is a link, and returns what puts it back.
func rewrite(file string, edit func(content string) string) (restore func() error, err error) {
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
		return func() error { return nil }, nil //nolint:nilerr // The install will complain of one that it misses.
	}
	original, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	restore = func() error { return os.WriteFile(file, original, 0o666) }
	return restore, os.WriteFile(file, []byte(edit(text.Decode(original))), 0o666)
}

// field returns the path to a package in a section of package.json, for package sjson.
func field(section, name string) string { return section + ".:" + gjson.Escape(name) }

// withPins returns a package.json that asks for the pinned versions. That of the top of a
// workspace also forces them on all other packages.
func withPins(content string, pins []worktree.Version, m manager, isTop bool) string {
	own := parseManifest(content)
	for _, pin := range pins {
		isDirect := false
		for i, section := range []string{"dependencies", "devDependencies", "optionalDependencies"} {
			spec, isListed := own.sections()[i][pin.Name]
			lowest := lowestVersion.FindStringSubmatch(spec)
			isMeant := pin.Replaces == "" || lowest == nil || spec[0] == '>' || toolchain.SameLine(lowest[1], pin.Replaces)
			if isListed && !localSpec.MatchString(spec) && isMeant {
				isDirect = true
				content, _ = sjson.Set(content, field(section, pin.Name), pin.Version) // The install will complain of a broken one.
			}
		}
		key := pin.Name
		if pin.Replaces != "" {
			key += "@" + pin.Replaces
			if m.name == "pnpm" {
				key = pin.Name + "@^" + strings.Split(pin.Replaces, ".")[0]
			}
		}
		// Only npm and pnpm can tell one version of a package from another.
		if isTop && (pin.Replaces == "" || !isDirect && (m.name == "npm" || m.name == "pnpm")) {
			content, _ = sjson.Set(content, field(m.overrides, key), pin.Version)
		}
	}
	return content
}
