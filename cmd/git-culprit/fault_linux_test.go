package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// pausing is a check with the culprit c41. Its first run on c48 waits until $BOX/go
// is there, and then reads its files.
const pausing = `if test $(cat n) = 48 && mkdir "$BOX/waits" 2>/dev/null; then until test -e "$BOX/go"; do sleep 0.02; done; fi; test $(cat n) -lt 41`

// pausingOnGood waits on c32 instead, where missing files would turn good into bad.
var pausingOnGood = strings.Replace(pausing, "= 48", "= 32", 1)

func TestFaultEightSearchesWhileTheUserWorks(t *testing.T) {
	b := newSandbox(t)
	good, bad := b.shell("git rev-parse c0"), b.shell("git rev-parse c64")
	var searches []*process
	for i := range 8 {
		p := b.search(good+".."+bad, "-x", fmt.Sprintf(`touch "$BOX/began%d"; until test -e "$BOX/go"; do sleep 0.05; done; test $(cat n) -lt %d`, i, 5+7*i))
		b.must(p.Start())
		searches = append(searches, p)
	}
	for i := range searches {
		b.await(fmt.Sprint("began", i))
	}
	// Nothing but the sessions' own refs keeps the searched commits alive. Git's gc gives up if
	// any worktree goes just as it is read, so that is tried again.
	b.shell(`git tag -d $(git tag); git reset -q --hard HEAD~60; git reflog expire --expire=now --all; git gc -q --prune=now; touch "$BOX/go"
		for i in 1 2 3 4; do
			echo $i >mine; git add mine; git commit -qm mine; git rebase -q --force-rebase HEAD~2
			git gc -q --prune=now || git gc -q --prune=now || git gc -q --prune=now
		done`)
	for i, p := range searches {
		b.wantCulprit(p, 5+7*i)
	}
	if got := b.shell("git fsck --no-dangling; git status --porcelain; cat mine; git worktree list | wc -l"); got != "4\n1" {
		t.Errorf("the user's repository says %q", got)
	}
}

func TestFaultRepositoryMoves(t *testing.T) {
	b := newSandbox(t)
	untouched := b.watch()
	p := b.search("--confirm=1", "c0..c64", "-x", pausing)
	b.must(p.Start())
	b.await("waits")
	old := b.repo
	b.repo += " renamed"
	b.must(os.Rename(old, b.repo))
	b.shell(`touch "$BOX/go"`)
	if _ = p.Wait(); p.ProcessState.ExitCode() != exitError {
		t.Errorf("want an error, got %v:\n%s", p.ProcessState, &p.stderr)
	}
	if _, err := os.Stat(old); err == nil {
		t.Error("something was made where the repository used to be")
	}
	if r := b.wantCulprit(b.search("--confirm=1", "c0..c64", "-x", pausing), 41); len(r.Probes) != 9 || r.Repo != b.repo {
		t.Errorf("want 9 probes in %s, got %d in %s", b.repo, len(r.Probes), r.Repo)
	}
	untouched()
}

func TestFaultWorktreesDeletedByHand(t *testing.T) {
	b := newSandbox(t)
	untouched := b.watch()
	p := b.search("c0..c64", "-x", pausingOnGood)
	b.must(p.Start())
	b.await("waits")
	b.shell(`rm -rf .git/culprit/wt; touch "$BOX/go"`)
	b.wantCulprit(p, 41)
	untouched()

	b.shell(`git-culprit start c0..c64 -x 'test $(cat n) -lt 9'; git-culprit step; rm -rf .git/culprit/wt`)
	b.wantCulprit(b.search(), 9)
	untouched()

	b.shell(`git-culprit start c64 c0; rm -rf .git/culprit; git-culprit reset --all; test -z "$(git for-each-ref refs/culprit)"`)
	untouched()
}

func TestFaultFullDisk(t *testing.T) {
	b := newSandbox(t)
	// The disk is a small one in a mount namespace of the test's own.
	inNamespace := func(script string) *process { return b.command("unshare", "-rm", "sh", "-ec", script) }
	const mount = `mkdir -p ../disk; mount -t tmpfs -o size=8m tmpfs ../disk; `
	if err := inNamespace(mount).Run(); err != nil {
		b.skipUnlessCI("cannot mount a small disk: " + err.Error())
	}
	b.env = append(b.env, `CHECK=if test $(cat n) = 40 && mkdir "$BOX/filled"; then cat /dev/zero >"$BOX/disk/ballast" || :; fi; echo x >out.tmp && test $(cat n) -lt 41`)
	for _, layout := range []string{"cp -a . ../disk/repo; cd ../disk/repo", "git config culprit.worktreeDir $BOX/disk/wt"} {
		p := inNamespace(mount + layout + `; rm -rf "$BOX/filled"
			code=0; git-culprit run --confirm 1 c0..c64 -x "$CHECK" >&2 || code=$?; test $code = 2
			code=0; git-culprit run >&2 || code=$?; test $code = 2
			rm "$BOX/disk/ballast"; git-culprit run --json`)
		if r := b.wantCulprit(p, 41); len(r.Probes) != 9 || !strings.Contains(p.stderr.String(), "o space left") {
			t.Errorf("want 9 probes and a word on the disk, got %d and:\n%s", len(r.Probes), &p.stderr)
		}
	}
}

func TestFaultClosedOutput(t *testing.T) {
	b := newSandbox(t)
	untouched := b.watch()
	r, w, err := os.Pipe()
	b.must(err)
	b.must(r.Close())
	p := b.search("-v", "c0..c64", "-x", "echo hello; test $(cat n) -lt 41")
	p.Stdout, p.Stderr = w, w
	if _ = p.Run(); p.ProcessState.ExitCode() != exitSignal+int(syscall.SIGPIPE) {
		t.Errorf("want the exit code of SIGPIPE, got %v", p.ProcessState)
	}
	b.must(w.Close())
	b.wantCulprit(b.command("git-culprit", "status", "--json"), 41)
	untouched()
}

func TestFaultEndlessOutput(t *testing.T) {
	b := newSandbox(t)
	half := 20_000_000
	if soaking {
		half = 1_500_000_000
	}
	p := b.search("--confirm=0", "--timeout=0", "--bad-if", "needle", "c40..c41", "-x",
		fmt.Sprintf(`test $(cat n) -lt 41 && exit; echo head; yes hay | head -c %d; echo needle; head -c %[1]d /dev/zero; echo tail; exit 1`, half))
	r := b.wantCulprit(p, 41)
	output := b.shell("git-culprit output")
	if len(output) > 8<<20 || !strings.HasPrefix(output, "head\n") || !strings.HasSuffix(output, "tail") || strings.Contains(output, "needle") {
		t.Errorf("want the head and the tail in 8 MiB, got %d bytes in %s", len(output), r.Probes[0].Output)
	}
	if usage, _ := p.ProcessState.SysUsage().(*syscall.Rusage); soaking && usage.Maxrss > 200<<10 {
		t.Errorf("it took %d KiB of memory", usage.Maxrss)
	}
}

func TestFaultStubbornProcesses(t *testing.T) {
	b := newSandbox(t)
	untouched := b.watch()
	// The daemon leaves the session and closes every file that it could be known by.
	b.wantCulprit(b.search("--confirm=0", "--timeout=3", "--on-timeout=bad", "c39..c42", "-x", `trap '' TERM
		setsid -f sh -c 'exec sleep 600 <&- >&- 2>&- 3>&- 4>&-'; test $(cat n) -lt 41 || sleep 600`), 41)
	untouched()
}

func TestFaultReadOnlyFolders(t *testing.T) {
	b := newSandbox(t)
	p := b.search("c0..c64", "-x", `test $(id -u) != 0 && mkdir junk && mkdir -p cache.tmp && touch junk/a && chmod 0 junk cache.tmp && test $(cat n) -lt 41; v=$?; chmod 555 .; exit $v`)
	if os.Getuid() == 0 {
		// Root may write anywhere, so the search runs as nobody.
		program, err := exec.LookPath("git-culprit")
		b.must(err)
		b.shell(`cp '` + program + `' "$BOX"; chmod 755 "$BOX/.."; chown -R 65534:65534 "$BOX"`)
		p.Path, p.SysProcAttr = filepath.Join(b.dir, "git-culprit"), &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	}
	b.wantCulprit(p, 41)
	if left := b.shell("ls -A .git/culprit/wt .git/worktrees | grep -v : || true"); left != "" {
		t.Errorf("left behind: %s", left)
	}
}
