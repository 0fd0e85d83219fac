package git

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// gitsOwn matches what git, LFS and git-culprit keep at the top of a git folder. Git's
// pseudo-refs and message files are in capitals.
var gitsOwn = regexp.MustCompile(`^(?:[A-Z_]+(?:\..*)?|.*\.lock|` +
	`(?:config|index|sharedindex|gc|packed-refs|shallow|fsmonitor|culprit|rebase|next-index|addp|tmp_).*|` +
	`branches|common|commondir|description|gitdir|hooks|info|lfs|locked|logs|lost-found|modules|objects|` +
	`refs|reftable|remotes|rr-cache|sequencer|svn|worktrees)$`)

// filterState lists what filters may keep in a git folder, given the keys of their settings.
// A filter such as git-crypt looks for its key in `git rev-parse --git-dir`, and each probe
// has a folder of its own there. Nothing says which entry is whose, so all that are not git's
// count, if the user has a filter other than LFS.
func filterState(keys []string, gitDir string) (names []string) {
	if !slices.ContainsFunc(keys, func(key string) bool { return !strings.HasPrefix(key, "filter.lfs.") }) {
		return nil
	}
	entries, _ := os.ReadDir(gitDir) // Git has just read it.
	for _, entry := range entries {
		if name := entry.Name(); !gitsOwn.MatchString(name) && name != annexFolder {
			names = append(names, name)
		}
	}
	return names
}

// LendFilterState links what filters keep in the user's git folders into a linked worktree's.
func (t *Tree) LendFilterState(ctx context.Context, userGitDirs ...string) error {
	_, filters, err := ownSettings(ctx, t.git)
	for _, dir := range userGitDirs {
		for _, name := range filterState(filters, dir) {
			link(filepath.Join(dir, name), filepath.Join(t.GitDir, name))
		}
	}
	return err
}

// link makes a link at name, if it can. The name may be taken, and Windows lets few
// users make links; whatever needs this one then says what it lacks.
func link(target, name string) {
	_ = os.Symlink(relativeTo(filepath.Dir(name), target), name)
}

// relativeTo returns the way from dir to target. That still holds after the repository
// has moved, or where a probe sees it at another path.
func relativeTo(dir, target string) string {
	relative, err := filepath.Rel(dir, target)
	if err != nil {
		return target
	}
	return relative
}
