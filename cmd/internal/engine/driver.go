package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/hint"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// ErrStopped is why a search pauses after [Engine.Stop].
var ErrStopped = errors.New("stopped on request")

const stopPoll = 100 * time.Millisecond

// A driver is an engine that holds a session's lock.
type driver struct {
	*Engine
	s      *state.Session
	lock   *state.Lock
	search *search // nil until the history is read
	pool   *pool   // nil until a probe is needed
}

func (e *Engine) lockSession(id string) (*state.Lock, error) {
	lock, err := e.store.Lock(id)
	if errors.Is(err, state.ErrBusy) {
		return nil, hint.With(err, "watch it with: git culprit status --session "+id, "pause it with: git culprit stop --session "+id)
	}
	return lock, err
}

// drive locks a session, and only then reads it.
func (e *Engine) drive(prefix string) (*driver, error) {
	id, err := e.sessionID(prefix)
	if err != nil {
		return nil, err
	}
	d := &driver{Engine: e}
	if d.lock, err = e.lockSession(id); err != nil {
		return nil, err
	}
	if d.s, err = e.load(id); err != nil {
		d.close()
		return nil, err
	}
	return d, nil
}

func (d *driver) close() {
	d.closePool()
	_ = d.lock.Unlock() // The system frees it with the process at the latest.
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

// run searches until the end or the limit of probes, which is 0 for none.
func (d *driver) run(ctx context.Context, limit int) (*Result, error) {
	ctx, done := d.stoppable(ctx)
	defer done()
	if err := d.update(ctx); err != nil {
		return nil, d.paused(err)
	}
	d.Observer.Began(d.summary(d.s))
	if err := d.searchOn(ctx, limit); err != nil {
		return nil, d.paused(err)
	}
	if d.s.Settings.Explain && d.s.Standing.Culprit != nil && limit == 0 {
		if err := d.explain(ctx); err != nil {
			return nil, d.paused(err)
		}
	}
	return d.rest(ctx)
}

func (d *driver) searchOn(ctx context.Context, limit int) error {
	for first := len(d.s.Probes); d.s.Standing.Status == state.Open; {
		left := 0
		if limit > 0 {
			if left = limit - (len(d.s.Probes) - first); left <= 0 {
				break
			}
		}
		if err := d.loop(ctx, d.search, left); err != nil {
			return err
		}
		if err := d.update(ctx); err != nil {
			return err
		}
	}
	return nil
}

// paused adds to an error what to do about it.
func (d *driver) paused(err error) error {
	var module *worktree.SubmoduleError
	switch message := err.Error(); {
	case errors.As(err, new(*git.LFSError)):
		err = hint.With(err, "probe on this machine instead: "+again(d.s, "--launcher", ""))
	case errors.As(err, &module):
		err = hint.With(err, "fetch it with: git submodule update --init --recursive && git submodule foreach --recursive git fetch",
			"or leave it out of probes: git config "+text.Quote("submodule."+module.Name+".update")+" none")
	case strings.Contains(message, "promisor remote"), strings.Contains(message, "Could not read from remote"):
		err = hint.With(err, "this partial clone lacks files, and its remote did not give them; once it can be reached, get them all with: git fetch --refetch --no-filter")
	case strings.Contains(message, "filter lfs failed"), strings.Contains(message, "git-lfs"):
		err = hint.With(err, "get the large files with: git lfs fetch --all", "or probe without them: GIT_LFS_SKIP_SMUDGE=1 "+again(d.s))
	}
	return hint.With(err, "the verdicts so far are kept; go on with: "+again(d.s))
}

// update works out how the search stands, applies any remedy, and saves.
func (d *driver) update(ctx context.Context) (err error) {
	if d.search == nil {
		if d.search, err = d.newSearch(ctx, false); err != nil {
			return err
		}
	}
	for {
		plan, err := d.search.plan(ctx, []bisect.Slot{{ID: 1}})
		if err != nil || plan.Remedy == 0 {
			return err
		}
		if err := d.remedy(ctx, plan.Remedy); err != nil {
			return err
		}
	}
}

// rest leaves a session as it should be between commands, and describes it.
func (d *driver) rest(ctx context.Context) (*Result, error) {
	var err error
	path := ""
	switch {
	case d.s.Standing.Status != state.Open && d.owner == d.s.ID:
		d.Observer.Noted("This worktree stays, as you are in it. Remove it with: git culprit reset")
	case d.s.Standing.Status != state.Open:
		err = d.removeWorktrees(ctx)
	case d.s.Standing.Next != "" && (!d.s.Settings.HasCheck() || d.owner == d.s.ID):
		path, err = d.offer(ctx)
	}
	if err != nil {
		return nil, err
	}
	r, err := d.describe(ctx, d.s)
	if err == nil && r.Next != nil {
		r.Next.Path = path
	}
	return r, err
}

// pin keeps the commits that the session depends on from being collected. All
// that the check probes are ancestors of these.
func (d *driver) pin(ctx context.Context) error {
	commits := append(commitsOf(d.s.Old), d.s.New.Commit)
	for _, p := range d.s.Probes {
		if isManual(p) && p.Verdict != string(bisect.Skip) {
			commits = append(commits, p.Commit)
		}
	}
	return d.repo.Pin(ctx, refPrefix(d.s.ID), commits)
}

func refPrefix(id string) string { return "refs/culprit/" + id + "/" }

// discard sets the selected verdicts of the check aside, and counts them.
func (d *driver) discard(selects func(state.Probe) bool) (n int) {
	for i := range d.s.Probes {
		if p := &d.s.Probes[i]; !p.Discarded && !isManual(*p) && selects(*p) {
			p.Discarded = true
			n++
		}
	}
	return n
}

// note tells the user something, once, and keeps it for the result.
func (d *driver) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(d.s.Notes, note) {
		d.s.Notes = append(d.s.Notes, note)
		d.Observer.Noted(note)
	}
}
