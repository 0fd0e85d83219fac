// Package git is the only code that runs git. It parses plumbing only, so the
// user's configuration cannot change what it reads, and it fires no hooks.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/git-culprit/git-culprit/worktree/internal/proc"
)

// safeguards keep our calls from running the user's hooks, starting anything in
// the background, or writing to what worktrees share.
var safeguards = func() []string {
	settings := []string{
		"core.hooksPath=" + os.DevNull, "core.fsmonitor=", "gc.auto=0", "maintenance.auto=false",
		"rerere.enabled=false", "submodule.recurse=false", "color.ui=false", "log.showSignature=false",
		"core.longpaths=true", // On Windows, a probe's paths are longer than the checkout's.
	}
	for event := range strings.FieldsSeq(`post-checkout post-index-change reference-transaction
		pre-merge-commit prepare-commit-msg commit-msg post-commit post-merge`) {
		settings = append(settings, "hook."+event+".enabled=false")
	}
	return configArgs(settings...)
}()

func configArgs(settings ...string) []string {
	var args []string
	for _, s := range settings {
		args = append(args, "-c", s)
	}
	return args
}

// A runner knows where and how to call git. Its methods return changed copies.
type runner struct {
	dir     string
	version version
	options []string // git's own, before the subcommand
	muted   []string // more of them, which turn off hooks
	env     []string
	stdin   io.Reader
	hold    *os.File
	private privateObjects
	// sheltered calls are short and take locks that the user's git needs too, so
	// no signal meant for us may end them halfway.
	sheltered bool
	// strict calls fail if git prints an error, even if it exits with 0.
	strict bool
}

func (r runner) with(options ...string) runner {
	r.options = append(r.options[:len(r.options):len(r.options)], options...)
	return r
}

func (r runner) setting(settings ...string) runner { return r.with(configArgs(settings...)...) }

func (r runner) withEnv(env ...string) runner {
	r.env = append(r.env[:len(r.env):len(r.env)], env...)
	return r
}

// offline calls fetch nothing, and fail for what a partial clone lacks.
func (r runner) offline() runner { return r.withEnv("GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none") }

func (r runner) reading(stdin io.Reader) runner {
	r.stdin = stdin
	return r
}

func (r runner) shelter() runner {
	r.sheltered = true
	// The user's gc holds those locks for longer than git waits by default.
	return r.setting("core.filesRefLockTimeout=10000", "core.packedRefsTimeout=10000", "reftable.lockTimeout=10000")
}

// talkative commands write to a pipe once for each line, unless GIT_FLUSH is 0. No other
// may get that variable: a filter inherits it, and then waits for ever for its own git.
var talkative = []string{"rev-list", "check-attr"}

// stream runs git with its standard output going to w.
func (r runner) stream(ctx context.Context, w io.Writer, args ...string) error {
	if r.sheltered {
		ctx = context.WithoutCancel(ctx)
	}
	cmd := exec.CommandContext(ctx, "git", slices.Concat(r.options, safeguards, r.muted, args)...)
	cmd.Dir = r.dir
	cmd.Env = r.withEnv("LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", falseVariable+"=false").withEnv(r.private.readingEnv()...).env
	if slices.Contains(talkative, args[0]) {
		cmd.Env = append(cmd.Env, "GIT_FLUSH=0")
	}
	var stderr bytes.Buffer
	cmd.Stdin = r.stdin
	cmd.Stdout = w
	cmd.Stderr = &stderr
	cmd.WaitDelay = 10 * time.Second
	proc.Tame(cmd, r.hold, r.sheltered)

	err := cmd.Run()
	var exit *exec.ExitError
	if errors.As(err, &exit) && !exit.Exited() {
		// A signal is no answer. If it is a Ctrl-C, ours is on its way too.
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return context.Cause(ctx)
	case exit != nil && exit.Exited():
		return &Error{Command: args[0], ExitCode: exit.ExitCode(), Stderr: strings.TrimSpace(stderr.String())}
	case err != nil:
		return fmt.Errorf("run git %s: %w", args[0], err)
	case r.strict && strings.Contains("\n"+stderr.String(), "\nerror: "):
		return &Error{Command: args[0], Stderr: strings.TrimSpace(stderr.String())}
	}
	return nil
}

func (r runner) run(ctx context.Context, args ...string) error {
	return r.stream(ctx, nil, args...)
}

func (r runner) bytes(ctx context.Context, args ...string) ([]byte, error) {
	var out bytes.Buffer
	err := r.stream(ctx, &out, args...)
	return out.Bytes(), err
}

// text returns the output without its last newline.
func (r runner) text(ctx context.Context, args ...string) (string, error) {
	out, err := r.bytes(ctx, args...)
	return strings.TrimSuffix(string(out), "\n"), err
}

// split returns the records of an output in which each one ends with sep.
func (r runner) split(ctx context.Context, sep string, args ...string) ([]string, error) {
	out, err := r.bytes(ctx, args...)
	if err != nil || len(out) == 0 {
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(string(out), sep), sep), nil
}

// matches is split for a command that exits with 1 if it finds nothing.
func (r runner) matches(ctx context.Context, sep string, args ...string) ([]string, error) {
	records, err := r.split(ctx, sep, args...)
	if exitedWith(err, 1) {
		return nil, nil
	}
	return records, err
}

// ask runs a command that answers yes with 0 and no with 1.
func (r runner) ask(ctx context.Context, args ...string) (bool, error) {
	err := r.run(ctx, args...)
	if exitedWith(err, 1) {
		return false, nil
	}
	return err == nil, err
}

func lines(list []string) io.Reader {
	return strings.NewReader(strings.Join(list, "\n") + "\n")
}

// A recordWriter calls emit for each whole record written to it, without the sep that ends it.
type recordWriter struct {
	sep  byte
	emit func(record []byte)
	rest []byte
}

func (w *recordWriter) Write(p []byte) (int, error) {
	data := append(w.rest, p...)
	for {
		record, rest, ok := bytes.Cut(data, []byte{w.sep})
		if !ok {
			w.rest = append(w.rest[:0], data...)
			return len(p), nil
		}
		w.emit(record)
		data = rest
	}
}
