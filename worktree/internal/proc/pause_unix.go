//go:build unix

package proc

import (
	"io"
	"slices"
	"syscall"
	"time"
)

// A brake pauses all processes of a command. They are in a session of their own, so
// Ctrl-Z does not reach them.
type brake struct {
	group int
	// stopped lists process groups and processes, each parent before its children.
	stopped []int
}

func (b *brake) isOn() bool { return len(b.stopped) > 0 }

// apply stops the command's group, and then the processes that left it. It looks
// again until none is new, as a process may start another before it stops.
func (b *brake) apply() {
	if b.isOn() {
		return
	}
	for found := []int{-b.group}; len(found) > 0; {
		for _, pid := range found {
			_ = syscall.Kill(pid, syscall.SIGSTOP)
		}
		b.stopped = append(b.stopped, found...)
		found = slices.DeleteFunc(descendants(), func(pid int) bool { return slices.Contains(b.stopped, pid) })
	}
}

// release continues children first, so that no shell sees a job of its own stopped.
func (b *brake) release() {
	for _, pid := range slices.Backward(b.stopped) {
		_ = syscall.Kill(pid, syscall.SIGCONT)
	}
	b.stopped = nil
}

// A stallWriter reports when a write blocks, and when it goes on. That is how a
// worker learns that its search was stopped: nobody reads the output any more.
type stallWriter struct {
	out    io.Writer
	report func(stalled bool)
}

func (w *stallWriter) Write(p []byte) (int, error) {
	reported := make(chan struct{})
	timer := time.AfterFunc(stallTime, func() {
		w.report(true)
		close(reported)
	})
	n, err := w.out.Write(p)
	if !timer.Stop() {
		<-reported
		w.report(false)
	}
	return n, err
}

const stallTime = 500 * time.Millisecond
