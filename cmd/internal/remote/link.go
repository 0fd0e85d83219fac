package remote

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/git-culprit/git-culprit/worktree"
)

const (
	// maxSilence is how many heartbeats a worker may miss before it counts as lost,
	// and closingSilence the same while it cleans up. Counting beats and not time
	// keeps a pause of our own process from being the worker's fault.
	maxSilence     = 120
	closingSilence = 3
	// closeGrace bounds the wait for a worker that is still cleaning up.
	closeGrace = 15 * time.Second
)

var errClosed = errors.New("the slot is closed")

// A link is the conversation with one worker.
type link struct {
	name    string // the launcher, for messages
	process *process
	out     outbox
	frames  chan frame
	// life ends when the link is lost or closed, with that as its cause.
	life context.Context
	cut  context.CancelCauseFunc
	// silence counts the heartbeats that were missed. It is negative while
	// nobody listens for them.
	silence atomic.Int64
}

// connect waits for the worker's greeting for as long as ctx lasts. It takes over
// the process.
func connect(ctx context.Context, name string, p *process, patience int64) (*link, error) {
	in := bufio.NewReaderSize(p.stdout, maxChunk)
	greeted := make(chan error, 1)
	go func() { greeted <- p.awaitGreeting(in) }()
	var err error
	select {
	case <-ctx.Done():
		p.end()
		return nil, context.Cause(ctx)
	case err = <-greeted:
	case <-p.exited:
		// Something that the launcher left behind may keep its output open.
		select {
		case err = <-greeted:
		case <-time.After(heartbeat):
			err = io.EOF
		}
	}
	if errors.Is(err, io.EOF) {
		err = errors.New(p.lastWords())
	}
	if err != nil {
		p.end()
		return nil, fmt.Errorf("launcher %q started no worker: %w", name, err)
	}

	l := &link{name: name, process: p, frames: make(chan frame)}
	l.life, l.cut = context.WithCancelCause(context.WithoutCancel(ctx))
	l.out = openOutbox(l.life, p.stdin, func(error) { l.lose(io.EOF) })
	go func() { l.lose(l.listen(in)) }()
	go l.watch(patience)
	return l, nil
}

// listen passes frames on. Once the link is cut it drops them, so that the worker
// never waits for us.
func (l *link) listen(in *bufio.Reader) error {
	for {
		l.silence.Store(0)
		f, err := readFrame(in)
		if err != nil {
			return err
		}
		if f.kind == kindAlive {
			continue
		}
		l.silence.Store(-1 << 62)
		select {
		case l.frames <- f:
		case <-l.life.Done():
		}
	}
}

func (l *link) watch(patience int64) {
	for beat := time.Tick(heartbeat); l.life.Err() == nil; <-beat {
		if l.silence.Add(1) > patience {
			l.lose(fmt.Errorf("it was silent for %v", time.Duration(patience)*heartbeat))
		}
	}
}

// lose cuts the link. For io.EOF, the launcher tells why.
func (l *link) lose(why error) {
	if l.life.Err() != nil {
		return
	}
	if errors.Is(why, io.EOF) {
		why = errors.New(l.process.lastWords())
	}
	l.cut(disturbance(fmt.Sprintf("lost the worker of %q: %v", l.name, why)))
}

// A disturbance is a worktree.ErrDisturbed in its own words.
type disturbance string

func (d disturbance) Error() string { return string(d) }
func (disturbance) Unwrap() error   { return worktree.ErrDisturbed }

// upload sends a request after the data that write makes, and waits until it is done.
func (l *link) upload(k kind, message any, write func(io.Writer) error) error {
	data := bufio.NewWriterSize(l.out.data(l.life), maxChunk)
	err := write(data)
	if err == nil {
		err = data.Flush()
	}
	if err == nil {
		_, err = l.request(l.life, k, message, io.Discard)
	}
	if err != nil && l.life.Err() == nil {
		_ = l.out.send(l.life, frame{kind: kindCancel}) // If this fails, so does all that follows.
	}
	if l.life.Err() != nil {
		return context.Cause(l.life)
	}
	return err
}

// request returns the worker's reply, and its error if it has one. If ctx ends or
// output fails, it has the worker stop, and still waits for the reply.
func (l *link) request(ctx context.Context, k kind, message any, output io.Writer) (reply, error) {
	f, err := encode(k, message)
	if err == nil {
		err = l.out.send(l.life, f)
	}
	if err != nil {
		return reply{}, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	for stopped := ctx.Done(); ; {
		select {
		case <-l.life.Done():
			return reply{}, context.Cause(l.life)
		case <-stopped:
			stopped = nil
			_ = l.out.send(l.life, frame{kind: kindCancel}) // It fails only if life has ended.
		case f := <-l.frames:
			if f.kind != kindData {
				r, err := l.read(f, k)
				if ctx.Err() != nil {
					return reply{}, context.Cause(ctx)
				}
				return r, err
			}
			if _, err := output.Write(f.body); err != nil {
				stop(fmt.Errorf("keep the output: %w", err))
			}
		}
	}
}

func (l *link) read(f frame, request kind) (reply, error) {
	r, err := decode[reply](f)
	switch {
	case f.kind != kindReply:
		err = fmt.Errorf("a %s message came out of turn", f.kind)
	case err != nil:
	case r.Disturbed:
		return r, disturbance(fmt.Sprintf("worker of %q: %s", l.name, printable(r.Error)))
	case r.Error != "":
		return r, fmt.Errorf("worker of %q: %s", l.name, printable(r.Error))
	case request == kindProbe && r.Result == nil:
		err = errors.New("its reply has no result")
	default:
		return r, nil
	}
	l.lose(err)
	return reply{}, context.Cause(l.life)
}

// close lets the worker clean up for as long as it shows life, within bounds, and
// then ends the launcher.
func (l *link) close() {
	l.cut(errClosed)
	_ = l.process.stdin.Close()
	for began := time.Now(); time.Since(began) < closeGrace && l.silence.Add(1) <= closingSilence; {
		if l.process.exitsWithin(heartbeat) {
			break
		}
	}
	l.process.end()
}
