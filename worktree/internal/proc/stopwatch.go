package proc

import (
	"fmt"
	"io"
	"time"
)

const (
	// lapTime is how often a stopwatch is read.
	lapTime = 50 * time.Millisecond
	// longestLap is the longest delay between two readings that a busy machine
	// explains. After a longer one, the reader itself was stopped or asleep.
	longestLap = time.Second
	// harmlessPause is the longest pause that a command is taken to survive. Its own
	// time limits run on meanwhile, and mocha gives a test two seconds.
	harmlessPause = 2 * time.Second
)

// A Limit is how long a command may run. Pauses do not count.
type Limit struct {
	// Usual is 0 for none.
	Usual time.Duration
	// Longest, if set, is how long it may go on while it prints: until it has been silent for half
	// of Usual.
	Longest time.Duration
	// Idle, if set, is how long it may neither print nor compute. Only Linux can tell that.
	Idle time.Duration
}

// A stopwatch splits the time since a command started into the time for which it
// could run and the time for which it could not.
type stopwatch struct {
	running, paused time.Duration
	last            time.Time
	// printed is what running was when the command last printed.
	printed time.Duration
	// looked is what it was when the command was last seen to compute, and used its CPU time then.
	looked, used time.Duration
}

func (s *stopwatch) isPast(limit Limit) bool {
	goesOn := s.running < limit.Longest && s.running-s.printed < limit.Usual/2
	return limit.Usual > 0 && s.running >= limit.Usual && !goesOn
}

// busyShare is the least part of a core that counts as computing. A loop that polls takes less.
const busyShare = 0.01

// isStuck reports that the command has been silent for so long, and has hardly computed since the
// last look. It looks once in that time.
func (s *stopwatch) isStuck(idle time.Duration, cpuTime func() (used time.Duration, isKnown bool)) bool {
	if idle == 0 || s.running-s.looked < idle {
		return false
	}
	used, isKnown := cpuTime()
	hasComputed := (used - s.used).Abs().Seconds() > busyShare*idle.Seconds()
	s.looked = s.running
	s.used = used
	return isKnown && !hasComputed && s.running-s.printed >= idle
}

// A tellingWriter tells that there is output, at most once a lap.
type tellingWriter struct {
	out  io.Writer
	tell func()
	told time.Time
}

func (w *tellingWriter) Write(p []byte) (int, error) {
	if time.Since(w.told) > lapTime {
		w.told = time.Now()
		w.tell()
	}
	return w.out.Write(p)
}

// lap counts the time since the last reading.
func (s *stopwatch) lap(now time.Time, wasPaused bool) {
	passed := now.Sub(s.last)
	if wasPaused || passed > longestLap {
		s.paused += passed
	} else {
		s.running += passed
	}
	// On Linux and macOS, only the wall clock goes on while the machine sleeps.
	asleep := now.Round(0).Sub(s.last.Round(0)) - passed
	if asleep > longestLap {
		s.paused += asleep
	}
	s.last = now
}

// trust returns the exit, or an [ErrInterrupted] for a failure that a pause may have
// caused. A test with a time limit of its own fails as soon as it wakes up.
func trust(exit Exit) (Exit, error) {
	failed := exit.Code != 0 || exit.TimedOut
	if failed && exit.Paused > harmlessPause {
		return Exit{}, pauseError(exit.Paused)
	}
	return exit, nil
}

type pauseError time.Duration

func (e pauseError) Error() string {
	return fmt.Sprintf("it failed after a pause of %v", time.Duration(e).Round(time.Second))
}

func (pauseError) Unwrap() error { return ErrInterrupted }
