//go:build unix

package remote

import (
	"io"
	"testing"

	"github.com/git-culprit/git-culprit/worktree"
)

func TestWorkerReadsOutputAndFiles(t *testing.T) {
	w := newWorld(t, `
		new repo; put f one
		echo '<testsuite><testcase name="login"><failure/></testcase></testsuite>' >results
		git add results; git commit -q -m two; git tag two`)
	slot := w.open(plainly, worktree.Check{Script: "exit 0", JUnit: []string{"*.xml"}})

	p := w.at("one")
	p.Script = `echo "not ok 1 - $NAME"; kill -SEGV $$`
	p.Env = []string{"NAME=refund"}
	r, err := slot.Probe(t.Context(), p, io.Discard)
	if err != nil || r.Run.Signal != "SIGSEGV" || len(r.Evidence.Failed) != 1 || r.Evidence.Failed[0].Name != "refund" {
		t.Fatalf("got %+v, %+v, %v", r.Run, r.Evidence, err)
	}

	p.Script = "cp results out.xml"
	p.Patches = []worktree.Patch{{Name: "two", Commit: w.rev("two"), Diff: []byte(w.sh("git -C repo diff one two"))}}
	r, err = slot.Probe(t.Context(), p, io.Discard)
	if err != nil || len(r.Evidence.Failed) != 1 || r.Evidence.Failed[0].ID() != "junit::login" {
		t.Fatalf("got %+v, %+v, %v", r.Run, r.Evidence, err)
	}
}
