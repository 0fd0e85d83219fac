package worktree

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/git-culprit/git-culprit/worktree/private"
)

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

// hideSlot closes a slot's folders to other users, where its place lets them in. In a private
// place they keep the usual mode, which a container that runs as another user needs.
func (w *Worktree) hideSlot() error {
	place := filepath.Dir(w.store)
	if !private.IsOpen(place) {
		return nil
	}
	return errors.Join(private.Dir(w.top()), private.Dir(w.store))
}
