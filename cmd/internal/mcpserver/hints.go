package mcpserver

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

// A toolCall is a hint as an agent can follow it. A value in angle brackets is to be filled in.
type toolCall struct {
	When      string    `json:"when"`
	Tool      string    `json:"tool"`
	Arguments arguments `json:"arguments"`
}

func (c toolCall) String() string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)    // A blank's angle brackets are to be read.
	_ = encoder.Encode(c.Arguments) // They hold only text and valid literals.
	return c.When + ": " + c.Tool + " " + strings.TrimSpace(out.String())
}

// A subject is the session that hints are about, if that is known, and the folder of its check.
type subject struct{ session, dir string }

var toolOfVerb = map[string]string{
	"status": statusTool, "log": statusTool, "next": statusTool, "list": "list_bisect_sessions", "stop": "stop_bisect",
	"reset": "reset_bisect", "output": "probe_output", "explain": explainTool, "fix": fixTool, "run": runTool, "step": stepTool,
}

// inToolTerms words advice for an agent, and returns the calls among it. A command that no
// tool stands for is left to the user.
func (about subject) inToolTerms(hints []advice.Advice) (lines []string, calls []toolCall) {
	for _, hint := range hints {
		line := hint.String()
		if call, ok := about.asToolCall(hint); ok {
			line = call.String()
			calls = append(calls, call)
		} else if hint.Command != nil {
			line = hint.Text + "; only the user can run this: " + hint.Paste()
		}
		lines = append(lines, text.Clip(line, maxErrorBytes))
	}
	return lines, calls
}

func (about subject) asToolCall(hint advice.Advice) (toolCall, bool) {
	c := hint.Command
	if c == nil {
		return toolCall{}, false
	}
	call := toolCall{When: hint.Text, Tool: toolOfVerb[c.Verb], Arguments: arguments{}}
	switch {
	case c.Verb == "start" || c.Verb == "run" && c.Session == "":
		call.Tool = startTool
		about.describeSearch(call.Arguments, c)
	case slices.Contains(verdicts, c.Verb):
		call.Tool = "mark_commit"
		call.Arguments.put("verdict", c.Verb)
		fallthrough
	case c.Verb != "list":
		call.Arguments.put("session_id", cmp.Or(c.Session, about.session, "<id>"))
		call.Arguments.put("ref", cmp.Or(c.Rev, c.Blank))
	}
	for _, flag := range c.Options {
		if !call.take(flag) {
			return toolCall{}, false
		}
	}
	return call, call.Tool != ""
}

// describeSearch gives start_bisect the folder, the ends and the check of a command for a new search.
func (about subject) describeSearch(a arguments, c *advice.Command) {
	if filepath.IsAbs(c.Dir) {
		a.put("repo_path", c.Dir)
	} else if about.dir != "" {
		a.put("repo_path", filepath.Join(about.dir, c.Dir))
	}
	if len(c.Check) == 1 {
		a.put("check_command", c.Check[0]) // One word goes to the shell as it is.
	} else if len(c.Check) > 1 {
		a.put("check_command", text.Quote(c.Check...))
	} else if c.Verb == "run" && c.Blank != "" {
		a.put("check_command", "<command>")
	}
	a.put("bad_ref", c.Bad)
	if len(c.Good) > 0 {
		a.put("good_ref", c.Good[0])
	}
	if len(c.Good) > 1 {
		a["more_good_refs"] = c.Good[1:]
	}
}

// take adds a flag to the arguments, and reports false if the tool has no such argument.
func (c toolCall) take(flag advice.Option) bool {
	o, value := config.Meaning(flag)
	switch {
	case o == nil:
		return false
	case o.Personal:
		return c.Tool == startTool // A new session gets these from the configuration.
	}
	name := argumentName(o.Name)
	switch {
	case o.Kind == config.List:
		list, _ := c.Arguments[name].([]string)
		c.Arguments[name] = append(list, value)
	case jsonTypes[o.Kind] != "string" && json.Valid([]byte(value)):
		c.Arguments[name] = json.RawMessage(value)
	default:
		c.Arguments[name] = value
	}
	return true
}

// put sets an argument, unless its value is empty.
func (a arguments) put(name, value string) {
	if value != "" {
		a[name] = value
	}
}
