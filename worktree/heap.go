package worktree

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-culprit/git-culprit/worktree/git"
	"github.com/git-culprit/git-culprit/worktree/internal/proc"
)

const (
	// manyFiles take about a second to delete.
	manyFiles = 20_000
	// heapPrefix starts the name of each folder on a heap.
	heapPrefix = "deleted-"
	// A sweeper is this program, started again under this name, to empty a heap.
	sweeperName = "culprit-sweeper"
)

func init() {
	if len(os.Args) == 2 && os.Args[0] == sweeperName {
		_ = heap(os.Args[1]).sweep() // There is nobody to tell, and the next sweep tries again.
		os.Exit(0)
	}
}

// A heap is the folder in which former worktrees wait to be deleted. Nothing else uses
// them, so any number of processes may do that at once.
type heap string

func heapOf(repo *git.Repo) heap { return heap(filepath.Join(repo.CommonDir, "culprit")) }

// add fails for a folder on another disk.
func (h heap) add(dir string) error {
	return os.Rename(dir, filepath.Join(string(h), heapPrefix+rand.Text()))
}

func (h heap) startSweeper() error { return proc.Detach(sweeperName, string(h)) }

func (h heap) sweep() error {
	entries, _ := os.ReadDir(string(h)) // Without the folder there is nothing in it.
	var err error
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), heapPrefix) {
			err = errors.Join(err, removeTree(filepath.Join(string(h), entry.Name())))
		}
	}
	if err != nil {
		return fmt.Errorf("delete former worktrees: %w", err)
	}
	return nil
}

func holdsMany(dir string) bool {
	count := 0
	_ = filepath.WalkDir(dir, func(string, fs.DirEntry, error) error {
		count++
		if count >= manyFiles {
			return fs.SkipAll
		}
		return nil
	})
	return count >= manyFiles
}
