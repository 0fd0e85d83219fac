package worktree

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/internal/proc"
)

// maxReads is how many files a check may read for their list to be worth passing on.
const maxReads = 10_000

// watchReads is called before the check, and its result after it. For a probe with spoiled
// sources, that tells just what the check itself read, if the disk shows it.
func (w *Worktree) watchReads(ctx context.Context, p Probe) func() *state.FileList {
	switch {
	case len(p.Spoiled) > 0 && w.store.keepsAccessTimes():
	case p.NoteReads && len(p.Spoiled) == 0:
		return func() *state.FileList { return w.reads(ctx) }
	default:
		return func() *state.FileList { return nil }
	}
	tracked, _ := w.tree.Tracked(ctx)
	tracked = slices.DeleteFunc(tracked, func(name string) bool {
		path := filepath.Join(w.dir, name)
		info, missing := os.Lstat(path)
		return missing != nil || !info.Mode().IsRegular() || os.Chtimes(path, never, time.Time{}) != nil
	})
	return func() *state.FileList {
		reads := &state.FileList{}
		for i, times := range proc.TimesOf(w.dir, tracked) {
			if times.Read > never.UnixNano() && len(reads.Paths) < maxReads {
				reads.Paths = append(reads.Paths, tracked[i])
			}
		}
		if len(reads.Paths) == len(tracked) {
			return nil // Something has copied them all, which shows no use of any.
		}
		return reads
	}
}

// reads returns nil if none or all of the files were read, as it then seems on a file
// system that keeps no access times. It is a clue and no more, so it has no errors.
//
// A new file's access time is not after its modification time, and the first read
// moves it there, under the usual relatime mount option too. So nothing has to be
// traced, and no time has to be set, which would make git take the file for changed.
func (w *Worktree) reads(ctx context.Context) *state.FileList {
	if w.store.isMarked(agedMark) {
		return nil // Git has read them, to accept their times.
	}
	tracked, _ := w.tree.Tracked(ctx)
	var read []string
	for i, times := range proc.TimesOf(w.dir, tracked) {
		if times.Read > times.Written {
			read = append(read, tracked[i])
		}
	}
	if len(read) == 0 || len(read) == len(tracked) || len(read) > maxReads {
		return nil
	}
	return &state.FileList{Paths: read}
}
