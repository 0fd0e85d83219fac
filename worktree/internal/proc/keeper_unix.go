//go:build unix

package proc

import (
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A keeper is this program, started again under another name, as the parent of
// one command. Being a process of its own lets it adopt that command's daemons
// and no others, pause them while we are stopped, and end them all even after we
// were killed.
const keeperName = "culprit-keeper"

const (
	lineFD = 3 // a socket: orders come in, and the report goes back

	// termGrace is how long processes get between SIGTERM and SIGKILL.
	termGrace = 700 * time.Millisecond
	// killGrace bounds the wait for those that even SIGKILL does not end.
	killGrace = 5 * time.Second
	// signalGrace is how much later than the command the keeper may get a signal
	// that is sent to every process, as at a shutdown or by a cluster.
	signalGrace = 200 * time.Millisecond
)

// An order tells the keeper how to go on. It starts the command that the first one names,
// and ends it when the line closes. Orders go as gobs, as JSON would change a string that is not UTF-8.
type order struct {
	Start Command
	// Unprivileged says that a keeper with a view is in a user namespace of its own.
	Unprivileged bool
	// Stalled says that the command's output is not being taken.
	Stalled bool
	// Printed says that it has just printed something.
	Printed bool
	End     bool
}

type report struct {
	Exit
	Interrupted bool
	Trouble     string
}

func init() {
	if len(os.Args) != 1 || os.Args[0] != keeperName {
		return
	}
	syscall.CloseOnExec(lineFD)
	line := os.NewFile(lineFD, "keeper")
	_ = gob.NewEncoder(line).Encode(keep(line)) // Nobody may be left to tell.
	syscall.Exit(0)
}

func keep(line *os.File) report {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	orders := make(chan order)
	go readOrders(line, orders)
	adoptOrphans()

	first := <-orders
	if first.End || len(signals) > 0 {
		return report{Interrupted: true}
	}
	command := first.Start
	if err := os.Chdir(cmp.Or(command.Dir, ".")); err != nil {
		return report{Trouble: err.Error()}
	}
	var watched []string
	if view := command.View; view != nil {
		if err := enterView(view, first.Unprivileged); err != nil {
			return report{Trouble: err.Error()}
		}
		watched = view.Watched
	}
	opened := watchOpens(watched)
	began := time.Now()
	pid, err := start(command)
	if err != nil {
		return startFailure(command.Args[0], err)
	}
	exited := make(chan Exit, 1)
	childless := make(chan struct{})
	go reap(pid, exited, childless)

	w := watch{
		limit: command.Limit, clock: stopwatch{last: began}, brake: brake{group: pid},
		exited: exited, orders: orders, signals: signals,
	}
	r := w.wait()
	if slices.Contains(endingSignals, syscall.Signal(r.Code-128)) {
		time.Sleep(signalGrace)
	}
	endAll(pid, childless)
	r.Opened = opened()
	r.Interrupted = r.Interrupted || len(signals) > 0
	return r
}

var endingSignals = []syscall.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGKILL}

func readOrders(line *os.File, orders chan<- order) {
	for decoder := gob.NewDecoder(line); ; {
		var next order
		if decoder.Decode(&next) != nil {
			orders <- order{End: true}
			return
		}
		orders <- next
	}
}

// A watch times a running command, and pauses it while the caller is stopped. Looking
// at the caller, where the caller could have told us, also catches SIGSTOP.
type watch struct {
	limit Limit
	clock stopwatch
	brake brake

	exited  <-chan Exit
	orders  <-chan order
	signals <-chan os.Signal
}

// wait returns when the command has exited or is to be ended.
func (w *watch) wait() report {
	defer w.brake.release()
	caller := os.Getppid()
	laps := time.NewTicker(lapTime)
	defer laps.Stop()
	var r report
	var latest order
	for {
		exited := false
		select {
		case r.Exit = <-w.exited:
			exited = true
		case latest = <-w.orders:
			r.Interrupted = latest.End
			if latest.Printed {
				w.clock.printed = w.clock.running
			}
		case <-w.signals:
			r.Interrupted = true
		case <-laps.C:
		}
		w.clock.lap(time.Now(), w.brake.isOn())
		r.Elapsed = w.clock.running
		r.Paused = w.clock.paused
		r.TimedOut = !exited && (w.clock.isPast(w.limit) || w.clock.isStuck(w.limit.Idle, cpuTime))
		switch {
		case exited || r.Interrupted || r.TimedOut:
			return r
		case latest.Stalled || isStopped(caller):
			w.brake.apply()
		default:
			w.brake.release()
		}
	}
}

// reap collects the command and every orphan.
func reap(command int, exited chan<- Exit, childless chan<- struct{}) {
	defer close(childless)
	for {
		var status syscall.WaitStatus
		var usage syscall.Rusage
		pid, err := syscall.Wait4(-1, &status, 0, &usage)
		if err != nil && !errors.Is(err, syscall.EINTR) {
			return
		}
		if pid != command {
			continue
		}
		exit := Exit{Code: status.ExitStatus()}
		exit.PeakMemory = int64(usage.Maxrss) //nolint:unconvert // It is narrower on 32-bit systems.
		if status.Signaled() {
			exit.Code = 128 + int(status.Signal())
		}
		if runtime.GOOS != "darwin" {
			exit.PeakMemory *= 1024
		}
		exited <- exit
	}
}

// endAll ends the command's process group and every orphan, politely at first.
func endAll(group int, childless <-chan struct{}) {
	_ = syscall.Kill(-group, syscall.SIGTERM)
	asked := map[int]bool{}
	for began := time.Now(); time.Since(began) < termGrace+killGrace; {
		select {
		case <-childless:
			if syscall.Kill(-group, 0) != nil {
				return
			}
			time.Sleep(5 * time.Millisecond)
		case <-time.After(10 * time.Millisecond):
		}
		force := time.Since(began) > termGrace
		for _, pid := range append(children(), -group) {
			if force {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			} else if home, _ := syscall.Getpgid(pid); pid > 0 && home != group && !asked[pid] {
				_ = syscall.Kill(pid, syscall.SIGTERM)
				asked[pid] = true
			}
		}
	}
}

func start(c Command) (int, error) {
	args := c.Args
	env := (&exec.Cmd{Env: c.Env}).Environ() // Of entries with one name, this keeps the last.
	// The program is looked for on the command's own PATH.
	if err := os.Setenv("PATH", searchPath(env)); err != nil {
		return 0, err
	}
	path, err := exec.LookPath(args[0])
	if err != nil && !errors.Is(err, exec.ErrDot) {
		return 0, err
	}
	attr := &syscall.ProcAttr{Env: env, Files: []uintptr{0, 1, 2}, Sys: childAttributes()}
	pid, err := syscall.ForkExec(path, args, attr)
	if errors.Is(err, syscall.ENOEXEC) {
		// A script without a #! line, which shells and git run too.
		return syscall.ForkExec(shell(), slices.Concat([]string{shell(), path}, args[1:]), attr)
	}
	return pid, err
}

func searchPath(env []string) string {
	for _, entry := range env {
		if path, found := strings.CutPrefix(entry, "PATH="); found {
			return path
		}
	}
	return ""
}

func startFailure(name string, err error) report {
	troubles := []syscall.Errno{
		syscall.EAGAIN, syscall.ENOMEM, syscall.ETXTBSY, syscall.EMFILE, syscall.ENFILE, syscall.E2BIG, syscall.EINVAL,
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok && slices.Contains(troubles, errno) {
		return report{Trouble: err.Error()}
	}
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		fmt.Fprintf(os.Stderr, "%s: not found\n", name)
		return report{Exit: Exit{Code: NotFound}}
	}
	fmt.Fprintf(os.Stderr, "cannot run %s: %v\n", name, err)
	return report{Exit: Exit{Code: CannotRun}}
}
