package git

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/git-culprit/git-culprit/worktree/files"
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
	// isActive says that the user's configuration asks for it.
	isActive bool
}

// IsWanted reports that the user has initialised the submodule, whose files they would have
// at dir. As with git, any other stays empty.
func (s Submodule) IsWanted(dir string) bool {
	return s.isActive || dir != "" && files.Exists(filepath.Join(dir, ".git"))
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
			URL: lookup(own, key+"url"), gitDir: cmp.Or(lookup(own, key+usersGitDir), lookup(own, key+"gitdir")),
		}
		s.Trusted = s.URL != ""
		// `git clone --recurse-submodules` asks for all, also those that only old commits have.
		s.isActive = s.Trusted || lookup(own, key+"active") == "true" || lookup(own, "submodule.active") == "."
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

// OpenSubmodule returns the tree for a submodule of t. Its repository at gitDir stands in for
// the first of the git folders in sources, and borrows the objects of all. It fetches only if
// those lack the commit, and returns the tree with the error if that fails.
func (t *Tree) OpenSubmodule(ctx context.Context, s Submodule, gitDir string, sources []string) (*Tree, error) {
	sub, err := t.submodule(ctx, s, gitDir, sources)
	if err != nil {
		return nil, err
	}
	if !sub.isPersonal || !sub.HasStandIn() {
		if err := sub.Renew(ctx); err != nil {
			return nil, err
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

func (t *Tree) submodule(ctx context.Context, s Submodule, gitDir string, sources []string) (*Tree, error) {
	if sub := t.submodules[gitDir]; sub != nil && slices.Equal(sub.original.lenders, sources) {
		return sub, nil
	}
	sub := newTree(t.git, gitDir, filepath.Join(t.Dir, s.Path))
	sub.isPersonal = t.isPersonal
	sub.original = &original{format: "sha1", url: s.URL, lenders: sources}
	if len(s.Commit) > 40 {
		sub.original.format = "sha256"
	}
	if t.seenGitDir != "" {
		sub.seenGitDir = filepath.Join(t.seenGitDir, relativeTo(t.GitDir, gitDir))
	}
	if len(sources) > 0 {
		user, err := newTree(t.git, sources[0], sources[0]).git.muteHooks(ctx)
		if err != nil {
			return nil, err
		}
		sub.git.muted = user.muted
		sub.original = &original{git: user, commonDir: sources[0], ownDir: sources[0], lenders: sources}
	}
	if t.submodules == nil {
		t.submodules = map[string]*Tree{}
	}
	t.submodules[gitDir] = sub
	return sub, nil
}
