package mcpserver

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/git-culprit/git-culprit/cmd/internal/hint"
	"github.com/git-culprit/git-culprit/cmd/internal/render"
)

// maxErrorBytes bounds an error, which may quote an argument or git's output.
const maxErrorBytes = 2000

// failure is a tool error that says what to do next.
func failure(err error) *mcp.CallToolResult {
	hints := inToolTerms(hint.Of(err))
	if len(hints) == 0 {
		hints = []string{"correct that and call again, or tell the user"}
	}
	return mcp.NewToolResultError(render.Style{}.Error(hint.With(errors.New(clip(err.Error(), maxErrorBytes)), hints...)))
}

var (
	commandInHint = regexp.MustCompile(`git culprit ([a-z]+)( --session \w+)?(.*)`)
	optionInHint  = regexp.MustCompile(` --([a-z-]+)`)
	toolOfCommand = map[string]string{
		"status": "bisect_status", "log": "bisect_status", "list": "list_bisect_sessions", "stop": "stop_bisect",
		"reset": "reset_bisect", "output": "probe_output", "explain": "explain_culprit", "run": "run_bisect",
	}
	optionsOfCommand = map[string][]string{"run": runOptions, "explain": explainOptions}
)

// inToolTerms rewrites the engine's hints, which end in commands, to name tools.
func inToolTerms(hints []string) []string {
	var rewritten []string
	for _, h := range hints {
		rewritten = append(rewritten, commandInHint.ReplaceAllStringFunc(clip(h, maxErrorBytes), asToolCall))
	}
	return rewritten
}

// asToolCall leaves a command that no tool matches as it is, for the user to run.
func asToolCall(command string) string {
	parts := commandInHint.FindStringSubmatch(command)
	name, session, rest := parts[1], parts[2], parts[3]
	if slices.Contains(verdicts, name) {
		return fmt.Sprintf("mark_commit with the verdict %q%s", name, strings.Replace(rest, " ", " and the ref ", 1))
	} else if toolOfCommand[name] == "" || name == "run" && session == "" {
		return command
	}
	for _, option := range optionInHint.FindAllStringSubmatch(rest, -1) {
		if !slices.Contains(optionsOfCommand[name], option[1]) {
			return command
		}
	}
	return toolOfCommand[name] + optionInHint.ReplaceAllStringFunc(rest, func(option string) string {
		return " with " + argumentName(option[len(" --"):])
	})
}
