//go:build unix

package remote

import (
	"bytes"
	"errors"
	"io"
	"os"
	"testing"
	"time"

	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/git"
)

func TestEveryKindOfClone(t *testing.T) {
	const history = `
		put f one; put f two; seq 9 >long; git add long; put f three
		git checkout -qb side; put g side; git checkout -q main
		put f four; sed -i.old s/5/five/ long; git add long; put h five; put f six
		git config uploadpack.allowFilter true; git config uploadpack.allowAnySHA1InWant true; cd ..
	`
	for name, script := range map[string]string{
		"whole":    "new repo" + history,
		"sha256":   "new repo --object-format=sha256" + history,
		"bare":     "new origin" + history + "git clone -q --bare origin repo",
		"shallow":  "new origin" + history + `git clone -q --shallow-exclude=one --no-single-branch "file://$PWD/origin" repo`,
		"blobless": "new origin" + history + `git clone -q --filter=blob:none "file://$PWD/origin" repo`,
		"treeless": "new origin" + history + `git clone -q --filter=tree:0 "file://$PWD/origin" repo`,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, script)
			slot := w.open(plainly, worktree.Check{Script: `cat [fgh]; git describe --abbrev=0 $CULPRIT_COMMIT; grep "[a-z]" long 2>/dev/null || :`})
			w.expect(slot, w.at("six"), "six five six five")
			w.expect(slot, w.at("two"), "two two")
			w.expect(slot, worktree.Probe{Commit: w.rev("side"), Onto: w.rev("six")}, "six side five side five")

			// This applies only by a merge with a file that is in no commit.
			diff := w.sh(`cd repo; old=$(seq 9 | sed s/5/V/ | git hash-object -w --stdin); new=$(seq 9 | sed "s/5/V/;s/7/seven/" | git hash-object -w --stdin)
				git diff $old $new | sed "s,/$old,/long,;s,/$new,/long,"`)
			w.expect(slot, worktree.Probe{Commit: w.rev("six"), Diff: []byte(diff)}, "six five six five seven")
			slot.Close()
			w.expectNoFiles()
		})
	}
}

func TestOnlyWhatIsLackingTravels(t *testing.T) {
	const size = 1 << 20
	w := newWorld(t, `new repo; head -c 1048576 /dev/urandom >big; git add big; put f one; put f two; put f three
		git checkout -qb private; head -c 1048576 /dev/urandom >secret; git add secret; put f private`)
	slot := w.open(`tee "$WORLD/traffic" | "$@"`, worktree.Check{Script: "cat f; git tag"})
	w.expect(slot, w.at("two"), "two one two")
	w.expect(slot, w.at("one"), "one one two")
	w.expect(slot, w.at("three"), "three one three two")
	slot.Close()
	if info, err := os.Stat(w.path("traffic")); err != nil || info.Size() < size || info.Size() > size+size/10 {
		t.Errorf("want little more than %d bytes sent: %+v, %v", size, info, err)
	}
}

func TestReplacedCommit(t *testing.T) {
	w := newWorld(t, twoCommits+"; git checkout -qb other one; put f other; git replace two^{} other^{}")
	w.expect(w.open(plainly, worktree.Check{Script: "cat f"}), w.at("two"), "other")
}

func TestCarriedFilesAndSettings(t *testing.T) {
	w := newWorld(t, `new repo; mkdir sub; put sub/f one; put sub/g fix; cd ..
		mkdir -p files/sub/data/empty; cd files/sub; echo supplied >f; echo copied >"data/a b"; ln -s "a b" data/link
		printf '#!/bin/sh\necho "$@" $CULPRIT_SLOT; cat f g built data/link; ls data' >check; chmod +x check`)
	fix, err := w.repo.Diff(t.Context(), w.rev("one"), w.rev("fix"))
	if err != nil {
		t.Fatal(err)
	}
	slot := w.open(plainly, worktree.Check{
		Subdir: "sub", Command: []string{"./check", "$it's"}, Build: "echo made >built",
		Files: w.path("files"), Copy: []string{"sub/data"}, Supply: []string{"sub/check", "sub/f"},
		Patches: []worktree.Patch{{Name: "fix", Commit: w.rev("fix"), Diff: fix}},
	})
	for _, name := range []string{"one", "fix"} {
		w.expect(slot, w.at(name), "$it's 3 one fix made copied a b empty link")
	}
}

func TestPatchFollowsARename(t *testing.T) {
	w := newWorld(t, "new repo; put f one; git mv f g; put other moved; put g fix")
	fix, err := w.repo.Diff(t.Context(), w.rev("moved"), w.rev("fix"))
	if err != nil {
		t.Fatal(err)
	}
	slot := w.open(plainly, worktree.Check{Script: "cat f", Patches: []worktree.Patch{{Name: "fix", Commit: w.rev("fix"), Diff: fix}}})
	w.expect(slot, w.at("one"), "fix")
}

func TestResultAndOutputArriveWhole(t *testing.T) {
	w := newWorld(t, "new repo; head -c 300000 /dev/urandom >noise; git add noise; put f one; put f hang")
	slot := w.open(plainly, worktree.Check{Script: "cat noise; echo took 42; exit 7", Match: "took", Capture: `took (\d+)`})
	var out bytes.Buffer
	r, err := slot.Run(t.Context(), w.at("one"), &out)
	if err != nil || r.ExitCode != 7 || !r.Matched || r.Captured != "42" || r.Elapsed <= 0 || !r.Clean {
		t.Errorf("got %+v, %v", r, err)
	}
	if out.String() != w.sh("cat repo/noise")+"took 42\n" {
		t.Errorf("the output changed; it has %d bytes", out.Len())
	}
	slot = w.open(plainly, worktree.Check{Script: "sleep 600", Timeout: 50 * time.Millisecond})
	if r, err := slot.Run(t.Context(), w.at("hang"), io.Discard); err != nil || r.Outcome != worktree.TimedOut {
		t.Errorf("got %+v, %v; want a timeout", r, err)
	}
}

// In submodules, lib has the submodule deep, and both move from "old" to "new".
const submodules = `
	(new deep; put f deep1; put f deep2)
	(new lib; git submodule -q add ../deep; git -C deep checkout -q deep1; git add deep; put f lib1
		git -C deep checkout -q deep2; git add deep; put f lib2)
	new repo; put f bare; git submodule -q add --name vendor/lib ../lib lib
	git -C lib checkout -q lib1; git add lib; put f old; git -C lib checkout -q lib2; git add lib; put f new
	git submodule -q update --init --recursive
`

func TestSubmodules(t *testing.T) {
	check := worktree.Check{Script: "cat lib/f lib/deep/f"}
	t.Run("nested and unreachable", func(t *testing.T) {
		w := newWorld(t, submodules+"rm -rf ../lib ../deep")
		slot := w.open(plainly, check)
		w.expect(slot, w.at("old"), "lib1 deep1")
		w.expect(slot, w.at("new"), "lib2 deep2")
	})
	t.Run("moved by a patch", func(t *testing.T) {
		w := newWorld(t, submodules+"rm -rf ../lib ../deep")
		p := w.at("old")
		p.Diff = []byte(w.sh("git -C repo diff old new lib"))
		w.expect(w.open(plainly, check), p, "lib2 deep2")
	})
	t.Run("fetched on this side", func(t *testing.T) {
		w := newWorld(t, `(new lib; put f lib1); new repo; git submodule -q add ../lib; put f one; rm -rf lib .git/modules`)
		w.expect(w.open(plainly, worktree.Check{Script: "cat lib/f"}), w.at("one"), "lib1")
		w.sh("test ! -e repo/.git/modules")
	})
	t.Run("turned off", func(t *testing.T) {
		w := newWorld(t, submodules+"git config submodule.vendor/lib.update none")
		w.expect(w.open(plainly, worktree.Check{Script: "ls lib"}), w.at("new"), "")
	})
	t.Run("not to be had", func(t *testing.T) {
		w := newWorld(t, submodules+"rm -rf ../deep .git/modules/vendor/lib/modules")
		slot := w.open(plainly, worktree.Check{Script: "cat f"})
		_, err := slot.Run(t.Context(), w.at("new"), io.Discard)
		if lacks, ok := errors.AsType[*worktree.SubmoduleError](err); !ok || lacks.Name != "deep" {
			t.Fatalf("got %v, want submodule deep to be lacking", err)
		}
		w.expect(slot, w.at("bare"), "bare")
	})
}

func TestWhatCannotBeCarried(t *testing.T) {
	w := newWorld(t, `new repo; mkdir art; echo '*.bin filter=lfs -text' >art/.gitattributes; git add art; put f unused
		printf 'version https://git-lfs.github.com/spec/v1\noid sha256:%064d\nsize 1\n' 0 >art/a.bin; git add art; put f used`)
	slot := w.open(plainly, worktree.Check{Script: "cat f"})
	for range 2 {
		_, err := slot.Run(t.Context(), w.at("used"), io.Discard)
		if lfs, ok := errors.AsType[*git.LFSError](err); !ok || lfs.Path != "art/a.bin" {
			t.Errorf("got %v, want art/a.bin refused", err)
		}
	}
	w.expect(slot, w.at("unused"), "unused")

	_, err := w.launcher(plainly).Open(t.Context(), w.repo, worktree.Check{Session: "s", Script: "true", Link: []string{"f"}}, 0)
	if !errors.Is(err, ErrLink) {
		t.Errorf("got %v, want the link refused", err)
	}
}
