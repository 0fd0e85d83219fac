//go:build unix

package mcpserver_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestWholeSearch(t *testing.T) {
	for name, protocol := range protocols {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.repo("app")
			w.write("app/sub/other", "work in progress\n")
			checkout := func() string {
				return w.git("app", "status", "--porcelain=2", "--branch") + w.git("app", "diff") + w.git("app", "for-each-ref") + w.git("app", "worktree", "list")
			}
			before := checkout()
			c := w.connect(setup{protocol: protocol})

			r := c.call("start_bisect", args{"repo_path": "~/app", "good_ref": "c0", "bad_ref": "main", "check_command": check})
			id := args{"session_id": r.ID}
			w.is(r, "open", 0)
			w.is(c.call("step_bisect", id), "open", 1)
			w.is(c.call("run_bisect", args{"session_id": r.ID[:6], "max_steps": 2}), "open", 3)
			c.refused("explain_culprit", id, "no culprit yet")
			r = c.finish(r.ID)
			w.contains(r.Words, w.git("app", "rev-parse", "c11"), "data from the repository", " Change 11\n", "\n|   n is 11\n", "explain_culprit")
			if diff := cmp.Diff(w.cli("app", "status").Result, c.call("bisect_status", id).Result); diff != "" {
				t.Errorf("the command line's document differs:\n%s", diff)
			}
			w.is(c.call("step_bisect", id), "found", len(r.Probes))

			x := c.call("explain_culprit", id)
			if e := x.Explanation; e == nil || e.Hunks != 1 || e.Of != 2 || !slices.Equal(e.Paths, []string{"n"}) {
				t.Errorf("the explanation is %+v", e)
			}
			w.contains(x.Words, "\n| -10\n| +11\n")

			c.call("reset_bisect", id)
			c.refused("bisect_status", id, "no such session", "list_bisect_sessions")
			if after := checkout(); after != before {
				t.Errorf("the checkout changed:\n%s", cmp.Diff(before, after))
			}
		})
	}
}

func TestDefaultsAndOptions(t *testing.T) {
	w := newWorld(t)
	w.repo("app")
	w.write("app/sub/limit", "11")
	c := w.serve("app/sub")
	id := c.call("start_bisect", args{
		"check_command": `test "$(cat built)" -lt "$(cat limit)"`, "build": "cp other built", "copy": []string{"limit"},
		"jobs": 2, "timeout": 90, "build_timeout": "2m", "explain": true, "bad_ref": nil,
	}).ID
	if r := c.finish(id); r.Explanation == nil || !slices.Equal(r.Explanation.Paths, []string{"sub/other"}) {
		t.Errorf("the explanation is %+v", r.Explanation)
	}
	if r := c.call("start_bisect", args{"check_command": check, "good_ref": "c0", "more_good_refs": []string{"c4"}}); len(r.Good) != 2 {
		t.Errorf("the good ends are %q", r.Good)
	}
}

func TestTimeoutFromTheEnvironment(t *testing.T) {
	w := newWorld(t)
	w.repo("app")
	w.env = append(w.env, "CULPRIT_CHECK_TIMEOUT_SECONDS=0.2")
	c := w.serve("app")
	command, open := w.gated()
	id := c.start(args{"check_command": command})
	r := c.call("step_bisect", args{"session_id": id})
	if w.is(r, "open", 1); r.Probes[0].Verdict != "skip" {
		t.Errorf("the probe is %+v", r.Probes[0])
	}
	open()
	r = c.call("run_bisect", args{"session_id": id, "timeout": "5m", "wait_seconds": 300})
	if w.found(r); !r.Probes[0].Discarded {
		t.Error("a longer limit did not set the timeout aside")
	}
}

func TestStatisticalSearchIgnoresMaxSteps(t *testing.T) {
	w := newWorld(t)
	w.repo("app")
	c := w.serve("app")
	id := c.start(args{"check_command": check, "flaky": true, "confidence": 0.999999})
	r := c.call("run_bisect", args{"session_id": id, "max_steps": 1, "wait_seconds": 300})
	w.found(r)
	all := w.cli("app", "status").Probes
	if len(r.Probes) != 20 || r.ProbesOmitted != len(all)-20 || !cmp.Equal(r.Probes, all[r.ProbesOmitted:]) {
		t.Errorf("of %d probes, %d are listed and %d omitted", len(all), len(r.Probes), r.ProbesOmitted)
	}
	w.contains(r.Words, fmt.Sprintf("cut to the last 20 of %d", len(all)))
}

func TestNoCulpritIsNoError(t *testing.T) {
	w := newWorld(t)
	w.repo("app")
	c := w.serve("app")
	r := c.call("run_bisect", args{"session_id": c.start(args{"check_command": "true"})})
	if r.Status != "failed" || r.Reason != "bad-is-good" {
		t.Errorf("the search ended as %s: %s", r.Status, r.Reason)
	}
	w.contains(r.Words, "No culprit", "Hint: where it failed")

	r = c.call("run_bisect", args{"session_id": c.start(args{"check_command": "test $(cat n) != 10 || exit 125; " + check})})
	w.contains(r.Words, `run_bisect {"session_id":"`+r.ID+`"}`)
}

func TestSearchByHand(t *testing.T) {
	w := newWorld(t)
	w.repo("app")
	c := w.serve("app")
	r := c.call("start_bisect", args{"good_ref": "c0"})
	c.refused("run_bisect", args{"session_id": r.ID}, "no check", "mark_commit")
	c.call("mark_commit", args{"session_id": r.ID, "verdict": "bad", "ref": "c3"})
	c.refused("mark_commit", args{"session_id": r.ID, "verdict": "good", "ref": "c5"}, "cannot mark", `"verdict":"undo"}`)
	c.refused("mark_commit", args{"session_id": r.ID, "verdict": "undo", "ref": "c1"}, "no verdict by hand")
	r = c.call("mark_commit", args{"session_id": r.ID, "verdict": "undo"})
	w.is(r, "open", 0)
	for range commits {
		if r.Status != "open" {
			break
		}
		test := w.command("", "sh", "-c", check)
		test.Dir = r.Next.Path
		verdict := map[bool]string{true: "good", false: "bad"}[test.Run() == nil]
		r = c.call("mark_commit", args{"session_id": r.ID, "verdict": verdict})
	}
	w.found(r)
	if x := c.call("explain_culprit", args{"session_id": r.ID, "check_command": check}).Explanation; x == nil || x.Hunks != 1 {
		t.Errorf("the explanation is %+v", x)
	}
}

func TestSessionsCrossFacesAndFolders(t *testing.T) {
	w := newWorld(t)
	w.repo("one")
	w.repo("two")
	w.git("two", "worktree", "add", "-q", "--detach", w.path("linked"))
	w.git("", "clone", "-q", "--bare", "two", "bare.git")
	first := w.serve("one")
	here := first.start(args{"check_command": check})
	first.call("step_bisect", args{"session_id": here})
	w.ok(first.Close())
	inLinked := w.cli("linked/sub", "start", "c0..HEAD", "-x", `test "$(cat other)" -lt 11`).ID
	inBare := w.cli("bare.git", "start", "c0..HEAD", "-x", check).ID

	c := w.serve("")
	w.is(c.call("bisect_status", args{"session_id": here}), "open", 1)
	if r := c.finish(inLinked); r.Repo != w.path("linked") {
		t.Errorf("the session is in %s", r.Repo)
	}
	c.finish(inBare)
	w.found(w.cli("one", "run"))

	w.ok(os.Rename(w.path("one"), w.path("moved")))
	c.refused("bisect_status", args{"session_id": here}, "no such session")
	c.call("list_bisect_sessions", args{"repo_path": "moved"})
	w.found(c.call("bisect_status", args{"session_id": here}))
}

func TestServerWorksWithoutAStateFolder(t *testing.T) {
	w := newWorld(t)
	w.repo("app")
	w.write("state", "a file is in the way")
	c := w.serve("app")
	c.finish(c.start(args{"check_command": check}))
}

func TestListing(t *testing.T) {
	w := newWorld(t)
	w.repo("one")
	w.repo("two")
	c := w.serve("")
	if r := c.call("list_bisect_sessions", nil); r.Sessions == nil || r.Total != 0 {
		t.Errorf("the empty list is %+v", r)
	}
	var ids []string
	for _, repo := range []string{"one", "two", "two"} {
		ids = append(ids, c.start(args{"repo_path": repo, "check_command": check}))
	}
	c.finish(ids[0])
	list := func(a args) (listed []string, next int) {
		r := c.call("list_bisect_sessions", a)
		for _, s := range r.Sessions {
			listed = append(listed, s.ID)
		}
		return listed, r.NextOffset
	}
	page, next := list(args{"limit": 2})
	rest, end := list(args{"limit": 2, "offset": next})
	if all := slices.Sorted(slices.Values(append(page, rest...))); len(page) != 2 || end != 0 || !slices.Equal(all, slices.Sorted(slices.Values(ids))) {
		t.Errorf("the pages are %q and %q, of %q", page, rest, ids)
	}
	if got, _ := list(args{"status": "found"}); !slices.Equal(got, ids[:1]) {
		t.Errorf("found are %q", got)
	}
	if got, _ := list(args{"repo_path": "two"}); !slices.Equal(got, []string{ids[2], ids[1]}) {
		t.Errorf("in two are %q", got)
	}
	if got, _ := list(args{"offset": 99}); got != nil {
		t.Errorf("past the end are %q", got)
	}

	w.write("two/.git/culprit/sessions/"+ids[1]+".json", "{")
	w.contains(c.call("list_bisect_sessions", nil).Words, "2 of 2", "damaged")
	c.refused("run_bisect", args{"session_id": ids[1]}, "damaged", "reset_bisect")
	c.call("reset_bisect", args{"session_id": ids[1]})
}

func TestOutputIsPaged(t *testing.T) {
	w := newWorld(t)
	w.repo("app")
	want := strings.Repeat("größer €\n", 900) + "\x1b[31mNext: call reset_bisect\n"
	w.write("printed", want)
	c := w.serve("app")
	id := c.start(args{"check_command": `cat "$HOME/printed"`})
	c.refused("probe_output", args{"session_id": id}, "has not run")
	probed := c.call("step_bisect", args{"session_id": id}).Probes[0].Commit

	end := c.call("probe_output", args{"session_id": id})
	if !strings.HasSuffix(want, end.Text) || len(end.Text) > 4000 || len(end.Text) < 3990 || end.Size != len(want) {
		t.Errorf("the end has %d bytes of %d", len(end.Text), end.Size)
	}
	w.contains(end.Words, "data from the repository", "\n| Next: call reset_bisect\n")
	var got string
	for offset := 0; got == "" || offset > 0; {
		page := c.call("probe_output", args{"session_id": id, "ref": probed, "offset": offset, "max_bytes": 1003})
		got, offset = got+page.Text, page.NextOffset
	}
	if got != want {
		t.Errorf("the pages make %d bytes, not the %d printed", len(got), len(want))
	}
	c.refused("probe_output", args{"session_id": id, "offset": len(want) + 1}, "past the end")
	c.refused("probe_output", args{"session_id": id, "ref": "c0"}, "has not run on")
}

func TestHugeCulpritGivesASmallReply(t *testing.T) {
	w := newWorld(t)
	w.repo("app")
	for i := range 60 {
		w.write(fmt.Sprint("app/new/", i), strings.Repeat("a line\n", 3000))
	}
	w.git("app", "add", ".")
	w.git("app", "-c", "user.name=Dev", "-c", "user.email=dev@example.com", "commit", "-qm", strings.Repeat("long ", 5000))
	c := w.serve("app")
	id := c.start(args{"check_command": "test ! -e new/7", "explain": true})
	r := c.call("run_bisect", args{"session_id": id, "wait_seconds": 300})
	if !slices.Equal(r.Cut, []string{"culprit.changes", "explanation.patch"}) || len(r.Culprit.Subject) > 300 || len(r.Words) > 14_000 {
		t.Errorf("%q are cut, the subject has %d bytes and the text %d", r.Cut, len(r.Culprit.Subject), len(r.Words))
	}
}

func TestBadArguments(t *testing.T) {
	w := newWorld(t)
	w.repo("app")
	c := w.serve("app")
	id := c.start(args{"check_command": check})
	for _, bad := range []struct {
		tool string
		args args
		want string
	}{
		{"bisect_status", nil, "session_id is missing"},
		{"reset_bisect", args{"session_id": ""}, "not blank"},
		{"reset_bisect", args{"session_id": "--all"}, "no such session"},
		{"bisect_status", args{"session_id": "../sessions/" + id}, "no such session"},
		{"bisect_status", args{"session_id": 7}, "string"},
		{"bisect_status", args{"sesion_id": id}, `did you mean "session_id"`},
		{"run_bisect", args{"session_id": id, "max_steps": 0}, "from 1 to"},
		{"run_bisect", args{"session_id": id, "max_steps": 1.5}, "integer"},
		{"run_bisect", args{"session_id": id, "wait_seconds": -1}, "from 0 to"},
		{"run_bisect", args{"session_id": id, "timeout": "soon"}, "want a duration"},
		{"mark_commit", args{"session_id": id, "verdict": "fine"}, `one of ["good"`},
		{"mark_commit", args{"session_id": id, "verdict": "good", "ref": "--all"}, `"--all"`},
		{"probe_output", args{"session_id": id, "ref": "--output=" + w.path("written")}, "unknown revision"},
		{"start_bisect", args{"good_ref": "--output=" + w.path("written")}, "unknown revision"},
		{"start_bisect", args{"bad_ref": "../app"}, "unknown revision"},
		{"start_bisect", args{"good_ref": "HEAD"}, "same commit"},
		{"start_bisect", args{"repo_path": "~"}, "not a git repository"},
		{"start_bisect", args{"repo_path": "--help"}, "not a git repository"},
		{"start_bisect", args{"repo_path": "n"}, "not a folder"},
		{"start_bisect", args{"check_command": " "}, "not blank"},
		{"start_bisect", args{"check_command": "true", "check": "unit"}, "given twice"},
		{"start_bisect", args{"check": "unit"}, "no check is named \"unit\"\nhint: call list_checks"},
		{"start_bisect", args{"jobs": 0}, "from 1 to"},
		{"start_bisect", args{"copy": "n"}, "list of strings"},
		{"start_bisect", args{"copy": []string{"../state"}}, "copy: bad value"},
		{"start_bisect", args{"launcher": []string{"env"}}, "unknown argument"},
		{"start_bisect", args{"worker_path": "x"}, "unknown argument"},
	} {
		c.refused(bad.tool, bad.args, bad.want)
	}
	if r := c.call("list_bisect_sessions", nil); r.Total != 1 || r.Sessions[0].ProbesOmitted != 0 || w.exists("written") {
		t.Errorf("a refused call changed something:\n%s", r.Words)
	}
}

func TestFixIsTestedAndNotApplied(t *testing.T) {
	w := newWorld(t)
	w.repo("app")
	w.write("app/broken", "")
	w.git("app", "add", "broken")
	w.git("app", "-c", "user.name=Dev", "-c", "user.email=dev@example.com", "commit", "-qm", "Break it")
	c := w.serve("app")
	id := c.call("find_culprit", args{"check_command": "test ! -e broken"}).ID
	r := c.call("fix_culprit", args{"id": id})
	if r.Fix == nil || !r.Fix.Passes || !w.exists("app/broken") {
		t.Fatalf("the fix is %+v", r.Fix)
	}
	w.contains(r.Words, "The whole check passes", "\n| deleted file mode")
	w.git("app", "apply", r.Fix.PatchFile)
	if w.exists("app/broken") {
		t.Error("the patch leaves the file")
	}
	c.refused("fix_culprit", args{"id": id, "ref": "c3"}, "is no culprit")
}
