package mcpserver

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/render"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

// maxErrorBytes bounds an error, which may quote an argument or git's output.
const maxErrorBytes = 2000

// failure is a tool error that says what to do next.
func failure(err error) *mcp.CallToolResult {
	hints := inToolTerms(advice.Of(err))
	if len(hints) == 0 {
		hints = []string{"correct that and call again, or tell the user"}
	}
	clipped := errors.New(clip(err.Error(), maxErrorBytes))
	return mcp.NewToolResultError(render.Style{}.Error(advice.With(clipped, hints...)))
}

var (
	toolOfVerb = map[string]string{
		"status": "bisect_status", "log": "bisect_status", "list": "list_bisect_sessions", "stop": "stop_bisect",
		"reset": "reset_bisect", "output": "probe_output", "explain": "explain_culprit", "run": "run_bisect",
	}
	optionsOfVerb = map[string][]string{"run": runOptions, "explain": explainOptions}
)

// inToolTerms words advice for an agent. A command that no tool matches stays as it is,
// for the user to run.
func inToolTerms(hints []advice.Advice) []string {
	var lines []string
	for _, hint := range hints {
		line := hint.String()
		if call, ok := asToolCall(hint.Command); ok {
			line = hint.Text + ": " + call
		}
		lines = append(lines, clip(line, maxErrorBytes))
	}
	return lines
}

func asToolCall(c *advice.Command) (string, bool) {
	if c == nil || len(c.Env) > 0 {
		return "", false
	}
	rest := slices.Clone(c.Args)
	for _, o := range c.Options {
		name, isOff := strings.CutPrefix(o.Name, "no-")
		if !slices.Contains(optionsOfVerb[c.Verb], name) {
			return "", false
		}
		rest = append(rest, "with", argumentName(name))
		if isOff {
			rest = append(rest, "false")
		} else if !o.Bare {
			rest = append(rest, text.Quote(o.Value))
		}
	}
	if c.Blank != "" {
		rest = append(rest, c.Blank)
	}

	call := toolOfVerb[c.Verb]
	switch {
	case slices.Contains(verdicts, c.Verb):
		call = fmt.Sprintf("mark_commit with the verdict %q", c.Verb)
		if len(rest) > 0 {
			call += " and the ref"
		}
	case call == "" || c.Verb == "run" && c.Session == "":
		return "", false
	}
	return strings.Join(append([]string{call}, rest...), " "), true
}
