package state

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/gofrs/flock"
)

// LockStart waits for the turn to start a session. Whoever holds it can look for a session
// and then make one, without another process doing the same in between.
func (st *Store) LockStart(ctx context.Context) (*Lock, error) {
	if err := st.makeDir("locks"); err != nil {
		return nil, fmt.Errorf("lock sessions: %w", err)
	}
	l := &Lock{file: flock.New(st.lockPath("start"), flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))}
	if _, err := l.file.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return nil, fmt.Errorf("lock sessions: %w", err)
	}
	return l, nil
}
