package main

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
)

type object = map[string]any

// An agent talks to a server of its own, one request at a time.
type agent struct {
	t        *testing.T
	requests *json.Encoder
	replies  *json.Decoder
	sent     int
}

type toolResult struct {
	IsError           bool
	Content           []struct{ Text string }
	StructuredContent object
}

func newAgent(u user) *agent {
	cmd := u.command("git-culprit", "serve-mcp")
	in, err := cmd.StdinPipe()
	must(u.t, err)
	out, err := cmd.StdoutPipe()
	must(u.t, err)
	must(u.t, cmd.Start())
	u.t.Cleanup(func() {
		in.Close()
		must(u.t, cmd.Wait())
	})
	a := &agent{t: u.t, requests: json.NewEncoder(in), replies: json.NewDecoder(out)}
	client := object{"name": "test", "version": "1"}
	a.request(
		"initialize",
		object{"protocolVersion": "2025-06-18", "capabilities": object{}, "clientInfo": client},
		&object{},
	)
	return a
}

func (a *agent) request(method string, params object, result any) {
	a.sent++
	must(a.t, a.requests.Encode(object{"jsonrpc": "2.0", "id": a.sent, "method": method, "params": params}))
	must(a.t, a.replies.Decode(&struct{ Result any }{result}))
}

func (a *agent) call(tool string, args object) toolResult {
	var result toolResult
	a.request("tools/call", object{"name": tool, "arguments": args}, &result)
	return result
}

func TestReleasedMCPArguments(t *testing.T) {
	t.Parallel()
	a := newAgent(newUser(t, lineOf(1)))
	var list struct {
		Tools []struct {
			Name        string
			InputSchema jsonschema.Schema
		}
	}
	a.request("tools/list", object{}, &list)
	seen := facts{}
	for _, tool := range list.Tools {
		schema := tool.InputSchema
		seen.add(append([]string{tool.Name, "requires"}, schema.Required...)...)
		// This call fails once its arguments are accepted, and in the same words whatever they are.
		doomed := object{"repo_path": "nowhere", "session_id": "nothing", "verdict": "good"}
		maps.DeleteFunc(doomed, func(name string, _ any) bool { return schema.Properties[name] == nil })
		accepted := a.call(tool.Name, doomed).Content

		for name, property := range schema.Properties {
			seen.add(tool.Name, name)
			samples := append([]any{"text", true, []string{"text"}, 1.5, 4}, property.Enum...)
			if property.Type == "integer" || property.Type == "number" {
				samples = append(samples, 0, 1, 100, 3600, 16_000, 100_000)
			}
			for _, sample := range samples {
				args := maps.Clone(doomed)
				args[name] = sample
				if slices.Equal(a.call(tool.Name, args).Content, accepted) {
					value, _ := json.Marshal(sample)
					seen.add(tool.Name, name, "takes", string(value))
				}
			}
		}
	}
	seen.mustInclude(t, "mcp-arguments.txt")
}

func TestReleasedMCPReplies(t *testing.T) {
	t.Parallel()
	u := newUser(t, lineOf(64))
	u.shell("git config culprit.unit.exec 'echo words; test $(cat n) -lt 3'; git config culprit.unit.build true")
	a := newAgent(u)
	seen := facts{}
	note := func(tool string, args object) object {
		t.Helper()
		result := a.call(tool, args)
		if result.IsError {
			t.Fatalf("%s: %v", tool, result.Content)
		}
		seen.addFields(tool, result.StructuredContent)
		return result.StructuredContent
	}
	note("list_checks", object{})
	id := note("start_bisect", object{"good_ref": "c0", "bad_ref": "c4", "check": "unit", "suspect": []string{"c3"}})["id"]
	note("mark_commit", object{"session_id": id, "verdict": "good", "ref": "c1"})
	for _, tool := range []string{"step_bisect", "run_bisect", "explain_culprit"} {
		note(tool, object{"session_id": id, "wait_seconds": 3600})
	}
	note("bisect_status", object{"session_id": id})
	note("list_suspects", object{"session_id": id})
	note("stop_bisect", object{"session_id": id})
	note("probe_output", object{"session_id": id, "offset": 0, "max_bytes": 4})
	note("list_bisect_sessions", object{"full": true})

	// Long lists are cut.
	u.shell("git-culprit start HEAD c0; git-culprit skip c0..c63 || test $? = 1")
	skipped := note("list_bisect_sessions", object{"status": "ambiguous"})["sessions"].([]any)[0].(object)
	note("bisect_status", object{"session_id": skipped["id"]})
	note("list_bisect_sessions", object{"limit": 1})
	note("reset_bisect", object{"session_id": id})
	seen.mustInclude(t, "mcp-replies.txt")
}
