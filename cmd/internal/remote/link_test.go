//go:build unix

package remote

import (
	"context"
	"errors"
	"io"
	"strconv"
	"strings"
	"testing"

	"github.com/git-culprit/git-culprit/worktree"
)

// hangsOnTwo notes its process and waits at commit "two", and passes elsewhere.
var hangsOnTwo = worktree.Check{Script: `
	if grep -q two f; then
		trap 'exit 0' TERM; mkdir -p locked/in; chmod 500 locked
		echo $$ >"$WORLD/check"; sleep 600 & wait
	fi; cat f`}

const checkIsGone = "! kill -0 $(cat check) 2>/dev/null"

// hang starts the probe that hangs, and returns a way to wait for its error.
func (w *world) hang(ctx context.Context, slot *Slot) func() error {
	w.Helper()
	p, done := w.at("two"), make(chan error, 1)
	go func() {
		_, err := slot.Run(ctx, p, io.Discard)
		done <- err
	}()
	w.eventually("test -s check")
	return func() error { return <-done }
}

func TestCancelEndsTheProbeAndKeepsTheSlot(t *testing.T) {
	w := newWorld(t, twoCommits)
	slot := w.open(plainly, hangsOnTwo)
	ctx, cancel := context.WithCancel(t.Context())
	wait := w.hang(ctx, slot)
	cancel()
	if err := wait(); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want it cancelled", err)
	}
	w.eventually(checkIsGone)
	w.expect(slot, w.at("one"), "one")
}

func TestFailingOutputEndsTheProbe(t *testing.T) {
	w := newWorld(t, twoCommits)
	slot := w.open(plainly, worktree.Check{Script: "cat f; grep -q one f || sleep 600"})
	full := errors.New("disk full")
	if _, err := slot.Run(t.Context(), w.at("two"), writerFunc(func([]byte) (int, error) { return 0, full })); !errors.Is(err, full) {
		t.Fatalf("got %v, want %v", err, full)
	}
	w.expect(slot, w.at("one"), "one")
}

func TestSignalIsNeverAResult(t *testing.T) {
	for name, script := range map[string]string{
		"TERM":        "kill $(cat pid)",
		"HUP":         "kill -HUP $(cat pid)",
		"check first": "kill $(cat check) $(cat pid)",
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, twoCommits)
			slot := w.open(plainly, hangsOnTwo)
			wait := w.hang(t.Context(), slot)
			w.sh(script)
			if err := wait(); !errors.Is(err, worktree.ErrDisturbed) {
				t.Errorf("got %v, want it disturbed", err)
			}
			slot.Close()
			w.sh(checkIsGone + " || exit 1")
			w.expectNoFiles()
		})
	}
}

func TestNextWorkerSweepsUpAfterAKilledOne(t *testing.T) {
	w := newWorld(t, twoCommits)
	living := w.open(plainly, hangsOnTwo)
	wait := w.hang(t.Context(), w.open(plainly, hangsOnTwo))
	w.sh("kill -KILL $(cat pid)")
	if err := wait(); !errors.Is(err, worktree.ErrDisturbed) || !strings.Contains(err.Error(), "killed") {
		t.Errorf("got %v, want it disturbed by the kill", err)
	}
	w.eventually(checkIsGone)
	w.open(plainly, hangsOnTwo).Close()
	w.expect(living, w.at("one"), "one")
	living.Close()
	w.expectNoFiles()
}

func TestCloseInMidProbe(t *testing.T) {
	w := newWorld(t, twoCommits)
	slot := w.open(plainly, hangsOnTwo)
	wait := w.hang(t.Context(), slot)
	slot.Close()
	if wait() == nil {
		t.Error("the probe has a result")
	}
	w.sh(checkIsGone + " || exit 1")
	w.expectNoFiles()
}

func TestHungLink(t *testing.T) {
	w := newWorld(t, twoCommits+"; head -c 1000000 /dev/urandom >big; git add big; put f big")
	check := worktree.Check{Session: "s", Script: "cat f"}
	slot, err := w.launcher(plainly).open(t.Context(), w.repo, setup{With: check}, 5)
	if err != nil {
		t.Fatal(err)
	}
	w.sh("kill -STOP $(cat pid)")
	if _, err := slot.Run(t.Context(), w.at("big"), io.Discard); !errors.Is(err, worktree.ErrDisturbed) || !strings.Contains(err.Error(), "silent") {
		t.Errorf("got %v, want it lost to silence", err)
	}
	slot.Close()
	w.eventually("! kill -0 $(cat pid) 2>/dev/null")
}

func TestCancelLeavesTheQueue(t *testing.T) {
	w := newWorld(t, twoCommits)
	launcher := w.launcher(`trap "touch \"$WORLD/left\"; exit" TERM; touch "$WORLD/queued"; while :; do sleep 1; done`)
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() {
		_, err := launcher.Open(ctx, w.repo, worktree.Check{Session: "s", Script: "true"}, 0)
		done <- err
	}()
	w.eventually("test -e queued")
	cancel()
	if err := <-done; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want it cancelled", err)
	}
	w.sh("test -e left")
}

func TestBannerIsPassedOver(t *testing.T) {
	w := newWorld(t, twoCommits)
	w.expect(w.open(`seq 20000; printf "reply 2\n{}\nno line break"; exec "$@"`, hangsOnTwo), w.at("one"), "one")
}

func TestLauncherTroubleIsNamed(t *testing.T) {
	hello := greeting + strconv.Itoa(protocol)
	for name, c := range map[string]struct{ script, want string }{
		"refusal":      {`printf "no \033[2Jnodes\n" >&2; exit 1`, "started no worker: no nodes (exit status 1)"},
		"old program":  {`echo unknown command worker`, "unknown command worker (exit status 0)"},
		"protocol":     {`echo ` + greeting + `999; cat`, `protocol "999"`},
		"terminal":     {`printf "` + hello + `\r\n"; cat`, "without a terminal"},
		"labels":       {`echo 0: ` + hello + `; cat`, "or labels"},
		"two workers":  {`printf "\n` + hello + `\n"; exec "$@"`, "more than one worker"},
		"endless talk": {`yes`, "not from a worker"},
		"later talk":   {`echo ` + hello + `; echo You have mail; cat >/dev/null`, `"You have mail"`},
		"no temp":      {`TMPDIR=$WORLD/missing exec "$@"`, "make a temporary folder"},
		"no git":       {`PATH=$WORLD exec "$@"`, `"git": executable file not found`},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, twoCommits)
			_, err := w.launcher(c.script).Open(t.Context(), w.repo, worktree.Check{Session: "s", Script: "true"}, 0)
			if err == nil {
				t.Fatal("the slot opened")
			}
			// The message quotes the launcher, which is no proof of anything.
			if _, said, _ := strings.Cut(err.Error(), ` launcher"`); !strings.Contains(said, c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
			w.expectNoFiles()
		})
	}
}
