package git

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/worktree/files"
)

// Sources returns the user's git folders that may hold the submodule's objects, the
// likeliest first. Those of its superproject are in parents, and its files in the user's
// checkout are at dir, which may be empty.
func (s Submodule) Sources(dir string, parents []string) []string {
	var places []string
	if filepath.IsAbs(s.gitDir) {
		places = append(places, s.gitDir)
	}
	for _, parent := range parents {
		// A relative one starts at the top of the checkout, as in .git/modules/libs%2ffoo.
		if s.gitDir != "" && !filepath.IsAbs(s.gitDir) {
			places = append(places, filepath.Join(filepath.Dir(parent), s.gitDir))
		}
		places = append(places, filepath.Join(parent, "modules", s.Name))
	}
	if dir != "" {
		places = append(places, cmp.Or(readLink(dir, ".git", "gitdir: "), filepath.Join(dir, ".git")))
	}
	var found []string
	for _, place := range places {
		isKnown := slices.ContainsFunc(found, func(other string) bool { return SameFile(place, other) })
		if !isKnown && files.Exists(filepath.Join(place, "objects")) {
			found = append(found, place)
		}
	}
	return found
}

// defaultURL returns what relative submodule URLs start from, by git's rule: the remote
// of the current branch, else the only remote, else origin, else the checkout itself.
// The entries hold the sections branch and remote.
func defaultURL(ctx context.Context, git runner, entries []ConfigEntry) (string, error) {
	head, err := git.text(ctx, "symbolic-ref", "-q", "HEAD")
	if err != nil && !exitedWith(err, 1) {
		return "", err
	}
	urls := map[string]string{}
	usual := "origin"
	for _, e := range entries {
		rest, isRemote := strings.CutPrefix(e.Key, "remote.")
		if name, isURL := strings.CutSuffix(rest, ".url"); isRemote && isURL {
			urls[name] = e.Value
			usual = name
		}
	}
	if len(urls) > 1 {
		usual = "origin"
	}
	remote := cmp.Or(lookup(entries, "branch."+strings.TrimPrefix(head, "refs/heads/")+".remote"), usual)
	url := urls[remote]
	if isPath := !strings.Contains(url, ":"); isPath && !filepath.IsAbs(url) {
		return filepath.ToSlash(filepath.Join(git.dir, url)), nil
	}
	return url, nil
}

func isRelativeURL(url string) bool {
	return strings.HasPrefix(url, "./") || strings.HasPrefix(url, "../")
}

// resolveURL makes a URL that starts with ./ or ../ absolute.
func resolveURL(base, url string) string {
	base = strings.TrimSuffix(base, "/") + "/"
	for url = strings.TrimPrefix(url, "./"); strings.HasPrefix(url, "../"); url = url[len("../"):] {
		base = base[:strings.LastIndexAny(strings.TrimSuffix(base, "/"), "/:")+1]
	}
	return base + url
}
