package schedule

import (
	"cmp"
	"context"
	"io"
	"slices"
	"time"

	"github.com/git-culprit/git-culprit/bisect"
)

// A Task is something that probes find out. Only the loop's goroutine calls it.
type Task[R io.Closer] interface {
	// Plan says what to do next. It is called again after every result.
	Plan(ctx context.Context, slots []bisect.Slot) (bisect.Plan, error)
	// Begin makes the job for a probe of the last plan, in the slot with that index.
	Begin(ctx context.Context, probe bisect.Probe, slot int) (Job[R], error)
	// Patience is how many runs in a row may repeat earlier ones before the task counts as endless.
	Patience() int
}

// A Job is one probe. It is run, and then either recorded or dropped.
type Job[R io.Closer] interface {
	// Commit names what it tests, for people.
	Commit() string
	// Trial is the same for jobs that test the same thing.
	Trial() string
	// Run is called beside the loop. An error is trouble, and no verdict.
	Run(ctx context.Context, runner R) error
	Record(Conditions) error
	Drop()
}

// Conditions say how a job did run.
type Conditions struct {
	// Slot is an index, which counts from 0.
	Slot int
	// Alone says that no other job ran meanwhile.
	Alone bool
}

// Progress is what a search is doing right now.
type Progress struct {
	Remaining int
	Slots     []SlotProgress
}

// SlotProgress is what one slot is doing. Commit is empty unless it is probing.
type SlotProgress struct {
	Commit  string
	Purpose bisect.Purpose
	Since   time.Time
	// Opening slots wait for a worker.
	Opening bool
}

// A job is a Job in a slot.
type job[R io.Closer] struct {
	work   Job[R]
	probe  bisect.Probe
	began  time.Time
	cancel context.CancelFunc
	// Cancelled jobs give no verdict, and crowded ones had another beside them.
	cancelled, crowded bool
	// err is set by the work before it ends.
	err error
}

// Run works on a task until it has a conclusion or a remedy, or until limit probes are
// recorded if that is above 0. No probe is running when it returns.
func (p *Pool[R]) Run(ctx context.Context, task Task[R], limit int) error {
	for _, s := range p.slots {
		s.at = bisect.Target{} // It was in the last task's terms.
	}
	var failure error
	recorded := 0
	hasRoom := func(running int) bool { return limit == 0 || recorded+running < limit }
	for {
		plan, err := task.Plan(ctx, p.view())
		failure = cmp.Or(failure, err)
		if plan.Conclusion == nil {
			failure = cmp.Or(failure, context.Cause(ctx), p.guard.err(task.Patience()))
		}
		over := failure != nil || plan.Conclusion != nil || plan.Remedy != 0 || !hasRoom(0)
		// On a stop, a probe that has just ended still counts.
		p.cancelJobs(plan.Cancel, over && ctx.Err() == nil)
		if !over {
			failure = p.launchAll(ctx, task, plan.Start, hasRoom)
			if failure != nil {
				continue
			}
		}
		p.report(plan.Remaining)
		if over && len(p.busy()) == 0 {
			return failure
		}
		for _, id := range p.wait(ctx) {
			isRecorded, err := p.finish(ctx, p.slots[id-1])
			failure = cmp.Or(failure, err)
			if isRecorded {
				recorded++
			}
		}
	}
}

func (p *Pool[R]) cancelJobs(ids []int, all bool) {
	for _, s := range p.busy() {
		if all || slices.Contains(ids, s.id) {
			s.job.cancelled = true
			s.job.cancel()
		}
	}
}

// launchAll starts the probes that can start now. It fails if there is then nothing
// to wait for.
func (p *Pool[R]) launchAll(ctx context.Context, task Task[R], probes []bisect.Probe, hasRoom func(int) bool) error {
	for _, probe := range probes {
		if !hasRoom(len(p.busy())) {
			break
		}
		if err := p.launch(ctx, task, probe); err != nil {
			return err
		}
	}
	if len(p.busy()) == 0 && !p.isOpening() {
		return cmp.Or(p.trouble, ErrStuck)
	}
	return nil
}

// launch starts a probe if a slot can take it now. If none can, the task will ask again.
func (p *Pool[R]) launch(ctx context.Context, task Task[R], probe bisect.Probe) error {
	busy := p.busy()
	mustBeAlone := probe.Alone || slices.ContainsFunc(busy, func(s *slot[R]) bool { return s.job.probe.Alone })
	if len(busy) > 0 && mustBeAlone {
		return nil
	}
	s, err := p.slotFor(probe)
	if s == nil {
		return err
	}
	work, err := task.Begin(ctx, probe, s.index)
	if err != nil {
		return err
	}
	for _, other := range busy {
		other.job.crowded = true
	}
	ctx, cancel := context.WithCancel(ctx)
	j := &job[R]{work: work, probe: probe, began: time.Now(), cancel: cancel, crowded: len(busy) > 0}
	s.job = j
	s.at = probe.Target
	runner := s.runner
	p.options.Clock.Start(ctx, func() { j.err = work.Run(ctx, runner) }, s.id)
	return nil
}

// wait returns the slots whose work ends next. If ctx ends while no job runs, it returns none.
func (p *Pool[R]) wait(ctx context.Context) []int {
	if len(p.busy()) > 0 {
		ctx = context.WithoutCancel(ctx)
	}
	return p.options.Clock.Wait(ctx)
}

// finish deals with the end of a slot's work, and reports whether that recorded a probe.
func (p *Pool[R]) finish(ctx context.Context, s *slot[R]) (bool, error) {
	j := s.job
	if j == nil {
		p.opened(s)
		return false, nil
	}
	j.cancel()
	s.job = nil
	if j.err == nil && !j.cancelled {
		s.losses = 0
		p.guard.count(j.work.Trial())
		return true, j.work.Record(Conditions{Slot: s.index, Alone: !j.crowded})
	}
	j.work.Drop()
	switch {
	case ctx.Err() != nil:
	case p.isPassing(j.err):
		p.lost(s, j.err)
	case !j.cancelled:
		return false, j.err
	}
	return false, nil
}

func (p *Pool[R]) report(remaining int) {
	if p.options.Progressed == nil {
		return
	}
	progress := Progress{Remaining: remaining, Slots: make([]SlotProgress, p.options.Size.Width)}
	for _, s := range p.slots {
		if j := s.job; j != nil {
			progress.Slots[s.index] = SlotProgress{Commit: j.work.Commit(), Purpose: j.probe.Purpose, Since: j.began}
		} else if s.opening != nil {
			progress.Slots[s.index].Opening = true
		}
	}
	p.options.Progressed(progress)
}
