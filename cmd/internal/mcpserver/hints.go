package mcpserver

import (
	"bytes"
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
	return c.When + ": " + c.Tool + " " + string(encode(c.Arguments))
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
	if c == nil || len(c.Env) > 0 {
		return toolCall{}, false
	}
	call := toolCall{When: hint.Text, Tool: toolOfVerb[c.Verb], Arguments: arguments{}}
	options, blank := slices.Clone(c.Options), c.Blank
	if last := len(options) - 1; last >= 0 && options[last].Bare && blank != "" {
		options[last], blank = advice.Set(options[last].Name, blank), ""
	}
	switch {
	case c.Verb == "start" || c.Verb == "run" && c.Session == "":
		call.Tool = startTool
		options = append(about.describeSearch(call.Arguments, c), options...)
	case slices.Contains(verdicts, c.Verb):
		call.Tool = "mark_commit"
		put(call.Arguments, "verdict", c.Verb)
		fallthrough
	case c.Verb != "list":
		put(call.Arguments, "session_id", cmp.Or(c.Session, about.session, "<id>"))
		if ref := cmp.Or(strings.Join(c.Args, ""), blank); ref != "" {
			put(call.Arguments, "ref", ref)
		}
	}
	for _, flag := range options {
		if !call.take(flag) {
			return toolCall{}, false
		}
	}
	return call, call.Tool != ""
}

// describeSearch gives start_bisect the folder, the ends and the check of a command for a new
// search. It returns the flags that stand among the ends.
func (about subject) describeSearch(a arguments, c *advice.Command) (flags []advice.Option) {
	if dir := filepath.Join(about.dir, c.Dir); filepath.IsAbs(c.Dir) {
		put(a, "repo_path", c.Dir)
	} else if about.dir != "" {
		put(a, "repo_path", dir)
	}
	if len(c.Check) == 1 {
		put(a, "check_command", c.Check[0]) // One word goes to the shell as it is.
	} else if len(c.Check) > 1 {
		put(a, "check_command", text.Quote(c.Check...))
	} else if c.Verb == "run" && c.Blank != "" {
		put(a, "check_command", "<command>")
	}
	for i := 0; i < len(c.Args); i++ {
		name, isFlag := strings.CutPrefix(c.Args[i], "--")
		good, bad, isRange := strings.Cut(c.Args[i], "..")
		switch o := config.Find(name); {
		case isFlag && o != nil && o.Kind != config.Switch && i+1 < len(c.Args):
			i++
			flags = append(flags, advice.Set(name, c.Args[i]))
		case isFlag:
			flags = append(flags, advice.Switch(name))
		case isRange:
			flags = append(flags, advice.Set("good", good), advice.Set("bad", cmp.Or(bad, "HEAD")))
		case slices.ContainsFunc(flags, func(f advice.Option) bool { return f.Name == "bad" }):
			flags = append(flags, advice.Set("good", c.Args[i]))
		default:
			flags = append(flags, advice.Set("bad", c.Args[i]))
		}
	}
	return flags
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
	isLiteral := o.Kind == config.Switch || o.Kind == config.Integer || o.Kind == config.Number
	switch {
	case o.Name == "good" && c.Arguments["good_ref"] == nil:
		put(c.Arguments, "good_ref", value)
	case o.Name == "good":
		c.Arguments.extend("more_good_refs", value)
	case o.Name == "bad":
		put(c.Arguments, "bad_ref", value)
	case o.Kind == config.List:
		c.Arguments.extend(name, value)
	case isLiteral && json.Valid([]byte(value)):
		c.Arguments[name] = json.RawMessage(value)
	default:
		put(c.Arguments, name, value)
	}
	return true
}

func put[T string | []string](a arguments, name string, value T) { a[name] = encode(value) }

// encode writes JSON in which a blank's angle brackets can be read.
func encode[T string | []string | arguments](value T) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // Text always encodes, and arguments are JSON already.
	return bytes.TrimSpace(out.Bytes())
}

// extend adds a value to an argument that is a list.
func (a arguments) extend(name, value string) {
	var list []string
	_ = json.Unmarshal(a[name], &list) // It is absent at first.
	put(a, name, append(list, value))
}
