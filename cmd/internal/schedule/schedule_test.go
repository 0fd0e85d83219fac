package schedule

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/git-culprit/git-culprit/bisect"
)

var errHiccup = errors.New("hiccup")

// A machine is a runner that counts how many of its kind are open.
type machine struct{ open *atomic.Int32 }

func (m machine) Close() error {
	m.open.Add(-1)
	return nil
}

// A list is a task that wants each of its probes once. A probe takes as many seconds as
// the number of its commit.
type list struct {
	wanted []bisect.Probe
	// enough, if set, ends the task after so many results.
	enough  int
	hiccups atomic.Int32
	// forgetful tasks want a probe again once all have run.
	forgetful bool
	recorded  int

	ran     map[bisect.Commit]Conditions
	dropped int
}

func (l *list) Plan(_ context.Context, slots []bisect.Slot) (bisect.Plan, error) {
	if len(l.ran) == cmp.Or(l.enough, len(l.wanted)) {
		return bisect.Plan{Conclusion: &bisect.Conclusion{}}, nil
	}
	isTaken := func(p bisect.Probe) bool {
		_, done := l.ran[p.Commit]
		return done || slices.ContainsFunc(slots, func(s bisect.Slot) bool { return s.Running != nil && *s.Running == p })
	}
	return bisect.Plan{Start: slices.DeleteFunc(slices.Clone(l.wanted), isTaken)}, nil
}

func (*list) Patience() int { return 5 }

func (l *list) Begin(_ context.Context, p bisect.Probe, _ int) (Job[machine], error) {
	return nap{l, p.Commit}, nil
}

type nap struct {
	list   *list
	commit bisect.Commit
}

func (n nap) Commit() string { return "" }
func (n nap) Trial() string  { return strconv.Itoa(int(n.commit)) }
func (n nap) Drop()          { n.list.dropped++ }

func (n nap) Run(ctx context.Context, _ machine) error {
	if n.list.hiccups.Add(-1) >= 0 {
		return errHiccup
	}
	select {
	case <-time.After(time.Duration(n.commit) * time.Second):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (n nap) Record(c Conditions) error {
	n.list.recorded++
	n.list.ran[n.commit] = c
	if n.list.forgetful && len(n.list.ran) == len(n.list.wanted) {
		clear(n.list.ran)
	}
	return nil
}

func listOf(commits ...bisect.Commit) *list {
	l := &list{ran: map[bisect.Commit]Conditions{}}
	for _, c := range commits {
		l.wanted = append(l.wanted, bisect.Probe{Target: bisect.Target{Commit: c}})
	}
	return l
}

// work runs a task on a fake clock, with a deadline of an hour, and returns how long it took.
func work(t *testing.T, task *list, slots, limit int) (took time.Duration, err error) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		var open atomic.Int32
		opener := func(context.Context, int) (machine, error) {
			open.Add(1)
			return machine{&open}, nil
		}
		pool, _ := Open(ctx, Options[machine]{
			Size:    Size{Width: slots, Need: slots},
			Opener:  func(int) (Opener[machine], error) { return opener, nil },
			Passing: func(err error) bool { return errors.Is(err, errHiccup) },
		})
		began := time.Now()
		err = pool.Run(ctx, task, limit)
		took = time.Since(began)
		pool.Close()
		if open.Load() != 0 {
			t.Errorf("%d runners were left open", open.Load())
		}
	})
	return took, err
}

func TestProbesRunSideBySideUnlessTheyMustBeAlone(t *testing.T) {
	task := listOf(1, 2, 3, 4)
	task.wanted[2].Alone = true
	task.wanted[3].Alone = true
	task.wanted[3].Place = 1
	took, err := work(t, task, 3, 0)
	if err != nil || took != (2+3+4)*time.Second {
		t.Errorf("it took %v: %v", took, err)
	}
	if task.ran[1].Alone || task.ran[2].Alone || !task.ran[3].Alone {
		t.Errorf("the conditions were %+v", task.ran)
	}
}

func TestAConclusionCancelsWhatStillRuns(t *testing.T) {
	task := listOf(1, 50)
	task.enough = 1
	if took, err := work(t, task, 2, 0); err != nil || took != time.Second || task.dropped != 1 {
		t.Errorf("it took %v and dropped %d: %v", took, task.dropped, err)
	}
}

func TestALimitStartsNoProbeTooMany(t *testing.T) {
	task := listOf(1, 2, 3, 4)
	if _, err := work(t, task, 4, 2); err != nil || len(task.ran) != 2 || task.dropped != 0 {
		t.Errorf("%d ran and %d were dropped: %v", len(task.ran), task.dropped, err)
	}
}

func TestTroubleIsNoResult(t *testing.T) {
	for hiccups, want := range map[int32]error{maxLosses: nil, maxLosses + 1: errHiccup} {
		task := listOf(1)
		task.hiccups.Store(hiccups)
		_, err := work(t, task, 1, 0)
		if !errors.Is(err, want) || (len(task.ran) == 1) != (want == nil) {
			t.Errorf("after %d hiccups %d ran: %v", hiccups, len(task.ran), err)
		}
	}
}

func TestAStopKeepsWhatHasEnded(t *testing.T) {
	task := listOf(1, 5000)
	if _, err := work(t, task, 2, 0); !errors.Is(err, context.DeadlineExceeded) || len(task.ran) != 1 {
		t.Errorf("%d ran: %v", len(task.ran), err)
	}
}

func TestAPlanWithNothingToDoIsAnError(t *testing.T) {
	task := listOf(1)
	task.enough = 2
	if _, err := work(t, task, 1, 0); !errors.Is(err, ErrStuck) {
		t.Errorf("got %v", err)
	}
}

func TestATaskThatGoesInCirclesIsEnded(t *testing.T) {
	task := listOf(1, 2)
	task.forgetful = true
	if _, err := work(t, task, 1, 0); !errors.Is(err, ErrEndless) || task.recorded != 2+task.Patience() {
		t.Errorf("after %d runs: %v", task.recorded, err)
	}
}
