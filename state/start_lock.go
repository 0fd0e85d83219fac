package state

import (
	"context"
	"fmt"
	"time"
)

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
