package worktree

import (
	"context"

	"github.com/git-culprit/git-culprit/worktree/internal/proc"
)

// maxReads is how many files a check may read for their list to be worth passing on.
const maxReads = 10_000

// Reads lists the tracked files that were read since they were checked out, by the
// set-up, the build or the check. It is exact for the first probe in a worktree.
type Reads struct {
	Paths []string
}

// reads returns nil if none or all of the files were read, as it then seems on a file
// system that keeps no access times. It is a clue and no more, so it has no errors.
//
// A new file's access time is not after its modification time, and the first read
// moves it there, under the usual relatime mount option too. So nothing has to be
// traced, and no time has to be set, which would make git take the file for changed.
func (w *Worktree) reads(ctx context.Context) *Reads {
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
	return &Reads{Paths: read}
}
