package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"github.com/git-culprit/git-culprit/worktree/git"
	"github.com/git-culprit/git-culprit/worktree/internal/proc"
	"github.com/git-culprit/git-culprit/worktree/private"
)

// Remove deletes the probe worktrees of the sessions that gone selects: their
// files in the given places, git's records of them, and any process still in them.
// No one may be driving those sessions. It also finishes what [RemoveSoon] began.
func Remove(ctx context.Context, repo *git.Repo, places []string, gone func(session string) bool) error {
	return errors.Join(remove(ctx, repo, places, gone, removeTree), heapOf(repo).sweep())
}

// RemoveSoon is [Remove] for a caller who has an answer to give. A folder of very many
// files is only moved away, and a process in the background deletes it. The result says
// whether that happened.
func RemoveSoon(ctx context.Context, repo *git.Repo, places []string, gone func(session string) bool) (bool, error) {
	heap := heapOf(repo)
	moved := false
	err := remove(ctx, repo, places, gone, func(dir string) error {
		if holdsMany(dir) && heap.add(dir) == nil {
			moved = true
			return nil
		}
		return removeTree(dir)
	})
	if moved && heap.startSweeper() != nil {
		return false, errors.Join(err, heap.sweep())
	}
	return moved, err
}

func remove(
	ctx context.Context, repo *git.Repo, places []string, gone func(session string) bool, dispose func(dir string) error,
) error {
	var errs []error
	for _, place := range places {
		claims, _, err := readPlace(place)
		errs = append(errs, err)
		for _, c := range claims {
			if gone(c.session) && !c.ofTwin(repo, place) {
				errs = append(errs, removeClaimed(ctx, repo, place, c, dispose))
			}
		}
	}
	errs = append(errs, dropRecords(ctx, repo, lockReason, func(session string, _ git.Linked) bool { return gone(session) }))
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("remove worktrees: %w", err)
	}
	return nil
}

func removeClaimed(ctx context.Context, repo *git.Repo, place string, c claim, dispose func(dir string) error) error {
	file, err := seize(ctx, c.path(place))
	if err == nil && file != nil {
		err = proc.Release(file)
	}
	if err == nil {
		err = errors.Join(dispose(filepath.Join(place, c.number)), dispose(c.store(place)))
	}
	if err != nil {
		return err
	}
	return exclusively(ctx, repo, func() error { return os.Remove(c.path(place)) })
}

// removeTree is RemoveAll for a whole worktree. Deleting mostly waits for the disk,
// so its folders go side by side.
func removeTree(dir string) error {
	var group errgroup.Group
	group.SetLimit(16)
	var remove func(dir string, depth int)
	remove = func(dir string, depth int) {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if path := filepath.Join(dir, entry.Name()); entry.IsDir() && depth > 0 {
				remove(path, depth-1)
			} else {
				group.Go(func() error { return os.RemoveAll(path) })
			}
		}
	}
	if isDir(dir) {
		remove(dir, 1)
	}
	_ = group.Wait() // What is left is tried again, with more force.
	return RemoveAll(dir)
}

// RemoveAll is [private.RemoveAll].
func RemoveAll(path string) error { return private.RemoveAll(path) }

// RemoveAbandoned deletes the worktrees in a place that nobody will come back to, whichever
// repository they were made for, and returns them. isWanted is asked about each one's session
// and the common git folder that last used it. A worktree in which a process works stays, and
// no process is ended.
func RemoveAbandoned(place string, isWanted func(session, commonDir string) bool) (removed []string, err error) {
	claims, _, err := readPlace(place)
	for _, c := range claims {
		content, unreadable := os.ReadFile(c.path(place))
		commonDir, _, _ := strings.Cut(string(content), "\n")
		if unreadable != nil || !private.IsMine(c.path(place)) || isWanted(c.session, commonDir) {
			continue
		}
		lock := flock.New(c.path(place), flock.SetFlag(os.O_RDWR))
		if held, _ := lock.TryLock(); !held {
			continue
		}
		dir := filepath.Join(place, c.number)
		failed := errors.Join(removeTree(dir), removeTree(c.store(place)), lock.Close())
		if failed == nil {
			failed = os.Remove(c.path(place))
		}
		if failed != nil {
			err = errors.Join(err, fmt.Errorf("remove the abandoned worktree %s: %w", dir, failed))
			continue
		}
		removed = append(removed, dir)
	}
	return removed, err
}
