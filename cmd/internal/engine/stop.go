package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/git-culprit/git-culprit/cmd/internal/result"
)

// ErrStopped is why a search pauses after [Engine.Stop].
var ErrStopped = errors.New("stopped on request")

const (
	stopPoll = 100 * time.Millisecond
	// stopPatience is how long Stop waits for a driver to end its probes.
	stopPatience = time.Minute
)

// Stop pauses a session that someone is driving, and waits until they have let go.
func (e *Engine) Stop(ctx context.Context, id string) (*result.Result, error) {
	id, err := e.sessionID(id)
	if err != nil {
		return nil, err
	}
	if !e.store.Busy(id) {
		e.Observer.Noted(fmt.Sprintf("Session %s is not running.", id))
	}
	began := time.Now()
	for e.store.Busy(id) {
		if time.Since(began) > stopPatience {
			return nil, fmt.Errorf("session %s has not stopped after %v; its process may be suspended", id, stopPatience)
		}
		if err := errors.Join(context.Cause(ctx), e.store.RequestStop(id)); err != nil {
			return nil, err
		}
		time.Sleep(stopPoll / 4)
	}
	return e.Status(ctx, id)
}

// stoppable returns a context that also ends on a request to stop.
func (d *driver) stoppable(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		tick := time.NewTicker(stopPoll)
		defer tick.Stop()
		for !d.lock.StopRequested() {
			select {
			case <-ctx.Done():
				return
			case <-tick.C:
			}
		}
		cancel(ErrStopped)
	}()
	return ctx, func() { cancel(nil) }
}
