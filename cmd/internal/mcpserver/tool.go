package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/render"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

// An effect is what a tool does to the world, as its annotations tell clients.
type effect struct{ readOnly, destructive, idempotent, openWorld bool }

var (
	reads = effect{readOnly: true, idempotent: true}
	// runsCheck assumes the worst, as a check is any command.
	runsCheck = effect{destructive: true, openWorld: true}
)

// A tool is what a client is told about one.
type tool struct {
	name, title, description string
	effect                   effect
	params                   []param
}

// A call is one use of a tool.
type call struct {
	tool  tool
	began time.Time
	args  arguments
	plainArgs
	// session is the one that it names, if its tool takes one.
	session  *session
	progress mcp.ProgressToken // nil unless the client wants progress
	// accepted is the seal of the question that the user has just said yes to.
	accepted string
}

// plainArgs holds the arguments that are no options, of whichever tool.
type plainArgs struct {
	RepoPath    string       `json:"repo_path"`
	Ref         string       `json:"ref"`
	Verdict     string       `json:"verdict"`
	WaitSeconds float64      `json:"wait_seconds"`
	MaxSteps    int          `json:"max_steps"`
	MaxBytes    int          `json:"max_bytes"`
	Offset      int          `json:"offset"`
	Limit       int          `json:"limit"`
	Status      state.Status `json:"status"`
	Full        bool         `json:"full"`
}

// A reply is a tool's structured content. Its words are the text content too.
type reply interface{ words() string }

// worded is the part that every reply has.
type worded struct {
	Words string `json:"result"`
}

func (w worded) words() string { return w.Words }

// define joins a tool to its handler, which gets a call with valid arguments.
func define[Out reply](s *service, t tool, handle func(context.Context, *call) (Out, error)) server.ServerTool {
	e := t.effect
	return server.ServerTool{
		Tool: mcp.Tool{
			Name:            t.name,
			Title:           t.title,
			Description:     t.description,
			RawInputSchema:  must(json.Marshal(inputSchema(t.params))),
			RawOutputSchema: must(json.Marshal(outputSchema[Out](t.name))),
			Annotations: mcp.ToolAnnotation{
				ReadOnlyHint:    &e.readOnly,
				DestructiveHint: &e.destructive,
				IdempotentHint:  &e.idempotent,
				OpenWorldHint:   &e.openWorld,
			},
		},
		Handler: func(ctx context.Context, req mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			c, err := newCall(t, req)
			about := subject{session: req.GetString("session_id", req.GetString("id", "")), dir: req.GetString("repo_path", "")}
			if err == nil && c.args["session_id"] != nil {
				c.session, err = s.find(ctx, about.session)
			}
			if err != nil {
				return about.failure(err), nil
			}
			out, err := handle(ctx, c)
			if q, ok := errors.AsType[*question](err); ok {
				return q.ask(ctx), nil
			} else if err != nil {
				return about.failure(err), nil
			}
			return mcp.NewToolResultStructured(out, out.words()), nil
		},
	}
}

func newCall(t tool, req mcp.CallToolRequest) (c *call, err error) {
	c = &call{tool: t, began: time.Now(), args: arguments{}}
	if meta := req.Params.Meta; meta != nil {
		c.progress = meta.ProgressToken
	}
	c.accepted, err = answer(req)
	if err != nil {
		return nil, err
	}
	maps.Copy(c.args, req.GetArguments())
	if req.GetArguments() == nil && req.Params.Arguments != nil {
		err = errors.New("the arguments are not a JSON object")
	} else if err = c.args.validate(t.params); err == nil {
		err = json.Unmarshal(must(json.Marshal(c.args)), &c.plainArgs)
	}
	return c, advice.With(err, "correct the arguments and call "+t.name+" again")
}

// must is for errors that only a mistake in this package can cause.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// maxErrorBytes bounds an error, which may quote an argument or git's output.
const maxErrorBytes = 2000

// failure is a tool error that says what to do next.
func (about subject) failure(err error) *mcp.CallToolResult {
	hints, _ := about.inToolTerms(advice.Of(err))
	if len(hints) == 0 {
		hints = []string{"correct that and call again, or tell the user"}
	}
	clipped := errors.New(text.Clip(err.Error(), maxErrorBytes))
	return mcp.NewToolResultError(render.Style{}.Error(advice.With(clipped, hints...)))
}
