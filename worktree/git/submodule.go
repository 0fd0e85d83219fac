package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
)

const gitlinkMode = "160000"

// A Submodule is one that a commit both declares and points to.
type Submodule struct {
	Name, Path, Commit string
	// URL is where to fetch it. Trusted says that the user's own configuration
	// gave that, and not a file in the repository.
	URL     string
	Trusted bool

	// gitDir is where the user's configuration puts its git folder, if it does.
	gitDir string
}

// Submodules lists the submodules in the index, but for those that are set to
// `update = none`.
func (t *Tree) Submodules(ctx context.Context) ([]Submodule, error) {
	if _, err := os.Lstat(filepath.Join(t.Dir, ".gitmodules")); err != nil {
		return nil, nil //nolint:nilerr // No file means no submodules.
	}
	return listSubmodules(ctx, t.git, t.home, "--file=.gitmodules", "ls-files", "-z", "--stage")
}

// Tracks reports whether the index has files at a path, or else a submodule's commit.
func (t *Tree) Tracks(ctx context.Context, path string) (files, gitlink bool, err error) {
	entries, err := t.git.with("--literal-pathspecs").split(ctx, "\x00", "ls-files", "-z", "--stage", "--", path)
	isOneEntry := len(entries) == 1 && strings.HasSuffix(entries[0], "\t"+path)
	gitlink = isOneEntry && strings.HasPrefix(entries[0], gitlinkMode)
	return len(entries) > 0 && !gitlink, gitlink, err
}

// listSubmodules reads .gitmodules from source, and the files from a listing by
// ls-files or ls-tree. Relative URLs start from the remote of home's branch.
func listSubmodules(ctx context.Context, git, home runner, source string, listing ...string) ([]Submodule, error) {
	declared, err := readConfig(ctx, git, "submodule", source)
	if err != nil {
		return nil, err
	}
	names := submoduleNames(declared)
	if len(names) == 0 {
		return nil, nil
	}
	own, err := readConfig(ctx, git, "(submodule|remote|branch)")
	if err != nil {
		return nil, err
	}
	entries, err := git.split(ctx, "\x00", listing...)
	if err != nil {
		return nil, err
	}
	baseURL := sync.OnceValues(func() (string, error) { return defaultURL(ctx, home, own) })
	var all []Submodule
	for _, entry := range entries {
		info, dir, _ := strings.Cut(entry, "\t")
		if names[dir] == "" || !strings.HasPrefix(info, gitlinkMode) {
			continue
		}
		key := "submodule." + names[dir] + "."
		if lookup(append(declared, own...), key+"update") == "none" {
			continue
		}
		s := Submodule{
			Name: names[dir], Path: dir, Commit: strings.Fields(strings.Replace(info, " commit ", " ", 1))[1],
			URL: lookup(own, key+"url"), gitDir: lookup(own, key+"gitdir"),
		}
		s.Trusted = s.URL != ""
		if !s.Trusted {
			s.URL = lookup(declared, key+"url")
		}
		if !s.Trusted && isRelativeURL(s.URL) {
			base, err := baseURL()
			if err != nil {
				return nil, err
			}
			s.URL = resolveURL(base, s.URL)
		}
		all = append(all, s)
	}
	return all, nil
}

// submoduleNames maps paths to names. It leaves out any name that would lead out
// of the folder in which git keeps submodules.
func submoduleNames(declared []ConfigEntry) map[string]string {
	names := map[string]string{}
	for _, e := range declared {
		name, isPath := strings.CutSuffix(strings.TrimPrefix(e.Key, "submodule."), ".path")
		if isPath && filepath.IsLocal(name) {
			names[path.Clean(e.Value)] = name
		}
	}
	return names
}

// OpenSubmodule returns the tree for a submodule of t. On first use it makes a
// repository at gitDir that borrows the objects of the git folders in sources,
// and never writes to them. It fetches only if those lack the commit.
func (t *Tree) OpenSubmodule(ctx context.Context, s Submodule, gitDir string, sources []string) (*Tree, error) {
	sub := newTree(t.git, gitDir, filepath.Join(t.Dir, s.Path))
	alternates := filepath.Join(gitDir, "objects", "info", "alternates")
	_, missing := os.Stat(alternates)
	if missing != nil {
		if err := sub.create(ctx, s, sources); err != nil {
			return nil, err
		}
	}
	var err error
	sub.git, err = sub.git.muteHooks(ctx)
	if err != nil {
		return nil, err
	}
	var objects strings.Builder
	for _, source := range sources {
		objects.WriteString(filepath.Join(source, "objects") + "\n")
	}
	if err := os.WriteFile(alternates, []byte(objects.String()), 0o666); err != nil {
		return nil, err
	}

	if missing != nil && len(sources) > 0 {
		// Builds ask git describe for a version. Most do without, so this may fail.
		user := newTree(t.git, sources[0], sources[0]).git
		tags, _ := user.split(ctx, "\n", "for-each-ref", "--format=update %(refname) %(objectname)", "refs/tags")
		if len(tags) > 0 {
			_ = sub.git.reading(lines(tags)).run(ctx, "update-ref", "--stdin")
		}
	}

	has := func() bool { return sub.git.run(ctx, "cat-file", "-e", s.Commit+"^{commit}") == nil }
	if has() {
		return sub, nil
	}
	git := sub.git.withEnv("GIT_TERMINAL_PROMPT=0")
	if !s.Trusted {
		git = git.withEnv("GIT_PROTOCOL_FROM_USER=0")
	}
	fetch := func(what string) error {
		return git.run(ctx, "fetch", "-q", "--no-tags", "--no-recurse-submodules", "--end-of-options", s.URL, what)
	}
	// Not every server hands out a commit by its hash.
	err = fetch(s.Commit)
	if err != nil && fetch("+refs/heads/*:refs/remotes/origin/*") == nil && has() {
		err = nil
	}
	return sub, err
}

func (t *Tree) create(ctx context.Context, s Submodule, sources []string) error {
	format := "sha1"
	if len(s.Commit) > 40 {
		format = "sha256"
	}
	outside := t.git
	outside.options = nil
	if err := outside.run(ctx, "init", "-q", "--bare", "--template=", "--object-format="+format, t.GitDir); err != nil {
		return err
	}
	var config strings.Builder
	if len(sources) > 0 {
		// The user's settings name its filters, its credentials, and the remote that gives
		// what a partial clone lacks. What follows overrides where they say that the files are.
		userConfig := relativeTo(t.GitDir, filepath.Join(sources[0], "config"))
		fmt.Fprintf(&config, "[include]\n\tpath = %s\n", quoteValue(userConfig))
		fmt.Fprintf(&config, "[lfs]\n\tstorage = %s\n", quoteValue(filepath.Join(sources[0], "lfs")))
	}
	fmt.Fprintf(&config, "[core]\n\tbare = false\n\tworktree = %s\n", quoteValue(t.Dir))
	fmt.Fprintf(&config, "[remote \"origin\"]\n\turl = %s\n", quoteValue(s.URL))
	err := appendTo(filepath.Join(t.GitDir, "config"), config.String())
	if err != nil || len(sources) == 0 {
		return err
	}
	err = os.MkdirAll(filepath.Join(t.GitDir, "info"), 0o777)
	for _, name := range []string{"shallow", "info/attributes"} {
		if content, missing := os.ReadFile(filepath.Join(sources[0], name)); missing == nil {
			err = errors.Join(err, os.WriteFile(filepath.Join(t.GitDir, name), content, 0o666))
		}
	}
	return errors.Join(err, t.LendFilterState(ctx, sources[0]))
}
