package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/engine"
)

const (
	// defaultWait is below the 60 s after which common clients give up.
	defaultWait = 45
	maxWait     = 3600
	// maxWaiting leaves workers for the calls that answer at once.
	maxWaiting = workers - 20

	// Progress is sent at most every progressTick, and at least every heartbeat.
	progressTick = 250 * time.Millisecond
	heartbeat    = 5 * time.Second
	// progressLead keeps a result from overtaking progress, which clients take for an
	// error in the protocol.
	progressLead = 100 * time.Millisecond
)

func waitParam() param {
	p := countParam("wait_seconds", `When to answer "running"; the work goes on.`, 0, maxWait).orElse(defaultWait)
	p.schema.Type = "number"
	return p
}

// drive has an errand done for a call's session, or joins the job that is doing it, and
// waits a while for the end.
func (s *service) drive(ctx context.Context, c *call, e errand) (*sessionReply, error) {
	x, seconds := c.session, c.WaitSeconds
	if s.jobs.waiting.Add(1) > maxWaiting {
		seconds = 0
	}
	defer s.jobs.waiting.Add(-1)
	patience, cancel := context.WithTimeout(ctx, time.Duration(seconds*float64(time.Second)))
	defer cancel()
	progress := &progress{token: c.progress}
	defer progress.settle()

	for {
		j, started := s.jobs.join(x, e, s.guard.admission(ctx, c, x.Engine))
		if !started && j.active() && e.options != "" && e.options != j.options {
			return nil, advice.With(fmt.Errorf("session %s is running with other options", x.key.id),
				"call stop_bisect first, or leave the options out to wait for it")
		}
		// However short the wait, a refusal or a question belongs to the call that caused it.
		select {
		case <-j.admitted:
			progress.follow(patience, j)
		case <-j.done:
		case <-ctx.Done():
		}
		if ctx.Err() != nil {
			return nil, advice.With(context.Cause(ctx), "call bisect_status to see how the session stands")
		} else if j.active() {
			return s.status(ctx, x)
		}
		s.jobs.forget(x.key, j)
		watched := started || j.ended.After(c.began)
		stopped := errors.Is(j.err, engine.ErrStopped)
		switch {
		case stopped && watched:
			return s.status(ctx, x, "It was stopped on request.")
		case started:
		case stopped, errors.As(j.err, new(*question)):
			continue // That was meant for another call.
		case !e.asksFor(j) && (!watched || e.tool != stepTool):
			continue // This call's own work is still to do. For a step, any probe has done it.
		}
		return j.reply, j.err
	}
}

// progress tells the client of one call how a job is getting on.
type progress struct {
	token mcp.ProgressToken
	count int
	news  string
	sent  time.Time
}

// follow returns when the job or ctx is done.
func (p *progress) follow(ctx context.Context, j *job) {
	tick := time.NewTicker(progressTick)
	defer tick.Stop()
	for ctx.Err() == nil && j.active() {
		if news := *j.news.Load(); p.token != nil && (news != p.news || time.Since(p.sent) > heartbeat) {
			p.count++
			p.news = news
			p.sent = time.Now()
			// Progress that a slow client misses is no loss.
			_ = server.ServerFromContext(ctx).SendNotificationToClient(ctx, "notifications/progress",
				map[string]any{"progressToken": p.token, "progress": p.count, "message": news})
		}
		select {
		case <-ctx.Done():
		case <-j.done:
		case <-tick.C:
		}
	}
}

func (p *progress) settle() { time.Sleep(time.Until(p.sent.Add(progressLead))) }
