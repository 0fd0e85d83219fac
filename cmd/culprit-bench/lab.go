package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A lab is the temporary folder in which one row is measured.
type lab struct {
	*report
	options
	ctx context.Context
	dir string
	env []string
	// rng starts afresh for each row, so that choosing rows changes no figure.
	rng *rand.Rand
}

// inLab runs a row, and removes all that it made, after Ctrl-C too.
func inLab(o options, row row, r *report) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	dir, err := os.MkdirTemp("", "culprit-bench-")
	if !r.check(err) {
		return
	}
	o.trials = cmp.Or(o.trials, row.trials)
	r.printf("\n%s: %s (trials: %d)\n", row.name, row.title, o.trials)
	row.run(&lab{report: r, options: o, ctx: ctx, dir: dir, env: plainEnvironment(dir), rng: rand.New(rand.NewPCG(o.seed, 0))})
	if ctx.Err() != nil {
		r.err = errors.New("interrupted")
	}
	r.check(os.RemoveAll(dir))
}

// findProgram returns the absolute path of the git-culprit to measure.
func (l *lab) findProgram() string {
	self, _ := os.Executable()
	beside, _ := exec.LookPath(filepath.Join(filepath.Dir(self), "git-culprit"))
	path, err := exec.LookPath(cmp.Or(l.program, beside, "git-culprit"))
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		l.check(fmt.Errorf("find git-culprit: %w", err))
	}
	return path
}

// plainEnvironment hides the user's settings from both programs, and any variable
// that points git at the user's repository or make at its parent.
func plainEnvironment(dir string) []string {
	env := slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "GIT_") || strings.HasPrefix(v, "CULPRIT_") || strings.HasPrefix(v, "MAKEFLAGS=")
	})
	return append(env, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
		"XDG_CONFIG_HOME="+dir, "XDG_STATE_HOME="+dir)
}

func (l *lab) path(name string) string { return filepath.Join(l.dir, name) }

func (l *lab) write(name, content string) {
	l.check(os.WriteFile(l.path(name), []byte(content), 0o644))
}

// quoted is the path of a file in the lab, as a word for the shell.
func (l *lab) quoted(name string) string {
	return "'" + strings.ReplaceAll(l.path(name), "'", `'\''`) + "'"
}

func (l *lab) command(dir, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(l.ctx, name, args...)
	cmd.Dir, cmd.Env = dir, l.env
	// Let git-culprit end its probes.
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 10 * time.Second
	return cmd
}

// git runs git, and returns its trimmed output.
func (l *lab) git(dir string, args ...string) string {
	return strings.TrimSpace(l.succeed(l.command(dir, "git", args...)).stdout)
}

// succeed is measure for a command that must exit with 0.
func (l *lab) succeed(cmd *exec.Cmd) process {
	p := l.measure(cmd)
	l.check(p.failure())
	return p
}

// A cost is what a process took.
type cost struct {
	seconds float64
	// toName is the part of seconds until the answer was first shown.
	toName float64
	// megabytes is the peak memory of the process itself, or 0 where the system does not tell.
	megabytes float64
}

// A process is a command that has ended.
type process struct {
	cost
	args           []string
	code           int
	stdout, stderr string
}

// measure runs a command. Its exit code is no error.
func (l *lab) measure(cmd *exec.Cmd) process {
	var stdout strings.Builder
	var stderr progress
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	start := time.Now()
	if l.err != nil || !l.check(cmd.Start()) {
		return process{}
	}
	stopWatching := watchMemory(cmd.Process.Pid)
	err := cmd.Wait()
	c := cost{seconds: time.Since(start).Seconds(), megabytes: stopWatching()}
	c.toName = c.seconds
	if !stderr.named.IsZero() {
		c.toName = stderr.named.Sub(start).Seconds()
	}
	if _, exited := errors.AsType[*exec.ExitError](err); !exited && !l.check(err) {
		return process{}
	}
	return process{c, cmd.Args, cmd.ProcessState.ExitCode(), stdout.String(), stderr.text.String()}
}

// progress keeps what a command prints, and notes when it last named a likely culprit.
type progress struct {
	text  strings.Builder
	named time.Time
}

func (p *progress) Write(data []byte) (int, error) {
	if bytes.Contains(data, []byte("Likely: ")) {
		p.named = time.Now()
	}
	return p.text.Write(data)
}

// failure describes an exit code other than 0.
func (p process) failure() error {
	if p.code == 0 {
		return nil
	}
	return fmt.Errorf("%s: exit code %d: %s", strings.Join(p.args, " "), p.code, strings.TrimSpace(p.stderr+p.stdout))
}

// watchMemory follows the peak memory of one process, without its children, which
// only Linux tells, and only while the process lives. The result ends the watch.
func watchMemory(pid int) (stop func() float64) {
	done, result := make(chan struct{}), make(chan float64)
	go func() {
		var kilobytes float64
		for tick := time.Tick(20 * time.Millisecond); ; {
			select {
			case <-done:
				result <- kilobytes * 1024 / 1e6
				return
			case <-tick:
				status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
				if _, peak, ok := strings.Cut(string(status), "VmHWM:"); ok {
					_, _ = fmt.Sscan(peak, &kilobytes)
				}
			}
		}
	}()
	return func() float64 {
		close(done)
		return <-result
	}
}
