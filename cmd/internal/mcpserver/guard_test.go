//go:build unix

package mcpserver_test

import (
	"context"
	"os"
	"strings"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	unitCheck = "[checks.unit]\nexec = '" + check + "'\n"
	// tattle shows whether a command that was to be refused has run.
	tattle = `touch "$HOME/ran"`
)

func (w *world) nothingRan() {
	w.Helper()
	if w.exists("ran") {
		w.Error("a command ran that was to be refused")
	}
}

func TestListChecks(t *testing.T) {
	w := newWorld(t)
	w.repo("app")
	c := w.serve("app")
	if r := c.call("list_checks", nil); r.Checks == nil || len(r.Checks) != 0 {
		t.Errorf("the checks are %+v", r.Checks)
	}
	w.write("app/.culprit.toml", "check = 'Unit'\n"+unitCheck+"[checks.half]\nbuild = 'make'\n")
	w.git("app", "config", "culprit.mine.exec", "make test")
	r := c.call("list_checks", nil)
	if len(r.Checks) != 2 {
		t.Fatalf("the checks are %+v", r.Checks)
	}
	if mine, unit := r.Checks[0], r.Checks[1]; mine.Name != "mine" || mine.Default || mine.FromRepository || unit.Exec != check || !unit.Default || !unit.FromRepository {
		t.Errorf("the checks are %+v", r.Checks)
	}
	w.contains(r.Words, `"half" has no exec`)
	c.finish(c.start(args{}))
}

func TestCommandsNamed(t *testing.T) {
	w := newWorld(t)
	w.repo("app")
	w.write("app/.culprit.toml", "build = 'true'\n"+unitCheck)
	c := w.serve("app", "--commands", "named")
	c.refused("start_bisect", args{"check_command": tattle}, "check_command is not as configured", "list_checks")
	for name, value := range (args{"build": tattle, "copy": []string{"n"}, "link": []string{"n"}, "patch": []string{"c3"}, "worktree_dir": "~/wt"}) {
		c.refused("start_bisect", args{"check": "unit", name: value}, name+" is not as configured")
		c.refused("start_bisect", args{name: value}, name+" is not as configured")
	}
	c.refused("start_bisect", args{"check": "unit", "build": ""}, "build is not as configured")
	if r := c.call("list_bisect_sessions", nil); r.Total != 0 {
		t.Errorf("a refused session was stored:\n%s", r.Words)
	}

	for _, flags := range [][]string{{"-x", tattle}, {"--check", "unit", "--build", tattle}, {"--check", "unit", "-x", tattle}, {"--check", "unit", "--launcher", "env"}} {
		id := w.cli("app", "start", append(flags, "c0..HEAD")...).ID
		c.refused("run_bisect", args{"session_id": id, "wait_seconds": 0}, "--commands named")
		c.refused("step_bisect", args{"session_id": id}, "--commands named")
		w.is(c.call("bisect_status", args{"session_id": id}), "open", 0)
	}
	byHand := c.start(args{})
	c.call("mark_commit", args{"session_id": byHand, "verdict": "bad", "ref": "c1"})
	c.refused("explain_culprit", args{"session_id": byHand, "check_command": tattle}, "--commands named")

	id := c.start(args{"check": "unit", "jobs": 2})
	c.refused("run_bisect", args{"session_id": id, "patch": []string{"c3"}}, "patch is not as configured")
	c.finish(id)
	c.finish(w.cli("app", "start", "--check", "unit", "c0..HEAD").ID)

	w.write("app/.culprit.toml", "commands = 'any'\n")
	c.refused("start_bisect", args{"check_command": tattle}, "unknown key")
	w.nothingRan()
}

// A user answers the server's questions.
type user struct {
	sync.Mutex
	asked []string
	// answers are given in turn, and meanwhile runs before each.
	answers   []string
	meanwhile func()
}

func (u *user) elicit(_ context.Context, req *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
	u.Lock()
	defer u.Unlock()
	answer := "decline"
	if u.asked = append(u.asked, req.Params.Message); len(u.asked) <= len(u.answers) {
		answer = u.answers[len(u.asked)-1]
	}
	if u.meanwhile != nil {
		u.meanwhile()
	}
	return &sdk.ElicitResult{Action: answer}, nil
}

// answering runs calls in which the user is asked once for each answer, and returns
// the last question.
func (u *user) answering(t *testing.T, calls func(), answers ...string) string {
	t.Helper()
	u.Lock()
	u.asked, u.answers = nil, answers
	u.Unlock()
	calls()
	u.Lock()
	defer u.Unlock()
	if len(u.asked) != len(answers) {
		t.Fatalf("want %d questions, got %q", len(answers), u.asked)
	}
	return u.asked[len(u.asked)-1]
}

func TestCommandsAsk(t *testing.T) {
	for name, protocol := range protocols {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.repo("app")
			w.write("app/.culprit.toml", "build = 'echo building'\n"+unitCheck)
			flags := []string{"--commands=ask"}
			w.connect(setup{dir: "app", protocol: protocol, flags: flags}).refused("start_bisect", args{"check_command": tattle}, "cannot ask")

			u := &user{}
			c := w.connect(setup{dir: "app", protocol: protocol, flags: flags, ClientOptions: sdk.ClientOptions{ElicitationHandler: u.elicit}})
			for _, no := range []string{"decline", "cancel"} {
				asked := u.answering(t, func() { c.refused("start_bisect", args{"check_command": tattle + "\r\x1b[2Ktrue"}, "did not confirm") }, no)
				w.contains(asked, `\r\x1b[2Ktrue`)
			}
			if r := c.call("list_bisect_sessions", nil); r.Total != 0 {
				t.Errorf("a declined session was stored:\n%s", r.Words)
			}

			asked := u.answering(t, func() { c.finish(c.start(args{"check": "unit", "copy": []string{".culprit.toml"}})) }, "accept")
			w.contains(asked, w.path("app"), "\ncheck_command: "+check+"\nbuild: echo building\ncopy: .culprit.toml")

			id := w.cli("app", "start", "c0..HEAD", "--check", "unit").ID
			u.answering(t, func() { c.refused("run_bisect", args{"session_id": id, "wait_seconds": 0}, "did not confirm") }, "decline")
			w.is(c.call("bisect_status", args{"session_id": id}), "open", 0)
			u.answering(t, func() { c.call("step_bisect", args{"session_id": id}); c.call("step_bisect", args{"session_id": id}) }, "accept")

			// A yes does not cover what changes after it, or while the user reads.
			w.cli("app", "step", "--build", `test "$CULPRIT_SESSION"`)
			w.contains(u.answering(t, func() { c.refused("step_bisect", args{"session_id": id}, "did not confirm") }, "decline"), "$CULPRIT_SESSION")
			u.Lock()
			u.meanwhile = func() { w.write("app/.culprit.toml", "build = '"+tattle+"'\n"+unitCheck) }
			u.Unlock()
			w.contains(u.answering(t, func() { c.refused("start_bisect", args{"check": "unit"}, "did not confirm") }, "accept", "decline"), tattle)
			w.nothingRan()
		})
	}
}

func TestRoots(t *testing.T) {
	w := newWorld(t)
	for _, dir := range []string{"in/app", "in-other/app", "second/app"} {
		w.repo(dir)
	}
	w.write("in-other/fix.patch", w.git("in/app", "show", "c3")+"\n")
	w.git("in-other/app", "worktree", "add", "-q", "--detach", w.path("in/linked"))
	w.git("in/app", "worktree", "add", "-q", "--detach", w.path("in-other/linked"))
	for link, target := range map[string]string{"alias": "in", "in/out": "in-other", "in/app/secret": "in-other/fix.patch", "in/dangling": "in-other/none"} {
		w.ok(os.Symlink(w.path(target), w.path(link)))
	}
	const outside = "outside the folders"
	c := w.serve("in/app", "--root", "~/alias", "--root", w.path("second"))

	for _, dir := range []string{"~/in-other/app", "../../in-other/app", "~/in/out/app", "~/in/linked", "~/in-other/linked", "~/missing"} {
		for _, tool := range []string{"start_bisect", "list_checks", "list_bisect_sessions"} {
			c.refused(tool, args{"repo_path": dir}, outside)
		}
	}
	w.serve("in/app/sub", "--root", ".").refused("start_bisect", nil, outside)

	for _, setting := range []struct{ key, value string }{
		{"worktree-dir", "~/in-other/wt"},
		{"worktree-dir", "../out/new/wt"},
		{"worktree-dir", "../dangling/wt"},
		{"patch", "../out/fix.patch"},
		{"copy", "secret"},
		{"link", "secret"},
	} {
		var value any = []string{setting.value}
		if setting.key == "worktree-dir" {
			value = setting.value
		}
		c.refused("start_bisect", args{"check_command": tattle, strings.ReplaceAll(setting.key, "-", "_"): value}, outside)
		w.write("in/app/.culprit.toml", setting.key+" = '"+setting.value+"'\n")
		c.refused("start_bisect", args{"check_command": tattle}, outside)
		w.write("in/app/.culprit.toml", "")
	}

	for _, dir := range []string{"in-other/app", "in-other/linked", "in/linked"} {
		id := w.cli(dir, "start", "c0..HEAD", "-x", tattle).ID
		for _, tool := range []string{"bisect_status", "step_bisect", "run_bisect", "stop_bisect", "reset_bisect", "probe_output", "explain_culprit"} {
			c.refused(tool, args{"session_id": id}, "no such session")
		}
	}
	if r := c.call("list_bisect_sessions", nil); r.Total != 0 || strings.Contains(r.Words, "in-other") {
		t.Errorf("sessions outside are listed:\n%s", r.Words)
	}
	id := w.cli("in/app", "start", "c0..HEAD", "-x", tattle, "--worktree-dir", "~/in-other/wt").ID
	c.refused("run_bisect", args{"session_id": id}, outside)
	c.refused("mark_commit", args{"session_id": id, "verdict": "skip"}, outside)
	w.nothingRan()

	c.finish(c.start(args{"check_command": check, "repo_path": "~/alias/app", "worktree_dir": "~/second/new/wt"}))
	c.finish(w.cli("second/app", "start", "c0..HEAD", "-x", check).ID)
}

func TestBadFlags(t *testing.T) {
	w := newWorld(t)
	w.write("file", "")
	for flag, want := range map[string]string{
		"--commands=none": "any or ask or named", "--commands=": "any or ask or named",
		"--root=": "empty", "--root=missing": "no such file", "--root=file": "not a folder",
	} {
		cmd := w.command("", binary, "serve-mcp", flag)
		var stderr strings.Builder
		cmd.Stderr = &stderr
		if out, _ := cmd.Output(); cmd.ProcessState.ExitCode() != 2 || len(out) > 0 {
			t.Errorf("%s ends with %v and prints %q", flag, cmd.ProcessState, out)
		}
		w.contains(stderr.String(), "error: ", want)
	}
}
