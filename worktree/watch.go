package worktree

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/files"
	"github.com/git-culprit/git-culprit/worktree/internal/proc"
)

const (
	// maxWatchedFolders is how many are watched in one mounted folder of the user's. With more,
	// it counts as read.
	maxWatchedFolders = 4000
	// maxUsed is how many files that were read are listed, and maxUsedEach how many of one folder.
	maxUsed     = 200
	maxUsedEach = 20
)

// never is the access time that a copy gets, so that a read shows.
var never = time.Unix(1, 0)

// A watch finds out which of the user's files one probe reads.
type watch struct {
	w *Worktree
	// copies are names in the worktree, and mounted the full paths that the view watches.
	copies, mounted []string
	// opened holds the names that the view has reported, or cannot watch.
	opened []string
}

// start is called before the build.
func (x *watch) start(p Probe) {
	if p.Reference {
		x.addAllUnknown()
	}
	for _, name := range x.w.check.Watched {
		switch {
		case slices.Contains(x.w.loans.mounted, name):
			x.mounted = append(x.mounted, filepath.Join(x.w.check.Root, name))
		case files.WithinAny(name, x.w.loans.mounted):
			x.mounted = append(x.mounted, filepath.Join(x.w.check.Root, path.Dir(name)))
		default:
			x.copies = append(x.copies, name)
		}
	}
	x.copies = slices.DeleteFunc(x.copies, func(name string) bool {
		return !x.isStillUsers(name) || os.Chtimes(filepath.Join(x.w.dir, name), never, time.Time{}) != nil
	})
}

func (x *watch) addAllUnknown() {
	isKnown := func(name string) bool { return !slices.Contains([]Kind{Unknown, Doomed}, x.w.kindOf(name)) }
	walk := func(top, name string, visit func(name string, entry fs.DirEntry) error) {
		_ = filepath.WalkDir(filepath.Join(top, name), func(abs string, entry fs.DirEntry, err error) error {
			inner := filepath.ToSlash(abs[len(top)+1:])
			switch {
			case err != nil: // The check cannot read it either.
			case entry.IsDir() && (entry.Name() == ".git" || isKnown(inner)):
				return fs.SkipDir
			default:
				return visit(inner, entry)
			}
			return nil
		})
	}
	for _, name := range slices.DeleteFunc(slices.Clone(x.w.loans.copied), isKnown) {
		walk(x.w.dir, name, func(name string, entry fs.DirEntry) error {
			if entry.Type().IsRegular() {
				x.copies = append(x.copies, name)
			}
			return nil
		})
	}
	for _, top := range slices.DeleteFunc(slices.Clone(x.w.loans.mounted), isKnown) {
		limit := len(x.mounted) + maxWatchedFolders
		walk(x.w.check.Root, top, func(name string, entry fs.DirEntry) error {
			if len(x.mounted) == limit {
				x.opened = append(x.opened, top)
				return fs.SkipAll
			}
			if entry.IsDir() || name == top {
				x.mounted = append(x.mounted, filepath.Join(x.w.check.Root, name))
			}
			return nil
		})
	}
}

// noteOpened takes the full paths that the view saw a command open.
func (x *watch) noteOpened(paths []string) {
	for _, abs := range paths {
		if name, inside := files.NameIn(x.w.check.Root, abs); inside {
			x.opened = append(x.opened, name)
		}
	}
}

// isStillUsers reports that commands find the user's own file at name, and not one of the probe's.
func (x *watch) isStillUsers(name string) bool {
	theirs, err := os.Lstat(filepath.Join(x.w.check.Root, name))
	ours, missing := os.Lstat(filepath.Join(x.w.dir, name))
	switch {
	case err != nil || !files.Reachable(x.w.dir, name):
		return false
	case missing != nil || theirs.IsDir():
		return files.WithinAny(name, x.w.loans.mounted)
	}
	return ours.Mode().IsRegular() && ours.Size() == theirs.Size() && ours.ModTime().Equal(theirs.ModTime())
}

func (x *watch) end(p Probe) state.Use {
	read := slices.Clone(x.opened)
	showsReads := len(x.copies) == 0 || x.w.store.keepsAccessTimes()
	for i, times := range proc.TimesOf(x.w.dir, x.copies) {
		if times.Read != never.UnixNano() || !showsReads {
			read = append(read, x.copies[i])
		}
	}
	slices.Sort(read)
	use := state.Use{LeftOut: x.w.loans.leftOut}
	inFolder := map[string]int{}
	lent := slices.Concat(x.w.loans.copied, x.w.loans.mounted)
	for _, name := range slices.Compact(read) {
		// What the project sees to is made anew wherever it differs.
		isWanted := p.Reference || slices.Contains(x.w.check.Watched, name) && !files.WithinAny(name, x.w.check.Owned)
		if !isWanted || !x.isStillUsers(name) || len(use.Read) == maxUsed {
			continue
		}
		top := name
		if i := slices.IndexFunc(lent, func(dir string) bool { return files.Within(name, dir) }); i >= 0 {
			top = lent[i]
		}
		if inFolder[top]++; inFolder[top] <= maxUsedEach {
			use.Read = append(use.Read, name)
			if p.Uncommitted && files.WithinAny(name, x.w.loans.status.Untracked) && !files.WithinAny(name, x.w.loans.status.Ignored) {
				use.Untracked = append(use.Untracked, name)
			}
		}
	}
	for _, name := range x.w.check.Watched {
		if lacked := x.outermostMissing(name); lacked != "" && !slices.Contains(use.Lacked, lacked) {
			use.Lacked = append(use.Lacked, lacked)
		}
	}
	return use
}

// outermostMissing returns the first step towards name that commands do not find, or "".
func (x *watch) outermostMissing(name string) string {
	if files.WithinAny(name, x.w.loans.mounted) {
		return ""
	}
	for _, step := range slices.Backward(append([]string{name}, files.FoldersAbove(name)...)) {
		if !files.Occupied(filepath.Join(x.w.dir, step)) {
			return step
		}
	}
	return ""
}
