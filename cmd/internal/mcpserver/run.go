package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mark3labs/mcp-go/server"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/cmd/internal/engine"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/state"
)

const (
	runTool      = "run_bisect"
	stepTool     = "step_bisect"
	explainTool  = "explain_culprit"
	fixTool      = "fix_culprit"
	defaultSteps = 50
	mostSteps    = 100_000
)

// driving defines a tool whose work runs as a job.
func (s *service) driving(t tool, work func(context.Context, *call, engine.Request) (*result.Result, error)) server.ServerTool {
	t.effect = runsCheck
	return define(s, t, func(ctx context.Context, c *call) (*sessionReply, error) {
		x := c.session
		flags, err := c.flags(x.Place())
		if err != nil {
			return nil, err
		}
		req := engine.Request{Session: x.key.id, Given: config.Given{Flags: flags}}
		e := errand{tool: t.name, options: c.Ref, work: func(ctx context.Context) (*result.Result, error) { return work(ctx, c, req) }}
		for _, a := range req.Flags {
			e.options += fmt.Sprintf("%s=%q ", a.Option.Name, a.Values)
		}
		r, err := s.drive(ctx, c, e)
		if errors.Is(err, engine.ErrNoCheck) {
			return nil, advice.With(fmt.Errorf("session %s has no check to run", x.key.id),
				"give verdicts with mark_commit, or call start_bisect with the user's check_command")
		}
		return r, err
	})
}

func (s *service) stepBisect() server.ServerTool {
	return s.driving(tool{
		name:  stepTool,
		title: "Run one probe",
		description: "Run the check on one commit only, to watch a search probe by probe. run_bisect does the whole search. " +
			`Call again to wait if the status is "running", or for the next probe if it is "open".`,
		params: []param{sessionParam(), waitParam()},
	}, func(ctx context.Context, c *call, req engine.Request) (*result.Result, error) {
		return c.session.Step(ctx, req)
	})
}

func (s *service) runBisect() server.ServerTool {
	return s.driving(tool{
		name: runTool, title: "Run the search",
		description: "Search until the culprit is proven, or go on with any session. " +
			`Call again while the status is "running" or "open". With explain: true, explanation.patch has the guilty lines. ` +
			`After "ambiguous" or "failed", see calls. The options are start_bisect's, and change the session.`,
		params: slices.Concat([]param{
			sessionParam(),
			countParam("max_steps", "Pause after this many probes, unless the search is statistical.", 1, mostSteps).orElse(defaultSteps),
			waitParam(),
		}, laterParams()),
	}, func(ctx context.Context, c *call, req engine.Request) (*result.Result, error) {
		planned := config.Config{Settings: c.session.stored.Settings}
		if req.Flags.Apply(&planned); statistical(&planned.Settings) {
			return c.session.Run(ctx, req, 0)
		}
		r, err := c.session.Run(ctx, req, c.MaxSteps)
		// The limit is not for a search that turned statistical, nor for the explanation.
		if err == nil &&
			(r.Status == state.Open && statistical(&r.Settings) || r.Status == state.Found && r.Settings.Explain) {
			return c.session.Run(ctx, engine.Request{Session: req.Session}, 0)
		}
		return r, err
	})
}

func statistical(t *state.Settings) bool { return t.Flaky || t.Metric != "" }

func (s *service) explainCulprit() server.ServerTool {
	return s.driving(tool{
		name:  explainTool,
		title: "Narrow the culprit to lines",
		description: "Narrow a found culprit to the hunks that cause the failure, and try reverting it. Not needed after explain: true. " +
			"Give a check only if the search was by hand. A new bad_if starts the search again. " +
			`Call again while the status is "running", then show the user explanation.patch.`,
		params: slices.Concat([]param{sessionParam(), refParam("Default: the first."), waitParam()}, checkParams(), optionParams("bad-if", "jobs", "flaky", "max-runs")),
	}, func(ctx context.Context, c *call, req engine.Request) (*result.Result, error) {
		return c.session.Explain(ctx, req, c.Ref)
	})
}

func refParam(fallback string) param { return textParam("ref", "One of several culprits. "+fallback) }

func (s *service) fixCulprit() server.ServerTool {
	return s.driving(tool{
		name: fixTool, title: "Get a tested patch",
		description: "Get the smallest revert that was seen to cure the user's checkout as it stands, in fix.patch. It applies nothing. " +
			`Call again while the status is "running".`,
		params: []param{sessionParam(), refParam("Default: all."), waitParam()},
	}, func(ctx context.Context, c *call, req engine.Request) (*result.Result, error) {
		return c.session.Fix(ctx, req, c.Ref)
	})
}
