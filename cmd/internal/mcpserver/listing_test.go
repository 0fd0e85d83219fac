//go:build unix

package mcpserver_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"testing"
)

// A wire is a client that sees the server's lines as they are.
type wire struct {
	*world
	in  io.WriteCloser
	out *bufio.Reader
}

func (w *world) dial(dir string) wire {
	cmd := w.command(dir, binary, "serve-mcp")
	in, err := cmd.StdinPipe()
	w.ok(err)
	out, err := cmd.StdoutPipe()
	w.ok(err)
	w.ok(cmd.Start())
	w.Cleanup(func() {
		in.Close()
		w.ok(cmd.Wait())
	})
	c := wire{world: w, in: in, out: bufio.NewReader(out)}
	c.send(`"id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{}}`)
	c.line()
	return c
}

func (c wire) send(format string, values ...any) {
	_, err := fmt.Fprintf(c.in, `{"jsonrpc":"2.0",`+format+"}\n", values...)
	c.ok(err)
}

func (c wire) line() string {
	line, err := c.out.ReadString('\n')
	c.ok(err)
	return line
}

func TestToolListIsSmallAndPlain(t *testing.T) {
	c := newWorld(t).dial("")
	c.send(`"id":1,"method":"tools/list"`)
	line := c.line()
	if t.Logf("tools/list has %d bytes", len(line)); len(line) >= 25_000 {
		t.Error("that takes too much of a model's context")
	}

	plain := []string{"type", "description", "properties", "required", "items", "enum", "minimum", "maximum", "default"}
	var inspect func(where string, schema map[string]any)
	inspect = func(where string, schema map[string]any) {
		for keyword := range schema {
			if !slices.Contains(plain, keyword) {
				t.Errorf("%s has %s, which some clients reject", where, keyword)
			}
		}
		kind, single := schema["type"].(string)
		items, hasItems := schema["items"].(map[string]any)
		if !single || hasItems != (kind == "array") {
			t.Errorf("%s needs one type, and items if that is a list: %v", where, schema)
		}
		if hasItems {
			inspect(where+"[]", items)
		}
		properties, _ := schema["properties"].(map[string]any)
		for name, property := range properties {
			inspect(where+"."+name, property.(map[string]any))
		}
	}
	var list struct {
		Result struct {
			Tools []struct {
				Name                      string
				InputSchema, OutputSchema map[string]any
			}
		}
	}
	c.ok(json.Unmarshal([]byte(line), &list))
	for _, tool := range list.Result.Tools {
		inspect(tool.Name, tool.InputSchema)
		inspect(tool.Name+" reply", tool.OutputSchema)
	}
}

func TestCancelledCallGetsNoReply(t *testing.T) {
	w := newWorld(t)
	w.repo("r")
	gated, open := w.gated()
	id := w.cli("r", "start", "HEAD", "c0", "-x", gated).ID
	c := w.dial("r")
	const run = `"id":%s,"method":"tools/call","params":{"name":"run_bisect","arguments":{"session_id":%q,"wait_seconds":300}}`
	const cancel = `"method":"notifications/cancelled","params":{"requestId":%s}`
	c.send(run, `1`, id)
	w.awaitChecks(1)
	c.send(run, `"one"`, id)
	c.send(run, `"1"`, id)
	// The last of these is no request yet, so cancelling it means nothing.
	for _, request := range []string{`1`, `"one"`, `2`} {
		c.send(cancel, request)
	}
	c.send(`"id":2,"method":"ping"`)
	w.contains(c.line(), `"id":2`)
	open()
	w.contains(c.line(), `"id":"1"`, `"status":"found"`)

	w.ok(c.in.Close())
	if rest, _ := io.ReadAll(c.out); len(rest) > 0 {
		t.Errorf("a cancelled call was answered: %s", rest)
	}
}

// This is the way that the instructions and the descriptions lead an agent.
func TestOneCallGivesTheGuiltyLines(t *testing.T) {
	w := newWorld(t)
	w.repo("r")
	c := w.serve("")
	r := c.call("find_culprit", args{"repo_path": "r", "check_command": check})
	w.found(r)
	w.contains(r.Words, "Change 11", "| -10\n| +11")
	w.found(c.call("bisect_status", args{"id": r.ID}))
	c.refused("find_culprit", args{"repo_path": "r"}, "check_command")

	listed, _ := c.try("list_bisect_sessions", nil)
	if size := len(must(json.Marshal(listed))); size > 1200 {
		t.Errorf("a list of one session has %d bytes", size)
	}
}

func TestFindingAgainJoinsTheSearch(t *testing.T) {
	w := newWorld(t)
	w.repo("r")
	c := w.serve("r")
	gated, open := w.gated()
	first := c.call("find_culprit", args{"check_command": gated, "wait_seconds": 0})
	if again := c.call("find_culprit", args{"check_command": gated, "wait_seconds": 0}); again.ID != first.ID {
		t.Errorf("session %s was started beside %s", again.ID, first.ID)
	}
	open()
	c.finish(first.ID)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestTwoCallsGiveTheGuiltyLines(t *testing.T) {
	w := newWorld(t)
	w.repo("r")
	c := w.serve("")
	id := c.call("start_bisect", args{"repo_path": "r", "check_command": check, "explain": true}).ID
	w.contains(c.finish(id).Words, "Change 11", "| -10\n| +11")
}

// call checks each reply against its schema, and only bisect_status lists every field.
func TestWholeDocumentFitsItsSchema(t *testing.T) {
	w := newWorld(t)
	w.repo("r")
	c := w.serve("r")
	id := c.start(args{"check_command": check, "explain": true, "confirm": 0})
	if hints := c.call("bisect_status", args{"session_id": id}).Hints; len(hints) == 0 {
		t.Error("an open session has no hint")
	}
	c.finish(id)
	w.found(c.call("bisect_status", args{"session_id": id}))
}
