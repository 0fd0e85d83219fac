package main

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"
)

const pauseTimeout = 4 * time.Second

// waitsOnce makes the first run on a good commit start a daemon, wait for $BOX/go, and
// exit with the code in that file.
const waitsOnce = `
if test $(cat n) -lt 40 && mkdir "$BOX/once"; then
	setsid sh -c 'touch "$BOX/waiting"; exec sleep 777' &
	until test -s "$BOX/go"; do sleep 0.05; done
	exit $(cat "$BOX/go")
fi
`

func TestFaultPause(t *testing.T) {
	const check = "test $(cat n) -lt 40"
	limit := pauseTimeout.String()
	inCheck := []string{"--timeout", limit, "-x", waitsOnce + check}
	inBuild := []string{"--build-timeout", limit, "--build", waitsOnce, "-x", check}
	for _, tc := range []struct {
		name   string
		signal syscall.Signal
		// keepers says that the signal reaches every process, as a cluster's does.
		keepers bool
		args    []string
		// exitCode is that of the paused command.
		exitCode int
	}{
		{name: "Ctrl-Z", signal: syscall.SIGTSTP, args: inCheck},
		{name: "all are frozen", signal: syscall.SIGSTOP, keepers: true, args: inCheck},
		{name: "in the build", signal: syscall.SIGSTOP, args: inBuild},
		{name: "the pause fails the check", signal: syscall.SIGTSTP, args: inCheck, exitCode: 1},
	} {
		t.Run(tc.name, func(t *testing.T) {
			b := newSandbox(t)
			untouched := b.watch()
			p := b.search(append([]string{"c0..c64"}, tc.args...)...)
			p.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			b.must(p.Start())
			defer p.Process.Kill() //nolint:errcheck // It has ended, unless the test failed.
			b.await("waiting")

			b.must(syscall.Kill(-p.Process.Pid, tc.signal))
			b.awaitStopped()
			b.signalKeepers(tc.keepers, syscall.SIGSTOP)
			time.Sleep(pauseTimeout + time.Second/2)
			b.signalKeepers(tc.keepers, syscall.SIGCONT)
			b.must(syscall.Kill(-p.Process.Pid, syscall.SIGCONT))
			b.shell(fmt.Sprint("echo ", tc.exitCode, ` >"$BOX/go"`))

			for _, probe := range b.wantCulprit(p, 40).Probes {
				if probe.Seconds > pauseTimeout.Seconds() {
					t.Errorf("the pause was measured: %+v", probe)
				}
			}
			if repeated := strings.Contains(p.stderr.String(), "failed after a pause"); repeated != (tc.exitCode != 0) {
				t.Errorf("only a run that fails is to be repeated:\n%s", &p.stderr)
			}
			untouched()
		})
	}
}

func TestFaultKilledWhilePaused(t *testing.T) {
	b := newSandbox(t)
	p := b.search("c0..c64", "-x", waitsOnce+"test $(cat n) -lt 40")
	b.must(p.Start())
	b.await("waiting")
	b.must(p.Process.Signal(syscall.SIGSTOP))
	b.awaitStopped()
	b.must(p.Process.Kill())
	_ = p.Wait()
	b.eventually("all processes end", func() bool { return len(b.processes()) == 0 })
}

func (b *sandbox) signalKeepers(wanted bool, signal syscall.Signal) {
	for pid, args := range b.processes() {
		if wanted && strings.HasPrefix(args, "culprit-keeper") {
			b.must(syscall.Kill(pid, signal))
		}
	}
}

// awaitStopped waits until nothing but the keepers can run.
func (b *sandbox) awaitStopped() {
	b.eventually("the check and its daemon stop", func() bool {
		for pid, args := range b.processes() {
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
			// A shell whose child was stopped before its exec shows as D.
			held := strings.Contains(string(status), "State:\tT") || strings.Contains(string(status), "State:\tD")
			if !held && !strings.HasPrefix(args, "culprit-keeper") {
				return false
			}
		}
		return true
	})
}

func (b *sandbox) eventually(what string, holds func() bool) {
	b.Helper()
	for began := time.Now(); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Since(began) > time.Minute {
			b.Fatalf("waited in vain until %s: %v", what, b.processes())
		}
	}
}
