package mcpserver

import (
	"context"
	"fmt"

	"github.com/mark3labs/mcp-go/server"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/engine"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

const statusTool = "bisect_status"

// status describes a session in the light of this server's job for it.
func (s *service) status(ctx context.Context, x *session, notes ...string) (*sessionReply, error) {
	j := s.jobs.of(x)
	active := j != nil && j.active()
	r, err := x.Status(ctx, x.key.id)
	switch {
	case err != nil:
		return nil, err
	case active:
		r.Status = state.Running
		r.Next = nil
		r.Hints = nil
		return describeAs(r, "call "+j.tool+" to wait further, or stop_bisect to pause."), nil
	case j != nil && j.err != nil:
		notes = append(notes, "Its last run ended early: "+text.Clip(j.err.Error(), maxErrorBytes))
	case j != nil:
		s.jobs.forget(x.key, j)
	}
	return describe(r, notes...), nil
}

func (s *service) bisectStatus() server.ServerTool {
	return define(s, tool{
		name: statusTool, title: "Show a session", effect: reads,
		description: "Show how a session stands, at once, also while it runs. " +
			"Every reply about a session has the fields that this one lists.",
		params: []param{sessionParam()},
	}, func(ctx context.Context, c *call) (*sessionReply, error) {
		return s.status(ctx, c.session)
	})
}

func (s *service) stopBisect() server.ServerTool {
	return define(s, tool{
		name:        "stop_bisect",
		title:       "Pause a search",
		effect:      effect{idempotent: true},
		description: "Pause a running search, whichever process runs it. Every verdict is kept, and run_bisect goes on from there.",
		params:      []param{sessionParam()},
	}, func(ctx context.Context, c *call) (*sessionReply, error) {
		x := c.session
		if j := s.jobs.of(x); j != nil && j.active() {
			j.stop(engine.ErrStopped)
			select {
			case <-j.done:
				s.jobs.forget(x.key, j)
			case <-ctx.Done():
			}
		}
		r, err := x.Stop(ctx, x.key.id)
		if err != nil {
			return nil, err
		}
		return describe(r), nil
	})
}

type resetReply struct {
	worded
	Version int      `json:"version"`
	Deleted []string `json:"deleted"`
}

func (s *service) resetBisect() server.ServerTool {
	return define(s, tool{
		name:        "reset_bisect",
		title:       "Delete a session",
		effect:      effect{destructive: true, idempotent: true},
		description: "Delete a session for good, when the user is done with its result. Pause a running one with stop_bisect first.",
		params:      []param{sessionParam()},
	}, func(ctx context.Context, c *call) (*resetReply, error) {
		x := c.session
		if err := s.checkIdle(x); err != nil {
			return nil, err
		}
		id, err := x.Reset(ctx, x.key.id)
		if err != nil {
			return nil, err
		}
		s.jobs.forget(x.key, s.jobs.of(x))
		return &resetReply{worded{"Deleted session " + id + "."}, result.Version, []string{id}}, nil
	})
}

// checkIdle is for tools that change a session's worktrees without running it.
func (s *service) checkIdle(x *session) error {
	if j := s.jobs.of(x); j != nil && j.active() {
		return advice.With(fmt.Errorf("session %s is running", x.key.id), "pause it with stop_bisect, and call again")
	}
	return s.guard.roots.confine("the worktree folder", x.stored.Settings.WorktreeDir)
}

const undo = "undo"

var verdicts = []string{"good", "bad", "skip", "old", "new", undo}

func (s *service) markCommit() server.ServerTool {
	return define(s, tool{
		name:   "mark_commit",
		title:  "Give a verdict by hand",
		effect: effect{destructive: true},
		description: "Store a verdict that the user tested or knows. Never guess: a wrong verdict leads to a wrong culprit. " +
			"With no check, the next commit to test then replaces what is in the worktree at next.path. With one, call run_bisect next.",
		params: []param{
			sessionParam(),
			textParam("verdict", "good: the check passes. bad: it fails. skip: it cannot be tested. old, new: from before or after the change. "+
				"undo: take back the last verdict, or the one given by hand on ref.").oneOf(verdicts...).needed(),
			textParam("ref", "The commit; for skip also a range such as a..b. Default: the commit that waits to be tested, next.commit."),
		},
	}, func(ctx context.Context, c *call) (*sessionReply, error) {
		x := c.session
		err := s.checkIdle(x)
		if err != nil {
			return nil, err
		}
		var r *result.Result
		switch {
		case c.Verdict == undo:
			r, err = x.Undo(ctx, x.key.id, c.Ref)
		case c.Ref == "":
			r, err = x.Mark(ctx, x.key.id, c.Verdict, nil)
		default:
			r, err = x.Mark(ctx, x.key.id, c.Verdict, []string{c.Ref})
		}
		if err != nil {
			return nil, err
		}
		return describe(r), nil
	})
}
