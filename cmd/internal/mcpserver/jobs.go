package mcpserver

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/git-culprit/git-culprit/cmd/internal/engine"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

// A job is an engine driving one session, for as long as that takes.
type job struct {
	engine.Silent
	errand
	stop context.CancelCauseFunc
	// admitted is closed once the guard has let it through, and done at its end.
	admitted, done chan struct{}
	// news says in a line how it is getting on.
	news   atomic.Pointer[string]
	probes int

	// These are set before done is closed.
	reply *sessionReply
	err   error
	ended time.Time
}

// An errand is what a job is to do.
type errand struct {
	tool string
	// options is the text of the settings that it changes, for comparing errands.
	options string
	work    func(context.Context) (*result.Result, error)
}

// asksFor reports whether a call with errand e is a repeat of the one that began j.
func (e errand) asksFor(j *job) bool {
	return e.tool == j.tool && (e.options == "" || e.options == j.options)
}

func (j *job) tell(format string, args ...any) {
	news := fmt.Sprintf(format, args...)
	j.news.Store(&news)
}

func (j *job) Began(r *result.Result) {
	j.probes = len(r.Probes)
	j.tell("%s left", text.Count(r.Remaining, "commit"))
}

func (j *job) Learned(r *result.Result) {
	if c := r.Likely; c != nil {
		j.tell("probe %d: %s is likely, and its proof is under way", j.probes, text.Short(c.Commit))
	}
}

func (j *job) Probed(p result.Probe, remaining int) {
	j.probes++
	if p.Purpose == "explain" || remaining < 0 {
		j.tell("probe %d: %s", j.probes, p.Verdict)
	} else {
		j.tell("probe %d: %s is %s, %s left", j.probes, text.Short(p.Commit), p.Verdict, text.Count(remaining, "commit"))
	}
}

func (j *job) active() bool {
	select {
	case <-j.done:
		return false
	default:
		return true
	}
}

// jobs holds each session's job while it runs, and afterwards until a call has
// reported its end. A client that asks late thus gets what it waited for, and does
// not start more probes by asking.
type jobs struct {
	life    context.Context
	running sync.WaitGroup
	// waiting counts the calls that wait for a job.
	waiting atomic.Int32

	mu    sync.Mutex
	byKey map[key]*job
}

func newJobs(life context.Context) *jobs { return &jobs{life: life, byKey: map[key]*job{}} }

// of returns a session's job, or nil. One that has ended is void once someone else
// has gone on with the session.
func (js *jobs) of(x *session) *job {
	js.mu.Lock()
	defer js.mu.Unlock()
	return js.current(x)
}

func (js *jobs) current(x *session) *job {
	j := js.byKey[x.key]
	if j != nil && !j.active() && x.stored.Updated.After(j.ended) {
		delete(js.byKey, x.key)
		return nil
	}
	return j
}

// join returns the session's job. If there is none, it starts one for the errand,
// which takes over the session's engine.
func (js *jobs) join(x *session, e errand, admit admission) (j *job, started bool) {
	js.mu.Lock()
	defer js.mu.Unlock()
	if j := js.current(x); j != nil {
		return j, false
	}
	j = &job{errand: e, admitted: make(chan struct{}), done: make(chan struct{})}
	j.tell("reading the history")
	var ctx context.Context
	ctx, j.stop = context.WithCancelCause(js.life)
	x.Observer = j
	admitted := sync.OnceFunc(func() { close(j.admitted) })
	x.Admit = func(s *state.Session, checkout string) error {
		err := admit(s, checkout)
		if err == nil {
			admitted()
		}
		return err
	}
	js.byKey[x.key] = j
	js.running.Go(func() {
		defer close(j.done)
		defer j.stop(nil)
		r, err := e.work(ctx)
		j.ended = time.Now()
		if err == nil {
			j.reply = describe(r)
		} else {
			j.err = cmp.Or(context.Cause(ctx), err) // Whatever a stop interrupted, the stop is why.
		}
	})
	return j, true
}

// forget drops a job whose end has been reported.
func (js *jobs) forget(k key, j *job) {
	js.mu.Lock()
	defer js.mu.Unlock()
	if js.byKey[k] == j {
		delete(js.byKey, k)
	}
}
