//go:build unix

package proc

import (
	"bytes"
	"testing"
	"time"
)

// lateReader takes no output at first, like a search that is stopped on another machine.
type lateReader struct {
	delay time.Duration
	got   bytes.Buffer
}

func (r *lateReader) Write(p []byte) (int, error) {
	time.Sleep(r.delay)
	r.delay = 0
	return r.got.Write(p)
}

func TestOutputThatNobodyTakesIsAPause(t *testing.T) {
	const timeout = 3 * time.Second
	out := &lateReader{delay: timeout + time.Second}
	exit, err := new(Runner).Run(t.Context(), Command{Args: Shell("head -c 1000000 /dev/zero"), Output: out, Limit: Limit{Usual: timeout}})
	if err != nil || exit.TimedOut || exit.Paused == 0 || out.got.Len() != 1_000_000 {
		t.Errorf("got %+v and %d bytes, %v", exit, out.got.Len(), err)
	}
}

func TestStopwatchLeavesOutPausesAndGaps(t *testing.T) {
	now := time.Now()
	clock := stopwatch{last: now}
	for _, lap := range []struct {
		length time.Duration
		paused bool
	}{{lapTime, false}, {lapTime, true}, {time.Hour, false}, {lapTime, false}} {
		now = now.Add(lap.length)
		clock.lap(now, lap.paused)
	}
	if clock.running != 2*lapTime || clock.paused != time.Hour+lapTime {
		t.Errorf("ran for %v and paused for %v", clock.running, clock.paused)
	}
}
