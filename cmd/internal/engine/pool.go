package engine

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
)

// maxLosses is how often in a row a slot is opened again after trouble.
const maxLosses = 3

// A slot runs one probe at a time. Only the loop's goroutine touches it.
type slot struct {
	// id is what strategies call it, and index what users and sessions do.
	id, index int
	// outside is the extra slot that tries the check away from the git folder.
	outside bool
	open    opener

	runner  runner // nil while opening, and once given up
	opening bool
	// drop calls off the opening of a slot that is not needed after all.
	drop    context.CancelFunc
	dropped bool
	losses  int
	job     *job
	at      bisect.Target
	last    bisect.Verdict
}

// An event is a slot that has finished opening, or finished its job.
type event struct {
	slot   *slot
	runner runner
	err    error
}

// A pool is a session's slots. They stay open from one task to the next.
type pool struct {
	*driver
	ctx    context.Context //nolint:containedctx // Slots live as long as the pool.
	cancel context.CancelFunc
	slots  []*slot
	// width is how many of the slots are dealt, and need how many are wanted. If
	// that is fewer, those that are ready first are kept.
	width, need int
	events      chan event
	// trouble is why a slot was last given up.
	trouble error
	// closing waits for runners to close, which a link that hangs can make slow.
	closing sync.WaitGroup
}

// openPool gets slots ready for a task that will run at most limit probes.
func (d *driver) openPool(ctx context.Context, limit int) (*pool, error) {
	t := &d.s.Settings
	need := t.Jobs
	if limit > 0 {
		need = min(need, limit)
	}
	if measuresMachine(t) {
		need = 1
	}
	width := max(need, min(t.Jobs, len(t.Launchers)))
	if d.pool != nil && (d.pool.width != width || d.pool.need != need) {
		d.closePool()
	}
	if d.pool != nil {
		for _, s := range d.pool.slots {
			s.at = bisect.Target{} // It was in the last task's terms.
		}
		return d.pool, nil
	}
	open, err := d.opener(false)
	if err != nil {
		return nil, err
	}
	p := &pool{driver: d, width: width, need: need, events: make(chan event, width+1)}
	p.ctx, p.cancel = context.WithCancel(ctx)
	last, hasRun := lastSlot(d.s)
	for index := range width {
		s := &slot{id: index + 1, index: index, open: open}
		for _, probe := range d.s.Probes {
			if probe.Slot == index && !isManual(probe) && probe.Outside == d.s.Outside {
				s.last = lastVerdict(s.last, probe)
			}
		}
		p.slots = append(p.slots, s)
		// Measurements are only comparable on the machine that took the others.
		if !hasRun || !measuresMachine(t) || index == last%width {
			p.reopen(s)
		}
	}
	d.pool = p
	return p, nil
}

// lastSlot returns the slot of the newest run that counts.
func lastSlot(s *state.Session) (int, bool) {
	for _, p := range slices.Backward(s.Probes) {
		if counts(s, p) {
			return p.Slot, true
		}
	}
	return 0, false
}

// closePool lets go of the slots. Their worktrees stay warm.
func (d *driver) closePool() {
	p := d.pool
	if p == nil {
		return
	}
	d.pool = nil
	for p.cancel(); p.opening(); {
		e := <-p.events
		e.slot.runner, e.slot.opening = e.runner, false
	}
	for _, s := range p.slots {
		p.release(s)
	}
	p.closing.Wait()
}

func (p *pool) release(s *slot) {
	if r := s.runner; r != nil {
		s.runner = nil
		p.closing.Go(func() { _ = r.Close() }) // No verdict depends on it.
	}
}

func (p *pool) reopen(s *slot) {
	old := s.runner
	s.runner, s.opening, s.at = nil, true, bisect.Target{}
	ctx, drop := context.WithCancel(p.ctx)
	s.drop = drop
	go func() {
		if old != nil {
			_ = old.Close() // It is known to be broken.
		}
		r, err := s.open(ctx, s.index)
		if err != nil {
			r = nil
		}
		p.events <- event{slot: s, runner: r, err: err}
	}()
}

func (p *pool) opened(e event) {
	switch e.slot.runner, e.slot.opening = e.runner, false; {
	case e.slot.dropped:
		p.release(e.slot)
	case e.err != nil && p.ctx.Err() == nil:
		p.lost(e.slot, e.err)
	case p.need < p.width && len(p.view()) >= p.need:
		for _, s := range p.slots {
			if s.opening {
				s.dropped = true
				s.drop()
			}
		}
	}
}

// lost opens a slot again if that may help, and else gives it up.
func (p *pool) lost(s *slot, err error) {
	if s.losses++; s.losses <= maxLosses && errors.Is(err, worktree.ErrDisturbed) {
		p.Observer.Noted(fmt.Sprintf("Slot %d starts again: %v.", s.index, err))
		p.reopen(s)
		return
	}
	p.release(s)
	if p.trouble = err; p.opening() || len(p.view()) > 0 {
		p.Observer.Noted(fmt.Sprintf("Going on without slot %d: %v.", s.index, err))
	}
}

// stuck says why nothing runs although the task is not over.
func (p *pool) stuck() error {
	if p.trouble != nil {
		return p.trouble
	}
	return errors.New("the search has nothing to probe and no conclusion, which is a bug in git-culprit")
}

func (p *pool) opening() bool {
	return slices.ContainsFunc(p.slots, func(s *slot) bool { return s.opening })
}

func (p *pool) busy() []*slot {
	return slices.DeleteFunc(slices.Clone(p.slots), func(s *slot) bool { return s.job == nil })
}

// view shows a strategy the slots that are ready or soon will be, so that it
// spaces its probes for all of them: cancelled jobs count as over, and local slots
// as open.
func (p *pool) view() []bisect.Slot {
	var view []bisect.Slot
	for _, s := range p.slots[:p.width] {
		if s.runner == nil && (!s.opening || len(p.s.Settings.Launchers) > 0) {
			continue
		}
		v := bisect.Slot{ID: s.id, At: s.at, Last: s.last}
		if s.job != nil && !s.job.cancelled {
			v.Running = &s.job.probe
		}
		view = append(view, v)
	}
	return view
}

// slotFor returns the free slot whose checkout is nearest, which keeps builds
// incremental. It returns nil if the probe has to wait.
func (p *pool) slotFor(probe bisect.Probe) (*slot, error) {
	slots := p.slots[:p.width]
	if probe.Elsewhere {
		if len(p.slots) == p.width {
			open, err := p.opener(true)
			if err != nil {
				return nil, err
			}
			p.slots = append(p.slots, &slot{id: p.width + 1, outside: true, open: open})
			p.reopen(p.slots[p.width])
		}
		slots = p.slots[p.width:]
	}
	var best *slot
	nearest := math.MaxInt
	for _, s := range slots {
		distance := math.MaxInt - 1
		if s.at.Commit != bisect.None {
			distance = int(max(s.at.Commit-probe.Commit, probe.Commit-s.at.Commit))
		}
		if s.runner != nil && s.job == nil && (probe.Slot == 0 || probe.Slot == s.id) && distance < nearest {
			best, nearest = s, distance
		}
	}
	return best, nil
}

// wait returns the next event with any that came along with it. If ctx ends while
// no job runs, it returns none.
func (p *pool) wait(ctx context.Context) []event {
	done := ctx.Done()
	if len(p.busy()) > 0 {
		done = nil
	}
	var events []event
	select {
	case e := <-p.events:
		events = append(events, e)
	case <-done:
	}
	for len(p.events) > 0 {
		events = append(events, <-p.events)
	}
	return events
}

func (p *pool) progress(remaining int) Progress {
	progress := Progress{Remaining: remaining, Slots: make([]SlotProgress, p.width)}
	for _, s := range p.slots {
		if s.job != nil {
			progress.Slots[s.index] = SlotProgress{Commit: s.job.code.Commit, Purpose: string(s.job.probe.Purpose), Since: s.job.began}
		} else if s.opening {
			progress.Slots[s.index].Opening = true
		}
	}
	return progress
}
