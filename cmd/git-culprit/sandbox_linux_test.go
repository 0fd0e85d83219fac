package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/git-culprit/git-culprit/cmd/internal/result"
)

// soaking is set by `make soak`.
var soaking = os.Getenv("CULPRIT_SOAK") != ""

// A sandbox is a folder with a repository of commits c0 to c64, in which files named
// *.tmp are ignored. Checks know the folder as $BOX.
type sandbox struct {
	*testing.T
	dir, repo string
	env       []string
}

func newSandbox(t *testing.T) *sandbox {
	t.Helper()
	t.Parallel()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	b := &sandbox{T: t, dir: dir, repo: filepath.Join(dir, "repo"), env: append(isolatedEnv(filepath.Join(dir, "home")), "BOX="+dir)}
	b.must(err)
	b.must(os.Mkdir(b.home(), 0o777))
	commits := lineOf(64)
	for _, c := range commits {
		c.files[".gitignore"] = "*.tmp\n"
	}
	b.must(importHistory(b.repo, b.env, commits))
	return b
}

func (b *sandbox) home() string { return filepath.Join(b.dir, "home") }

func (b *sandbox) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// A process is a command that a sandbox has prepared.
type process struct {
	*exec.Cmd
	stdout, stderr bytes.Buffer
}

func (b *sandbox) command(name string, args ...string) *process {
	p := &process{Cmd: exec.Command(name, args...)}
	p.Dir, p.Env, p.Stdout, p.Stderr = b.repo, b.env, &p.stdout, &p.stderr
	return p
}

func (b *sandbox) search(args ...string) *process {
	return b.command("git-culprit", append([]string{"run", "--json"}, args...)...)
}

func (b *sandbox) shell(script string) string {
	b.Helper()
	p := b.command("sh", "-ec", script)
	if err := p.Run(); err != nil {
		b.Fatalf("%s: %v\n%s", script, err, &p.stderr)
	}
	return strings.TrimSpace(p.stdout.String())
}

// wantCulprit runs p to its end, if it has not started yet, and checks its answer.
func (b *sandbox) wantCulprit(p *process, n int) *result.Result {
	b.Helper()
	if p.Process == nil {
		b.must(p.Start())
	}
	if p.ProcessState == nil {
		_ = p.Wait()
	}
	var r result.Result
	if err := json.Unmarshal(p.stdout.Bytes(), &r); err != nil || r.Culprit == nil || r.Culprit.Subject != "c"+strconv.Itoa(n) {
		b.Fatalf("want the culprit c%d, got:\n%s%s", n, &p.stderr, &p.stdout)
	}
	b.wantTrueVerdicts(&r, n)
	return &r
}

func (b *sandbox) wantTrueVerdicts(r *result.Result, culprit int) {
	b.Helper()
	for _, p := range r.Probes {
		n, _ := strconv.Atoi(b.subject(p)[1:])
		if want := map[bool]string{false: "good", true: "bad"}[n >= culprit]; p.Verdict != want || p.Discarded {
			b.Fatalf("c%d is %s, but this is stored: %+v", n, want, p)
		}
	}
}

// subject asks git if the probe has a label, or nothing: a signal can cut that look-up short.
func (b *sandbox) subject(p result.Probe) string {
	if !strings.HasPrefix(p.Subject, "c") {
		return b.shell("git show -s --format=%s " + p.Commit)
	}
	return p.Subject
}

// await waits for a check to make a file in $BOX.
func (b *sandbox) await(name string) {
	b.Helper()
	for began := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		if _, err := os.Stat(filepath.Join(b.dir, name)); err == nil {
			return
		} else if time.Since(began) > 3*time.Minute {
			b.Fatal(err)
		}
	}
}

// processes returns the live ones that were started in this sandbox.
func (b *sandbox) processes() map[int]string {
	found := map[int]string{}
	paths, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, path := range paths {
		if env, _ := os.ReadFile(path); bytes.Contains(env, []byte("\x00BOX="+b.dir+"\x00")) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			args, _ := os.ReadFile(filepath.Join(filepath.Dir(path), "cmdline"))
			found[pid] = strings.ReplaceAll(string(args), "\x00", " ")
		}
	}
	return found
}

// watch returns a function that checks that no trace of a search is left.
func (b *sandbox) watch() func() {
	b.Helper()
	before, err := fingerprint(b.repo, b.home())
	b.must(err)
	return func() {
		b.Helper()
		after, err := fingerprint(b.repo, b.home())
		b.must(err)
		if diff := changedLines(before, after); diff != "" {
			b.Fatalf("the repository changed:\n%s", diff)
		}
		if left := b.processes(); len(left) > 0 {
			b.Fatalf("processes are left: %v", left)
		}
	}
}

// skipUnlessCI skips a test that this machine cannot run, but fails it where every
// test must run.
func (b *sandbox) skipUnlessCI(reason string) {
	b.Helper()
	if os.Getenv("CULPRIT_TEST_NO_SKIP") != "" {
		b.Fatal(reason)
	}
	b.Skip(reason)
}
