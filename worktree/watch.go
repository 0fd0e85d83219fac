package worktree

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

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

// Use is what a probe did with the user's untracked files.
type Use struct {
	// Read lists those that it read and left as they were. For the reference, all count but
	// those of a known [Kind]. For other probes, only [Check].Watched do.
	Read []string
	// Untracked holds, for the reference, those of them that git does not ignore.
	Untracked []string
	// Lacked lists the outermost files and folders that it neither had nor made, on the way to
	// those that are watched.
	Lacked []string
	// LeftOut lists those that it was to get, and that are too large to copy.
	LeftOut []string
}

// A watch finds out which of the user's files one probe reads.
type watch struct {
	// copies are names in the worktree, and mounted the full paths that the view watches.
	copies, mounted []string
	// opened holds the names that the view has reported, or cannot watch.
	opened []string
}

// startWatch is called before the build.
func (w *Worktree) startWatch(p Probe) {
	w.watch = watch{}
	if p.Reference {
		w.watchAllUnknown()
	}
	for _, name := range w.check.Watched {
		switch {
		case slices.Contains(w.loans.mounted, name):
			w.watch.mounted = append(w.watch.mounted, filepath.Join(w.check.Root, name))
		case files.WithinAny(name, w.loans.mounted):
			w.watch.mounted = append(w.watch.mounted, filepath.Join(w.check.Root, path.Dir(name)))
		default:
			w.watch.copies = append(w.watch.copies, name)
		}
	}
	w.watch.copies = slices.DeleteFunc(w.watch.copies, func(name string) bool {
		return !w.isStillUsers(name) || os.Chtimes(filepath.Join(w.dir, name), never, time.Time{}) != nil
	})
}

func (w *Worktree) watchAllUnknown() {
	isKnown := func(name string) bool { return !slices.Contains([]Kind{Unknown, Doomed}, w.kindOf(name)) }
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
	for _, name := range slices.DeleteFunc(slices.Clone(w.loans.copied), isKnown) {
		walk(w.dir, name, func(name string, entry fs.DirEntry) error {
			if entry.Type().IsRegular() {
				w.watch.copies = append(w.watch.copies, name)
			}
			return nil
		})
	}
	for _, top := range slices.DeleteFunc(slices.Clone(w.loans.mounted), isKnown) {
		limit := len(w.watch.mounted) + maxWatchedFolders
		walk(w.check.Root, top, func(name string, entry fs.DirEntry) error {
			if len(w.watch.mounted) == limit {
				w.watch.opened = append(w.watch.opened, top)
				return fs.SkipAll
			}
			if entry.IsDir() || name == top {
				w.watch.mounted = append(w.watch.mounted, filepath.Join(w.check.Root, name))
			}
			return nil
		})
	}
}

// noteOpened takes the full paths that the view saw a command open.
func (w *Worktree) noteOpened(paths []string) {
	for _, abs := range paths {
		if name, inside := files.NameIn(w.check.Root, abs); inside {
			w.watch.opened = append(w.watch.opened, name)
		}
	}
}

// isStillUsers reports that commands find the user's own file at name, and not one of the probe's.
func (w *Worktree) isStillUsers(name string) bool {
	theirs, err := os.Lstat(filepath.Join(w.check.Root, name))
	ours, missing := os.Lstat(filepath.Join(w.dir, name))
	switch {
	case err != nil || !files.Reachable(w.dir, name):
		return false
	case missing != nil || theirs.IsDir():
		return files.WithinAny(name, w.loans.mounted)
	}
	return ours.Mode().IsRegular() && ours.Size() == theirs.Size() && ours.ModTime().Equal(theirs.ModTime())
}

func (w *Worktree) endWatch(p Probe) Use {
	read := slices.Clone(w.watch.opened)
	showsReads := len(w.watch.copies) == 0 || w.keepsAccessTimes()
	for i, times := range proc.TimesOf(w.dir, w.watch.copies) {
		if times.Read != never.UnixNano() || !showsReads {
			read = append(read, w.watch.copies[i])
		}
	}
	slices.Sort(read)
	use := Use{LeftOut: w.loans.leftOut}
	inFolder := map[string]int{}
	lent := slices.Concat(w.loans.copied, w.loans.mounted)
	for _, name := range slices.Compact(read) {
		isWanted := p.Reference || slices.Contains(w.check.Watched, name)
		if !isWanted || !w.isStillUsers(name) || len(use.Read) == maxUsed {
			continue
		}
		top := name
		if i := slices.IndexFunc(lent, func(dir string) bool { return files.Within(name, dir) }); i >= 0 {
			top = lent[i]
		}
		if inFolder[top]++; inFolder[top] <= maxUsedEach {
			use.Read = append(use.Read, name)
			if p.Uncommitted && files.WithinAny(name, w.loans.status.Untracked) && !files.WithinAny(name, w.loans.status.Ignored) {
				use.Untracked = append(use.Untracked, name)
			}
		}
	}
	for _, name := range w.check.Watched {
		if lacked := w.outermostMissing(name); lacked != "" && !slices.Contains(use.Lacked, lacked) {
			use.Lacked = append(use.Lacked, lacked)
		}
	}
	return use
}

// outermostMissing returns the first step towards name that commands do not find, or "".
func (w *Worktree) outermostMissing(name string) string {
	if files.WithinAny(name, w.loans.mounted) {
		return ""
	}
	for _, step := range slices.Backward(append([]string{name}, files.FoldersAbove(name)...)) {
		if !files.Occupied(filepath.Join(w.dir, step)) {
			return step
		}
	}
	return ""
}

// keepsAccessTimes tries whether a read shows on the worktree's disk.
func (w *Worktree) keepsAccessTimes() bool {
	const name = "read-trial"
	file := filepath.Join(w.store, name)
	if os.MkdirAll(w.store, 0o777) != nil || os.WriteFile(file, []byte(name), 0o666) != nil || os.Chtimes(file, never, time.Time{}) != nil {
		return false
	}
	files.Head(file)
	return proc.TimesOf(w.store, []string{name})[0].Read > never.UnixNano()
}
