package remote

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"time"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/git-culprit/git-culprit/cmd/internal/project"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

const (
	// maxBanner is how much may come before the greeting.
	maxBanner = 1 << 20
	// maxSaid is how much of a launcher's last words is kept.
	maxSaid = 2 << 10
	// termGrace is how long a launcher gets between SIGTERM and SIGKILL.
	termGrace = 2 * time.Second
)

// A Launcher starts workers.
type Launcher struct {
	// Command is split into words as by a shell, but no shell runs it.
	Command string
	// WorkerPath is the program on the other machine, or "" for git-culprit.
	WorkerPath string
	// Project says how workers set up their probes.
	Project project.Options
}

// Check returns an error if the command cannot be read.
func (l Launcher) Check() error {
	_, err := l.args(0)
	return err
}

func (l Launcher) args(slot int) ([]string, error) {
	words, err := fields(l.Command, append(os.Environ(), "CULPRIT_SLOT="+strconv.Itoa(slot)))
	if err == nil && len(words) == 0 {
		err = errors.New("it is empty")
	}
	if err != nil {
		return nil, fmt.Errorf("read launcher %q: %w", l.Command, err)
	}
	return append(words, cmp.Or(l.WorkerPath, "git-culprit"), "worker"), nil
}

// fields splits a command into words and expands them. It runs nothing, and unlike
// shell.Fields makes an error of a process substitution.
func fields(command string, env []string) ([]string, error) {
	var words []*syntax.Word
	for word, err := range syntax.NewParser().WordsSeq(strings.NewReader(command)) {
		if err != nil {
			return nil, err
		}
		words = append(words, word)
	}
	return expand.Fields(&expand.Config{
		Env:       expand.ListEnviron(env...),
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return "", errors.New("unexpected process substitution") },
	}, words...)
}

// A process is a running launcher.
type process struct {
	cmd           *exec.Cmd
	stdin, stdout *os.File
	said          transcript
	exited        chan struct{}
}

func (l Launcher) start(slot int, dir string, env []string) (*process, error) {
	args, err := l.args(slot)
	if err != nil {
		return nil, err
	}
	// These pipes are our own, as Wait would close those of exec before they are read.
	theirIn, stdin, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirIn.Close()
	stdout, theirOut, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, stdin.Close())
	}
	defer theirOut.Close()

	p := &process{cmd: exec.Command(args[0], args[1:]...), stdin: stdin, stdout: stdout, exited: make(chan struct{})} //nolint:noctx // end ends it, politely first.
	p.cmd.Dir, p.cmd.Env = dir, append(env, "CULPRIT_SLOT="+strconv.Itoa(slot))
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = theirIn, theirOut, &p.said
	p.cmd.SysProcAttr = launcherAttributes()
	// A connection that ssh keeps for later holds on to standard error.
	p.cmd.WaitDelay = 200 * time.Millisecond
	if err := p.cmd.Start(); err != nil {
		return nil, errors.Join(fmt.Errorf("start launcher %q: %w", l.Command, err), stdin.Close(), stdout.Close())
	}
	go func() {
		_ = p.cmd.Wait() // How a launcher exits says nothing about a probe.
		close(p.exited)
	}()
	return p, nil
}

// end stops the launcher and what it started here, unless it is gone already.
func (p *process) end() {
	_ = p.stdin.Close()
	for _, force := range []bool{false, true} {
		if !p.exitsWithin(0) {
			endGroup(p.cmd.Process, force)
			p.exitsWithin(termGrace)
		}
	}
	_ = p.stdout.Close()
}

func (p *process) exitsWithin(limit time.Duration) bool {
	select {
	case <-p.exited:
	case <-time.After(limit):
	}
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// lastWords returns how the launcher exited, if it did, and what it said.
func (p *process) lastWords() string {
	words := "it closed its output"
	if p.exitsWithin(time.Second) {
		words = p.cmd.ProcessState.String()
	}
	if said := p.said.String(); said != "" {
		return said + " (" + words + ")"
	}
	return words
}

// awaitGreeting reads past any banner, which it keeps with what the launcher said.
func (p *process) awaitGreeting(in *bufio.Reader) error {
	for total := 0; total < maxBanner; {
		line, err := in.ReadSlice('\n')
		total += len(line)
		before, version, greeted := strings.Cut(strings.TrimSuffix(string(line), "\n"), greeting)
		switch {
		case !greeted:
			_, _ = p.said.Write(line)
		case before != "" || strings.HasSuffix(version, "\r"):
			return errors.New("it changes the worker's output; use it without a terminal (-t, --pty) or labels")
		case version != strconv.Itoa(protocol):
			return fmt.Errorf("the git-culprit there speaks protocol %.20q and this one %d; install the same version on both machines", version, protocol)
		default:
			p.said.reset()
			return nil
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
	return fmt.Errorf("it printed %d bytes that are not from a worker, ending in: %s", maxBanner, &p.said)
}

// A transcript keeps the end of what is written to it.
type transcript struct {
	mu   sync.Mutex
	tail []byte
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.tail = append(t.tail, p...)
	t.tail = t.tail[max(0, len(t.tail)-maxSaid):]
	return len(p), nil
}

func (t *transcript) reset() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.tail = nil
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return printable(string(t.tail))
}

// printable makes another machine's text safe for a terminal.
func printable(s string) string { return strings.TrimSpace(strings.Join(text.Lines(s), "\n")) }
