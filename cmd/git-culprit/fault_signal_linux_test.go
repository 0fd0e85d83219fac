package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/git-culprit/git-culprit/cmd/internal/result"
)

// lingering leaves a process behind that only SIGKILL ends, if asked to. It notes in
// $BOX/shared if the one from the last probe in its worktree is still alive.
const lingering = `
if test -s pid.tmp && grep -qsz "^BOX=$BOX\$" /proc/$(cat pid.tmp)/environ && grep -qs 777 /proc/$(cat pid.tmp)/cmdline; then touch "$BOX/shared"; fi
(if test $(($(cat n) % 16)) = 3; then trap '' TERM; fi; exec sleep 777) &
echo $! >pid.tmp
sleep 0.01
`

func TestFaultSignals(t *testing.T) {
	for _, jobs := range []int{1, 4} {
		t.Run(fmt.Sprint("j", jobs), func(t *testing.T) {
			b, random := newSandbox(t), rand.New(rand.NewPCG(9, uint64(jobs)))
			b.shell("echo staged >notes; git add notes; echo unstaged >notes; echo mine >untracked")
			untouched, left := b.watch(), 12
			if soaking {
				left = 500
			}
			// The first search only shows how long one takes on this machine.
			for span := time.Duration(0); left > 0; {
				culprit := 1 + random.IntN(64)
				args := []string{fmt.Sprint("-j", jobs), "c0..c64", "-x", fmt.Sprint(lingering, "test $(cat n) -lt ", culprit)}
				began, stored := time.Now(), []result.Probe{}
				for done := false; !done; {
					p := b.search(args...)
					p.SysProcAttr, p.WaitDelay = &syscall.SysProcAttr{Setpgid: true}, time.Second
					b.must(p.Start())
					if span > 0 && left > 0 {
						time.Sleep(time.Duration(random.Int64N(int64(span / 2))))
						b.signal(p, random)
					}
					if done = p.Wait() == nil; done {
						b.wantCulprit(p, culprit)
					} else {
						left--
						stored, done = b.wantResumable(p, stored, culprit)
					}
				}
				if span == 0 {
					span = time.Since(began)
				}
				if _, err := os.Stat(filepath.Join(b.dir, "shared")); err == nil {
					t.Fatal("a probe shared its worktree with a process from an earlier one")
				}
				b.shell("git-culprit run -q >/dev/null || true")
				untouched()
				b.shell(`git-culprit reset --all; test -z "$(git for-each-ref refs/culprit)"`)
			}
		})
	}
}

// signal hits the search alone, its process group as a terminal does, or its keepers
// too as a kill by name does.
func (b *sandbox) signal(p *process, random *rand.Rand) {
	signal := []syscall.Signal{syscall.SIGKILL, syscall.SIGKILL, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP}[random.IntN(5)]
	reach := random.IntN(3)
	_ = syscall.Kill([]int{p.Process.Pid, -p.Process.Pid, -p.Process.Pid}[reach], signal)
	for pid, args := range b.processes() {
		if reach == 2 && strings.HasPrefix(args, "culprit-keeper") {
			_ = syscall.Kill(pid, signal)
		}
	}
}

var probeLine = regexp.MustCompile(`(?m)^  (good|bad) `)

// wantResumable checks what a signal left: the verdicts from before, each one that
// was shown since, and no false one.
func (b *sandbox) wantResumable(p *process, before []result.Probe, culprit int) (stored []result.Probe, found bool) {
	b.Helper()
	if code := p.ProcessState.ExitCode(); code >= 0 && code <= exitSignal {
		b.Fatalf("exit code %d after a signal:\n%s", code, &p.stderr)
	}
	var list result.List
	b.must(json.Unmarshal([]byte(b.shell("git-culprit list --json")), &list))
	if len(list.Sessions) > 1 || len(list.Unreadable) > 0 {
		b.Fatalf("want one session, got %+v", list)
	}
	for _, r := range list.Sessions {
		b.wantTrueVerdicts(r, culprit)
		if stored, found = r.Probes, r.Culprit != nil; found && r.Culprit.Subject != fmt.Sprint("c", culprit) {
			b.Fatalf("want the culprit c%d, got %s", culprit, r.Culprit.Subject)
		}
	}
	shown := len(probeLine.FindAll(p.stderr.Bytes(), -1))
	if len(stored) < len(before)+shown || !slices.EqualFunc(before, stored[:len(before)], func(a, b result.Probe) bool { return a.Output == b.Output }) {
		b.Fatalf("%d verdicts were stored and %d more shown, but now there are %d", len(before), shown, len(stored))
	}
	return stored, found
}
