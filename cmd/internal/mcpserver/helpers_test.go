//go:build unix

package mcpserver_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/git-culprit/git-culprit/cmd/internal/result"
)

// binary is the real program, which these tests drive with the protocol's own SDK.
var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "culprit-mcp")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "git-culprit")
	info, _ := debug.ReadBuildInfo()
	race := fmt.Sprint("-race=", slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}))
	if out, err := exec.Command("go", "build", race, "-buildvcs=false", "-o", binary, "../../git-culprit").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, out))
	}
	m.Run()
}

// In every repository, commit number n has n in the file "n", and check fails from
// culprit on.
const (
	commits = 16
	culprit = 11
	check   = `echo "n is $(cat n)"; test "$(cat n)" -lt 11`
)

// A world is a user's home folder and environment.
type world struct {
	*testing.T
	home string
	env  []string
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	w := &world{T: t, home: home, env: []string{
		"HOME=" + home, "XDG_STATE_HOME=" + home + "/state", "XDG_CONFIG_HOME=" + home + "/config", "XDG_CACHE_HOME=" + home + "/cache",
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + filepath.Dir(home), "GORACE=halt_on_error=1 atexit_sleep_ms=0",
	}}
	for _, name := range []string{"PATH", "GIT_DEFAULT_HASH", "GIT_DEFAULT_REF_FORMAT"} {
		if value, ok := os.LookupEnv(name); ok {
			w.env = append(w.env, name+"="+value)
		}
	}
	return w
}

func (w *world) path(name string) string { return filepath.Join(w.home, name) }

func (w *world) ok(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) write(name, content string) {
	w.ok(os.MkdirAll(filepath.Dir(w.path(name)), 0o777))
	w.ok(os.WriteFile(w.path(name), []byte(content), 0o666))
}

func (w *world) exists(name string) bool {
	_, err := os.Lstat(w.path(name))
	return err == nil
}

func (w *world) command(dir, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = w.path(dir), w.env
	return cmd
}

func (w *world) output(cmd *exec.Cmd) string {
	w.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		w.Fatalf("%v: %v\n%s", cmd.Args, err, &stderr)
	}
	return strings.TrimSpace(string(out))
}

func (w *world) git(dir string, args ...string) string {
	w.Helper()
	return w.output(w.command(dir, "git", args...))
}

// cli runs a command of the command line, and returns its document.
func (w *world) cli(dir, command string, args ...string) (r reply) {
	w.Helper()
	w.ok(json.Unmarshal([]byte(w.output(w.command(dir, binary, append([]string{command, "--json"}, args...)...))), &r))
	return r
}

// repo makes a repository whose commit number n has the tag "c<n>".
func (w *world) repo(dir string) {
	w.git("", "init", "-q", "-b", "main", dir)
	var stream strings.Builder
	for n := range commits {
		fmt.Fprintf(&stream, "commit refs/heads/main\nmark :%d\ncommitter Dev <dev@example.com> %d +0000\ndata <<END\nChange %d\nEND\n", n+1, 1700000000+n, n)
		for _, file := range []string{"n", "sub/other"} {
			fmt.Fprintf(&stream, "M 644 inline %s\ndata <<END\n%d\nEND\n", file, n)
		}
		fmt.Fprintf(&stream, "reset refs/tags/c%d\nfrom :%d\n", n, n+1)
	}
	cmd := w.command(dir, "git", "fast-import", "--quiet")
	cmd.Stdin = strings.NewReader(stream.String())
	w.output(cmd)
	w.git(dir, "reset", "-q", "--hard")
}

// gated is a check that waits until the test calls open. Each run leaves its shell's
// process id in the folder "waiting".
func (w *world) gated() (command string, open func()) {
	w.ok(os.MkdirAll(w.path("waiting"), 0o777))
	return `touch "$HOME/waiting/$$"; until test -e "$HOME/gate"; do sleep 0.1; done; ` + check, func() { w.write("gate", "") }
}

// awaitChecks returns the process ids of the gated checks once n have begun.
func (w *world) awaitChecks(n int) (pids []string) {
	w.Helper()
	w.await("the checks to begin", func() bool {
		pids, _ = filepath.Glob(w.path("waiting/*"))
		return len(pids) >= n
	})
	for i := range pids {
		pids[i] = filepath.Base(pids[i])
	}
	return pids
}

func (w *world) await(what string, done func() bool) {
	w.Helper()
	for began := time.Now(); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Since(began) > 2*time.Minute {
			w.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (w *world) contains(text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// A client is connected to a server of its own.
type client struct {
	*world
	*sdk.ClientSession
	cmd   *exec.Cmd
	tools []*sdk.Tool
}

// setup says how to connect.
type setup struct {
	dir, protocol string
	flags         []string
	sdk.ClientOptions
}

// protocols has the last version with a handshake, and the SDK's newest.
var protocols = map[string]string{"2025-11-25": "2025-11-25", "newest": ""}

func (w *world) serve(dir string, flags ...string) *client {
	return w.connect(setup{dir: dir, flags: flags})
}

func (w *world) connect(s setup) *client {
	w.Helper()
	c := &client{world: w, cmd: w.command(s.dir, binary, append([]string{"serve-mcp"}, s.flags...)...)}
	var err error
	c.ClientSession, err = sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, &s.ClientOptions).
		Connect(w.Context(), &sdk.CommandTransport{Command: c.cmd, TerminateDuration: time.Minute}, &sdk.ClientSessionOptions{ProtocolVersion: s.protocol})
	w.ok(err)
	w.Cleanup(func() { c.Close() })
	list, err := c.ListTools(w.Context(), nil)
	w.ok(err)
	c.tools = list.Tools
	return c
}

type args = map[string]any

// A reply has the fields of every tool's structured content.
type reply struct {
	result.Result
	Words         string   `json:"result"`
	ProbesOmitted int      `json:"probes_omitted"`
	Cut           []string `json:"cut"`
	Sessions      []reply  `json:"sessions"`
	Total         int      `json:"total"`
	NextOffset    int      `json:"next_offset"`
	Text          string   `json:"text"`
	Size          int      `json:"size"`
	Checks        []struct {
		Name, Exec     string
		Default        bool
		FromRepository bool `json:"from_repository"`
	} `json:"checks"`
}

func (c *client) try(tool string, a args) (*sdk.CallToolResult, string) {
	c.Helper()
	result, err := c.CallTool(c.Context(), &sdk.CallToolParams{Name: tool, Arguments: a})
	c.ok(err)
	return result, result.Content[0].(*sdk.TextContent).Text
}

func convert(from, to any) error {
	data, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, to)
}

// call expects a result that fits the tool's output schema.
func (c *client) call(tool string, a args) (r reply) {
	c.Helper()
	result, text := c.try(tool, a)
	if result.IsError {
		c.Fatalf("%s %v: %s", tool, a, text)
	}
	var schema jsonschema.Schema
	c.ok(convert(c.tools[slices.IndexFunc(c.tools, func(t *sdk.Tool) bool { return t.Name == tool })].OutputSchema, &schema))
	resolved, err := schema.Resolve(nil)
	c.ok(err)
	c.ok(resolved.Validate(result.StructuredContent))
	if c.ok(convert(result.StructuredContent, &r)); r.Words != text || text == "" {
		c.Errorf("%s: the text is %q, and result is %q", tool, text, r.Words)
	}
	c.Logf("%s %v\n%s", tool, a, text)
	return r
}

// refused expects a tool error with advice, and with all the parts in it.
func (c *client) refused(tool string, a args, parts ...string) {
	c.Helper()
	result, text := c.try(tool, a)
	if !result.IsError || result.StructuredContent != nil || !strings.HasPrefix(text, "error: ") || !strings.Contains(text, "\nhint: ") {
		c.Errorf("%s %v is no proper error:\n%s", tool, a, text)
	}
	c.contains(text, parts...)
	c.Logf("%s %v\n%s", tool, a, text)
}

// start opens a session from c0 to HEAD.
func (c *client) start(a args) string {
	c.Helper()
	a["good_ref"] = "c0"
	return c.call("start_bisect", a).ID
}

// finish runs a session to its end, and expects the culprit.
func (c *client) finish(id string) reply {
	c.Helper()
	r := c.call("run_bisect", args{"session_id": id, "wait_seconds": 300})
	c.found(r)
	return r
}

func (w *world) found(r reply) {
	w.Helper()
	if r.Status != "found" || r.Culprit.Subject != fmt.Sprint("Change ", culprit) {
		w.Fatalf("want commit %d found, got %s: %+v\n%s", culprit, r.Status, r.Culprit, r.Words)
	}
}

func (w *world) is(r reply, status string, probes int) {
	w.Helper()
	if string(r.Status) != status || len(r.Probes) != probes {
		w.Fatalf("want %s after %d probes, got %s after %d\n%s", status, probes, r.Status, len(r.Probes), r.Words)
	}
}
