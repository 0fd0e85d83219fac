//go:build unix

package mcpserver_test

import (
	"bytes"
	"os"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// builtProject makes a repository whose check runs a program that is build output, so
// that set-up would run its Makefile unasked.
func (w *world) builtProject() {
	w.repo("app")
	w.write("app/Makefile", "program: n\n\ttouch \"$$HOME/ran\"\n")
	w.write("app/program", "exit 1\n")
	w.write("app/.git/info/exclude", "program\n")
	w.write("app/.culprit.toml", "[checks.unit]\nexec = 'sh program'\n")
	w.git("app", "add", "Makefile")
	w.git("app", "-c", "user.name=Dev", "-c", "user.email=dev@example.com", "commit", "-qm", "Add a Makefile")
}

func TestNamedRunsNoSetupOfItsOwn(t *testing.T) {
	w := newWorld(t)
	w.builtProject()
	c := w.serve("app", "--commands", "named")
	c.refused("start_bisect", args{"check": "unit", "setup": tattle}, "setup is not as configured")
	c.call("run_bisect", args{"session_id": c.start(args{"check": "unit"})})
	w.nothingRan()

	c = w.serve("app")
	c.call("run_bisect", args{"session_id": c.start(args{"check": "unit"})})
	if !w.exists("ran") {
		t.Error("a server with no limits did not build the program")
	}
}

func TestAskShowsAutomaticSetup(t *testing.T) {
	w := newWorld(t)
	w.builtProject()
	u := &user{}
	options := sdk.ClientOptions{ElicitationHandler: u.elicit}
	c := w.connect(setup{dir: "app", flags: []string{"--commands=ask"}, ClientOptions: options})
	start := func() { c.refused("start_bisect", args{"check": "unit", "setup": "echo deps"}, "did not confirm") }
	w.contains(u.answering(t, start, "decline"), "setup: echo deps", "automatic set-up: the project's own build")
	w.nothingRan()
}

func TestRootHoldsForCarriedFiles(t *testing.T) {
	w := newWorld(t)
	w.repo("app")
	w.write("private", "true\n")
	w.ok(os.Symlink(w.path("private"), w.path("app/t.sh")))
	c := w.serve("app", "--root", w.path("app"))
	c.refused("start_bisect", args{"check_command": "sh t.sh"}, "t.sh is outside the folders")
}

// An ignored file is lent to probes unasked, but not one that leads out of the root.
func TestRootHoldsForLentFiles(t *testing.T) {
	w := newWorld(t)
	w.repo("app")
	w.write("private", "the-secret\n")
	w.write("app/own.env", "the-setting\n")
	w.write("app/.git/info/exclude", "*.env\n")
	w.ok(os.Symlink(w.path("private"), w.path("app/linked.env")))
	c := w.serve("app", "--root", w.path("app"))
	c.call("run_bisect", args{"session_id": c.start(args{"check_command": `cat *.env >>"$HOME/read"; test $(cat n) -lt 2`})})
	read, err := os.ReadFile(w.path("read"))
	w.ok(err)
	if !bytes.Contains(read, []byte("the-setting")) || bytes.Contains(read, []byte("the-secret")) {
		t.Errorf("the probes read:\n%s", read)
	}
}
