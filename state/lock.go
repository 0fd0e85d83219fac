package state

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// ErrBusy is returned for a session that someone else is driving.
var ErrBusy = errors.New("another process is running it")

// A Lock is the right to change a session. The system frees it if its process dies.
type Lock struct {
	file     *flock.Flock
	stopPath string
}

func (st *Store) lockPath(id string) string { return filepath.Join(st.dir, "locks", id) }
func (st *Store) stopPath(id string) string { return st.lockPath(id) + ".stop" }

// lockFile returns a file for an exclusive lock. NFS gives one only on a file that is
// open for writing.
func lockFile(path string) *flock.Flock {
	return flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
}

// Lock takes a session's lock.
func (st *Store) Lock(id string) (*Lock, error) {
	if !idPattern.MatchString(id) {
		return nil, fmt.Errorf("%w: %q", ErrNotFound, id)
	}
	if err := st.makeDir("locks"); err != nil {
		return nil, fmt.Errorf("lock session: %w", err)
	}
	// Nothing is written without a lock, and what follows may be copies of private files.
	_ = os.Chmod(st.dir, 0o700) // Some file systems have no modes.
	// Busy holds the lock for an instant, which must not pass for a driver.
	ctx, cancel := context.WithTimeout(context.Background(), 500*time.Millisecond)
	defer cancel()
	l := &Lock{file: lockFile(st.lockPath(id)), stopPath: st.stopPath(id)}
	if _, err := l.file.TryLockContext(ctx, 5*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("session %s: %w", id, ErrBusy)
	} else if err != nil {
		return nil, fmt.Errorf("lock session: %w", err)
	}
	_ = os.Remove(l.stopPath) // A request to an earlier driver, if there is one.
	return l, nil
}

// Unlock frees the lock.
func (l *Lock) Unlock() error { return l.file.Unlock() }

// StopRequested reports whether someone has called [Store.RequestStop].
func (l *Lock) StopRequested() bool {
	_, err := os.Stat(l.stopPath)
	return err == nil
}

// Busy reports whether someone holds a session's lock.
func (st *Store) Busy(id string) bool {
	file := flock.New(st.lockPath(id), flock.SetFlag(os.O_RDONLY))
	free, err := file.TryRLock()
	_ = file.Unlock()
	return !free && err == nil
}

// RequestStop asks a session's driver to pause. A file carries the request, as a
// signal would also hit the other sessions that the same process drives.
func (st *Store) RequestStop(id string) error { return os.WriteFile(st.stopPath(id), nil, 0o666) }

// LockStart waits for the turn to start a session. Whoever holds it can look for a session
// and then make one, without another process doing the same in between.
func (st *Store) LockStart(ctx context.Context) (*Lock, error) {
	if err := st.makeDir("locks"); err != nil {
		return nil, fmt.Errorf("lock sessions: %w", err)
	}
	l := &Lock{file: lockFile(st.lockPath("start"))}
	if _, err := l.file.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return nil, fmt.Errorf("lock sessions: %w", err)
	}
	return l, nil
}
