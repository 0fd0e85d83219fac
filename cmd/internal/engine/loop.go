package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"time"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/hint"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
)

// A task is a question that probes answer.
type task interface {
	// plan saves what was recorded, and says what to do next.
	plan(ctx context.Context, slots []bisect.Slot) (bisect.Plan, error)
	// code says what to check out for a target.
	code(bisect.Target) (worktree.Probe, error)
	// record takes a probe that has a verdict.
	record(bisect.Target, state.Probe) error
}

// A job is a probe in a slot.
type job struct {
	probe  bisect.Probe
	code   worktree.Probe
	began  time.Time
	cancel context.CancelFunc
	// cancelled jobs give no verdict, and crowded ones had another beside them.
	cancelled, crowded bool

	// The job's goroutine sets these before it ends.
	output  *state.Output
	subject string
	result  worktree.Result
}

// Progress is what a search is doing right now.
type Progress struct {
	Remaining int
	Slots     []SlotProgress
}

// SlotProgress is what one slot is doing. Commit is empty unless it is probing.
type SlotProgress struct {
	Commit, Purpose string
	Since           time.Time
	// Opening slots wait for a worker.
	Opening bool
}

// loop asks a task what to probe, hands that to free slots and records the
// results, until the task has a conclusion or a remedy, or until limit probes are
// recorded if that is above 0. No probe is running when it returns.
func (d *driver) loop(ctx context.Context, t task, limit int) error {
	p, err := d.openPool(ctx, limit)
	if err != nil {
		return err
	}
	recorded := 0
	for {
		plan, planErr := t.plan(ctx, p.view())
		if err == nil {
			err = planErr
		}
		if err == nil && ctx.Err() != nil && plan.Conclusion == nil {
			err = context.Cause(ctx)
		}
		over := err != nil || plan.Conclusion != nil || plan.Remedy != 0 || limit > 0 && recorded >= limit
		for _, s := range p.busy() {
			// On a stop, a probe that has just ended still counts.
			if over && ctx.Err() == nil || slices.Contains(plan.Cancel, s.id) {
				s.job.cancelled = true
				s.job.cancel()
			}
		}
		if !over {
			for _, probe := range plan.Start {
				if err == nil && (limit == 0 || recorded+len(p.busy()) < limit) {
					err = d.launch(ctx, t, probe)
				}
			}
			if err == nil && len(p.busy()) == 0 && !p.opening() {
				err = p.stuck()
			}
			if err != nil {
				continue
			}
		}
		d.Observer.Progressed(p.progress(plan.Remaining))
		if over && len(p.busy()) == 0 {
			return err
		}
		for _, e := range p.wait(ctx) {
			ok, trouble := d.finish(ctx, t, e)
			if ok {
				recorded++
			}
			if err == nil {
				err = trouble
			}
		}
	}
}

// launch starts a probe if a slot can take it now. If none can, the task will ask
// again.
func (d *driver) launch(ctx context.Context, t task, probe bisect.Probe) error {
	p := d.pool
	busy := p.busy()
	if len(busy) > 0 && (probe.Alone || slices.ContainsFunc(busy, func(s *slot) bool { return s.job.probe.Alone })) {
		return nil
	}
	s, err := p.slotFor(probe)
	if s == nil {
		return err
	}
	j := &job{probe: probe, began: time.Now(), crowded: len(busy) > 0}
	if j.code, err = t.code(probe.Target); err != nil {
		return err
	}
	j.code.Clean = probe.Clean || d.s.Settings.Fresh
	if j.output, err = d.store.CreateOutput(d.s.ID, j.code.Commit); err != nil {
		return err
	}
	for _, other := range busy {
		other.job.crowded = true
	}
	ctx, j.cancel = context.WithCancel(ctx)
	s.job, s.at = j, probe.Target
	go func(r runner) { p.events <- event{slot: s, err: d.probe(ctx, r, s.index, j)} }(s.runner)
	return nil
}

// probe runs in a goroutine of its own.
func (d *driver) probe(ctx context.Context, r runner, index int, j *job) (err error) {
	described := make(chan struct{})
	go func() {
		defer close(described)
		if info, err := d.repo.Commits(ctx, j.code.Commit); err == nil {
			j.subject = info[0].Subject
		}
	}()
	out := io.Writer(j.output)
	if echo := d.Observer.Output(index); echo != nil {
		defer echo.Close()
		out = io.MultiWriter(out, echo)
	}
	j.result, err = r.Run(ctx, j.code, out)
	<-described
	return errors.Join(err, j.output.Close())
}

// finish deals with an event, and reports whether that recorded a probe.
func (d *driver) finish(ctx context.Context, t task, e event) (bool, error) {
	s, j := e.slot, e.slot.job
	if j == nil {
		d.pool.opened(e)
		return false, nil
	}
	j.cancel()
	s.job = nil
	if e.err != nil || j.cancelled {
		_ = j.output.Remove() // Otherwise it goes with the session.
		switch {
		case ctx.Err() != nil:
			return false, nil
		case errors.Is(e.err, worktree.ErrDisturbed):
			d.pool.lost(s, e.err)
			return false, nil
		case j.cancelled:
			return false, nil
		case errors.As(e.err, new(*worktree.SubmoduleError)) && j.code.Onto == "":
			return false, hint.With(e.err, fmt.Sprintf("if it is gone for good: git culprit skip --session %s %s", d.s.ID, text.Short(j.code.Commit)))
		}
		return false, e.err
	}
	if aborts(&d.s.Settings, j.result) {
		return false, hint.With(fmt.Errorf("exit code %d on %s is one of --abort-on", j.result.ExitCode, text.Short(j.code.Commit)),
			"its output is in "+filepath.Join(d.store.OutputDir(d.s.ID), j.output.Name()))
	}

	p := judge(&d.s.Settings, j.result)
	p.Commit, p.Onto, p.Subject, p.Purpose, p.Output = j.code.Commit, j.code.Onto, j.subject, string(j.probe.Purpose), j.output.Name()
	p.Slot, p.After, p.Alone, p.Outside = s.index, string(s.last), !j.crowded, s.outside || d.s.Outside
	s.losses, s.last = 0, lastVerdict(s.last, p)
	return true, t.record(j.probe.Target, p)
}

// lastVerdict is a worktree's last pass or failure once it has run p.
func lastVerdict(before bisect.Verdict, p state.Probe) bisect.Verdict {
	switch {
	case p.Cause == state.Unrunnable:
		return bisect.Bad
	case p.Verdict == string(bisect.Skip):
		return before
	}
	return bisect.Verdict(p.Verdict)
}
