package remote

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/git-culprit/git-culprit/cmd/internal/failure"
	"github.com/git-culprit/git-culprit/cmd/internal/project"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/git"
	"github.com/git-culprit/git-culprit/worktree/private"
)

// signalGrace is how long a probe's result is held back. A cluster that ends a job
// signals its processes one by one, and a check that hears it first may exit with
// any code. The worker must hear it too before that passes for a result.
const signalGrace = 200 * time.Millisecond

// A worker serves one slot. Its fields belong to the request at work, if any.
type worker struct {
	out outbox

	home  *private.Temp // holds all of its files
	inbox *os.File      // the data for the next request
	setup *setup
	repo  *git.Repo
	tree  *worktree.Worktree
}

// Serve is the worker. It answers requests until in ends, which is no error, ctx
// ends or a signal says to stop. Then it ends the probe and deletes its files.
func Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	ctx, stopListening := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stopListening()
	// Unheard, this signal would end the process at a write, before it cleans up.
	pipes := make(chan os.Signal, 1)
	signal.Notify(pipes, syscall.SIGPIPE)
	defer signal.Stop(pipes)

	if _, err := fmt.Fprintf(out, "\n%s%d\n", greeting, protocol); err != nil {
		return err
	}
	// The heart beats through the cleaning up, for which the slot then waits.
	life, die := context.WithCancel(context.WithoutCancel(ctx))
	defer die()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	w := &worker{out: openOutbox(life, out, stop)}
	go func() {
		for beat := time.Tick(heartbeat); w.out.send(life, frame{kind: kindAlive}) == nil; {
			<-beat
		}
	}()

	frames := make(chan frame)
	go func() { stop(relay(ctx, bufio.NewReader(in), frames)) }()
	err := w.serve(ctx, frames)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return errors.Join(err, w.cleanUp())
}

func relay(ctx context.Context, in *bufio.Reader, frames chan<- frame) error {
	for {
		f, err := readFrame(in)
		if err != nil {
			return err
		}
		select {
		case frames <- f:
		case <-ctx.Done():
			return nil
		}
	}
}

func (w *worker) serve(ctx context.Context, frames <-chan frame) error {
	for {
		var err error
		select {
		case <-ctx.Done():
			err = context.Cause(ctx)
		case f := <-frames:
			err = w.take(ctx, f, frames)
		}
		if err != nil {
			return err
		}
	}
}

// take deals with a frame. An error is the end of the worker.
func (w *worker) take(ctx context.Context, f frame, frames <-chan frame) (err error) {
	// No file is made for a slot that gave up before it said anything.
	if w.home == nil {
		private.Sweep() // Nobody runs gc on a worker's machine.
		if w.home, err = private.NewTemp("worker"); err != nil {
			return err
		}
		if w.inbox, err = os.Create(w.home.Path("inbox")); err != nil {
			return err
		}
	}
	if f.kind == kindData {
		_, err := w.inbox.Write(f.body)
		return err
	}
	if f.kind != kindCancel {
		if err := w.answer(ctx, f, frames); err != nil {
			return err
		}
	}
	_, err = w.inbox.Seek(0, io.SeekStart)
	return errors.Join(err, w.inbox.Truncate(0))
}

// answer works on a request and replies. Meanwhile only a cancel may come.
func (w *worker) answer(ctx context.Context, request frame, frames <-chan frame) error {
	work, cancel := context.WithCancel(ctx)
	defer cancel()
	done := make(chan reply)
	go func() { done <- replyFor(w.handle(work, request)) }()
	for {
		select {
		case f := <-frames:
			if cancel(); f.kind != kindCancel {
				<-done
				return fmt.Errorf("a %s message came out of turn", f.kind)
			}
		case r := <-done:
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			f, err := encode(kindReply, r)
			if err != nil {
				return err
			}
			return w.out.send(ctx, f)
		}
	}
}

func (w *worker) handle(ctx context.Context, f frame) (*failure.Result, error) {
	if _, err := w.inbox.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	switch {
	case f.kind == kindSetup && w.setup == nil:
		return nil, w.setUp(f)
	case f.kind == kindParcel && w.setup != nil:
		return nil, w.receive(ctx, f)
	case f.kind == kindProbe && w.tree != nil:
		return w.probe(ctx, f)
	}
	return nil, fmt.Errorf("a %s message came out of turn", f.kind)
}

func (w *worker) setUp(f frame) error {
	s, err := decode[setup](f)
	if err != nil {
		return err
	}
	s.With.Files = w.home.Path("files")
	w.setup = &s
	return extract(bufio.NewReader(w.inbox), s.With.Files)
}

func (w *worker) receive(ctx context.Context, f frame) error {
	parcel, err := decode[git.Parcel](f)
	if err != nil {
		return err
	}
	repo, err := git.Receive(ctx, w.home.Path("repo"), parcel, w.inbox)
	if err != nil {
		return err
	}
	if w.tree != nil {
		w.tree.Reread()
		return nil
	}
	w.repo = repo
	plan, err := project.Survey(ctx, project.Request{Repo: repo, Check: w.setup.With, Options: w.setup.Project})
	if err != nil {
		return err
	}
	w.tree, err = worktree.Claim(ctx, repo, w.home.Path("wt"), plan.Check, worktree.Slot{Index: w.setup.Slot})
	if err != nil {
		return err
	}
	return plan.Fit(w.tree)
}

func (w *worker) probe(ctx context.Context, f frame) (*failure.Result, error) {
	p, err := decode[probe](f)
	if err != nil {
		return nil, err
	}
	result, err := failure.Probe(ctx, w.tree, worktree.Probe(p), w.out.data(ctx))
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case <-time.After(signalGrace):
	}
	// Whatever cleans the temporary folder may have taken the objects.
	if _, gone := os.Stat(w.repo.GitDir); gone != nil {
		err = fmt.Errorf("%w: %w", worktree.ErrDisturbed, gone)
	}
	return &result, err
}

func (w *worker) cleanUp() error {
	var err error
	if w.tree != nil {
		err = w.tree.Close()
	}
	if w.home != nil {
		_ = w.inbox.Close() // Nothing in it is needed.
		err = errors.Join(err, w.home.Remove())
	}
	return err
}
