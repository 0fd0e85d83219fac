//go:build unix

package mcpserver_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"sync"
	"syscall"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestStatusAnswersWhileTenSearchesRun(t *testing.T) {
	w := newWorld(t)
	w.repo("app")
	c := w.serve("app")
	command, open := w.gated()
	var ids []string
	var calls sync.WaitGroup
	results := make([]*sdk.CallToolResult, 10)
	for i := range results {
		id := c.start(args{"check_command": command})
		ids = append(ids, id)
		calls.Go(func() {
			results[i], _ = c.CallTool(t.Context(), &sdk.CallToolParams{Name: "run_bisect", Arguments: args{"session_id": id, "wait_seconds": 600}})
		})
	}
	// No run_bisect can return before the gate opens.
	w.awaitChecks(len(ids))
	for _, id := range ids {
		w.is(c.call("bisect_status", args{"session_id": id}), "running", 0)
	}
	if r := c.call("list_bisect_sessions", args{"status": "running"}); r.Total != len(ids) {
		t.Errorf("%d sessions run", r.Total)
	}
	open()
	calls.Wait()
	for _, result := range results {
		var r reply
		w.ok(convert(result.StructuredContent, &r))
		w.found(r)
	}
}

func TestSearchOutlivesItsCall(t *testing.T) {
	w := newWorld(t)
	w.repo("app")
	c := w.serve("app")
	command, open := w.gated()
	id := c.start(args{"check_command": command})
	ctx, giveUp := context.WithCancel(t.Context())
	var call sync.WaitGroup
	call.Go(func() {
		_, _ = c.CallTool(ctx, &sdk.CallToolParams{Name: "run_bisect", Arguments: args{"session_id": id}})
	})
	w.awaitChecks(1)
	giveUp()
	call.Wait()
	w.is(c.call("run_bisect", args{"session_id": id, "wait_seconds": 0.1}), "running", 0)
	c.refused("run_bisect", args{"session_id": id, "jobs": 2}, "other options", "stop_bisect")
	c.refused("reset_bisect", args{"session_id": id}, "stop_bisect")
	c.refused("mark_commit", args{"session_id": id, "verdict": "skip"}, "stop_bisect")
	open()
	w.await("the search to end unasked", func() bool { return c.call("bisect_status", args{"session_id": id}).Status != "running" })
	w.found(c.call("bisect_status", args{"session_id": id}))
}

func TestJoiningASlowStep(t *testing.T) {
	for _, tool := range []string{"step_bisect", "run_bisect"} {
		t.Run(tool, func(t *testing.T) {
			w := newWorld(t)
			w.repo("app")
			command, open := w.gated()
			// The gate opens only when a call has joined the step and waits for it.
			c := w.connect(setup{dir: "app", ClientOptions: sdk.ClientOptions{
				ProgressNotificationHandler: func(context.Context, *sdk.ProgressNotificationClientRequest) { open() },
			}})
			id := c.start(args{"check_command": command})
			r := c.call("step_bisect", args{"session_id": id, "wait_seconds": 0})
			w.is(r, "running", 0)
			w.contains(r.Words, "call step_bisect to wait")

			params := &sdk.CallToolParams{Name: tool, Arguments: args{"session_id": id, "wait_seconds": 300}}
			params.SetProgressToken(id)
			result, err := c.CallTool(t.Context(), params)
			w.ok(err)
			if w.ok(convert(result.StructuredContent, &r)); tool == "step_bisect" {
				w.is(r, "open", 1)
			} else {
				w.found(r)
			}
		})
	}
}

func TestAskingLateRunsNothingMore(t *testing.T) {
	w := newWorld(t)
	w.repo("app")
	c := w.serve("app")
	command, open := w.gated()
	id := c.start(args{"check_command": command})
	w.is(c.call("run_bisect", args{"session_id": id, "max_steps": 2, "wait_seconds": 0}), "running", 0)
	open()
	w.await("the steps to end", func() bool { r := w.cli("app", "status"); return len(r.Probes) == 2 && r.Status == "open" })
	w.is(c.call("run_bisect", args{"session_id": id, "max_steps": 2}), "open", 2)
	w.is(c.call("step_bisect", args{"session_id": id}), "open", 3)
}

func TestProgress(t *testing.T) {
	for name, protocol := range protocols {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.repo("app")
			heard := make(chan *sdk.ProgressNotificationParams, 1000)
			c := w.connect(setup{dir: "app", protocol: protocol, ClientOptions: sdk.ClientOptions{
				ProgressNotificationHandler: func(_ context.Context, req *sdk.ProgressNotificationClientRequest) { heard <- req.Params },
			}})
			params := &sdk.CallToolParams{Name: "run_bisect", Arguments: args{"session_id": c.start(args{"check_command": "sleep 0.3; " + check}), "max_steps": 3}}
			params.SetProgressToken("mine")
			_, err := c.CallTool(t.Context(), params)
			w.ok(err)
			w.ok(c.Close())
			last, messages := 0.0, ""
			for len(heard) > 0 {
				p := <-heard
				if p.ProgressToken != "mine" || p.Progress <= last {
					t.Errorf("after %v came %+v", last, p)
				}
				last, messages = p.Progress, messages+p.Message+"\n"
			}
			w.contains(messages, "probe ", "commits left")
		})
	}
}

func (w *world) gone(pids []string) {
	w.Helper()
	w.await("the checks to end", func() bool {
		out, _ := w.command("", "sh", "-c", `for pid in $0; do kill -0 "$pid" && echo alive; done`, strings.Join(pids, " ")).Output()
		return len(out) == 0
	})
}

func TestStop(t *testing.T) {
	w := newWorld(t)
	w.repo("app")
	c, other := w.serve("app"), w.serve("")
	command, open := w.gated()
	id := c.start(args{"check_command": command})
	for i, stopper := range []*client{c, other} {
		var result *sdk.CallToolResult
		var call sync.WaitGroup
		call.Go(func() {
			result, _ = c.CallTool(t.Context(), &sdk.CallToolParams{Name: "run_bisect", Arguments: args{"session_id": id, "wait_seconds": 600}})
		})
		pids := w.awaitChecks(i + 1)
		other.refused("run_bisect", args{"session_id": id}, "another process", "stop_bisect")
		w.contains(other.call("bisect_status", args{"session_id": id}).Words, "running", "another process")
		w.is(stopper.call("stop_bisect", args{"session_id": id}), "open", 0)
		call.Wait()
		var r reply
		w.ok(convert(result.StructuredContent, &r))
		w.is(r, "open", 0)
		w.contains(r.Words, "stopped on request")
		w.gone(pids)
	}
	w.is(c.call("stop_bisect", args{"session_id": id}), "open", 0)
	open()
	c.finish(id)
}

func TestErrorBetweenCallsIsReportedOnce(t *testing.T) {
	w := newWorld(t)
	w.repo("app")
	c := w.serve("app")
	command, open := w.gated()
	id := args{"session_id": c.start(args{"check_command": command + `; verdict=$?; test -e "$HOME/mended" || exit 9; exit $verdict`, "abort_on": "9"})}
	w.is(c.call("run_bisect", args{"session_id": id["session_id"], "wait_seconds": 0}), "running", 0)
	open()
	w.await("the search to pause", func() bool { return c.call("bisect_status", id).Status != "running" })
	w.contains(c.call("bisect_status", id).Words, "exit code 9")
	w.write("mended", "")
	c.refused("run_bisect", id, "exit code 9", "go on with: run_bisect")
	w.found(c.call("run_bisect", id))
}

// TestEnding speaks the protocol itself, as the SDK lets calls finish before it
// closes the server's input, and hides what else is on the output.
func TestEnding(t *testing.T) {
	for how, code := range map[string]int{"EOF": 0, "SIGTERM": 143, "closed output": 2} {
		t.Run(how, func(t *testing.T) {
			w := newWorld(t)
			w.repo("app")
			w.write("config/git-culprit/config.toml", "verbose = true\n")
			command, open := w.gated()
			open()
			id := w.cli("app", "start", "c0..HEAD", "-x", `trap "" TERM; echo noise; `+command).ID
			w.cli("app", "step")
			w.output(w.command("", "sh", "-c", "rm gate waiting/*"))

			cmd := w.command("", binary, "serve-mcp")
			in, err := cmd.StdinPipe()
			w.ok(err)
			out, err := cmd.StdoutPipe()
			w.ok(err)
			w.ok(cmd.Start())
			t.Cleanup(func() { in.Close() })
			fmt.Fprintln(in, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`)
			lines := bufio.NewReader(out)
			printed, err := lines.ReadString('\n')
			w.ok(err)
			fmt.Fprintln(in, "this is not JSON")
			fmt.Fprintf(in, `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"run_bisect","arguments":{"session_id":%q,"jobs":2,"wait_seconds":600}}}`+"\n", id)
			pids := w.awaitChecks(2)

			switch how {
			case "EOF":
				in.Close()
			case "SIGTERM":
				w.ok(cmd.Process.Signal(syscall.SIGTERM))
			default:
				out.Close()
				fmt.Fprintln(in, `{"jsonrpc":"2.0","id":3,"method":"ping"}`)
			}
			rest, _ := io.ReadAll(lines)
			if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != code {
				t.Errorf("the server ended with %v", cmd.ProcessState)
			}
			for line := range strings.Lines(printed + string(rest)) {
				var message struct{ JSONRPC string }
				if json.Unmarshal([]byte(line), &message) != nil || message.JSONRPC != "2.0" {
					t.Errorf("this is not protocol: %q", line)
				}
			}
			w.gone(pids)
			c := w.serve("")
			w.is(c.call("bisect_status", args{"session_id": id}), "open", 1)
			open()
			c.finish(id)
		})
	}
}
