//go:build unix

package remote

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// A history is a world with 16 commits, of which c11 breaks the check.
type history struct {
	*world
	program string
	env     []string
}

// The check notes where it runs. The first one to find the file "hang" waits, and
// if it is told to end, it passes whatever the commit.
const historyCheck = `echo "$SLURMD_NODENAME$SITE" >>"$WORLD/places"
	if mv "$WORLD/hang" "$WORLD/hung" 2>/dev/null; then
		trap 'exit 0' TERM; echo $$ $CULPRIT_COMMIT $SLURM_JOB_ID >"$WORLD/check"; sleep 600 & wait
	fi
	echo "tested $(tr -d c <f)"; test ! -e bug`

func newHistory(t *testing.T, program string, env ...string) *history {
	t.Helper()
	w := makeWorld(t, `new repo; for i in $(seq 16); do if [ $i = 11 ]; then touch bug; git add bug; fi; put f c$i; done`)
	return &history{world: w, program: program, env: append(env, "WORLD="+w.dir, "TMPDIR="+w.path("tmp"), "XDG_CONFIG_HOME="+w.dir, "XDG_CACHE_HOME="+w.dir)}
}

func buildProgram(t *testing.T) string {
	t.Helper()
	path := t.TempDir() + "/git-culprit"
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-o", path, "../../git-culprit").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return path
}

// A search is a running `git culprit run`.
type search struct {
	*history
	cmd            *exec.Cmd
	stdout, stderr bytes.Buffer
}

func (p *history) start(options ...string) *search {
	p.Helper()
	if !slices.Contains(options, "--worker-path") {
		options = append(options, "--worker-path", p.program)
	}
	s := &search{history: p, cmd: exec.CommandContext(p.Context(), p.program, append([]string{"run", "--json", "c1..c16", "-x", historyCheck}, options...)...)}
	s.cmd.Dir, s.cmd.Env, s.cmd.Stdout, s.cmd.Stderr = p.path("repo"), append(os.Environ(), p.env...), &s.stdout, &s.stderr
	s.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := s.cmd.Start(); err != nil {
		p.Fatal(err)
	}
	return s
}

// exits waits for the exit code, and for all of the words in what was printed.
func (s *search) exits(code int, words ...string) {
	s.Helper()
	_ = s.cmd.Wait()
	printed := s.stdout.String() + s.stderr.String()
	if s.cmd.ProcessState.ExitCode() != code || slices.ContainsFunc(words, func(w string) bool { return !strings.Contains(printed, w) }) {
		s.Fatalf("%v; want exit code %d and %q\n%s", s.cmd.ProcessState, code, words, printed)
	}
}

// findsCulprit also wants every verdict right, with its output kept.
func (s *search) findsCulprit(words ...string) {
	s.Helper()
	s.exits(0, words...)
	var result struct {
		Culprit struct{ Commit string }
		Probes  []struct{ Commit, Verdict, Output string }
	}
	if err := json.Unmarshal(s.stdout.Bytes(), &result); err != nil || result.Culprit.Commit != s.rev("c11") || len(result.Probes) == 0 {
		s.Fatalf("want c11, %s: %v\n%s", s.rev("c11"), err, &s.stdout)
	}
	for _, probe := range result.Probes {
		want := strings.Fields(s.sh("cd repo; git cat-file -e " + probe.Commit + ":bug 2>/dev/null && echo bad || echo good; git show " + probe.Commit + ":f"))
		if output, _ := os.ReadFile(probe.Output); probe.Verdict != want[0] || string(output) != "tested "+want[1][1:]+"\n" {
			s.Errorf("%s is %s with the output %q", want[1], probe.Verdict, output)
		}
	}
	s.expectSessions(1)
	s.expectNoFiles()
}

func (p *history) expectSessions(n int) {
	p.Helper()
	if files := strings.Fields(p.sh("ls repo/.git/culprit/sessions/*.json 2>/dev/null || :")); len(files) != n {
		p.Errorf("want %d sessions: %q", n, files)
	}
}

// hang starts a search and waits until a probe hangs. It returns the process and
// the commit of that probe, and its job if it has one.
func (p *history) hang(options ...string) (*search, []string) {
	p.Helper()
	p.sh("touch hang")
	s := p.start(options...)
	p.eventually("test -s check")
	return s, strings.Fields(p.sh("cat check"))
}

// interrupt does what Ctrl-C does.
func (s *search) interrupt() {
	s.Helper()
	if err := syscall.Kill(-s.cmd.Process.Pid, syscall.SIGINT); err != nil {
		s.Fatal(err)
	}
	_ = s.cmd.Wait()
	if status := s.cmd.ProcessState.Sys().(syscall.WaitStatus); status.ExitStatus() != 130 && status.Signal() != syscall.SIGINT {
		s.Fatalf("%v\n%s", s.cmd.ProcessState, &s.stderr)
	}
}

func TestSearchThroughSSH(t *testing.T) {
	t.Parallel()
	login, program := startSSH(t), buildProgram(t)
	ssh := func(p *history, site string) string {
		return login + " env SITE=" + site + " WORLD=" + p.dir + " TMPDIR=" + p.path("tmp")
	}
	t.Run("whole search", func(t *testing.T) {
		p := newHistory(t, program)
		// No probe ends before the other site has one too.
		meet := `touch "$WORLD/$SITE"; until test -e "$WORLD/east" -a -e "$WORLD/west"; do sleep 0.1; done`
		p.start("-j2", "--launcher", ssh(p, "east"), "--launcher", ssh(p, "west"), "--build", meet, "--build-timeout", "60").findsCulprit()
		if places := p.sh("sort -u places"); places != "east\nwest\n" {
			t.Errorf("probes ran at %q", places)
		}
	})
	t.Run("Ctrl-C and on again", func(t *testing.T) {
		p := newHistory(t, program)
		s, hung := p.hang("--launcher", ssh(p, "east"))
		s.interrupt()
		p.sh("! kill -0 " + hung[0] + " 2>/dev/null || exit 1")
		p.expectNoFiles()
		p.start("--launcher", ssh(p, "east")).findsCulprit()
	})
	t.Run("one launcher fails", func(t *testing.T) {
		p := newHistory(t, program)
		p.start("-j2", "--launcher", "false", "--launcher", ssh(p, "east")).findsCulprit("started no worker")
	})
	t.Run("no worker there", func(t *testing.T) {
		p := newHistory(t, program)
		p.start("-j2", "--launcher", ssh(p, "east"), "--worker-path", "/no/such/program").exits(2, "No such file", "--worker-path")
		p.expectSessions(1)
		p.start("--launcher", ssh(p, "east")).findsCulprit()
	})
	t.Run("other version", func(t *testing.T) {
		p := newHistory(t, program)
		p.sh(`printf '#!/bin/sh\necho; echo ` + greeting + `999; cat >/dev/null' >other; chmod +x other`)
		p.start("--launcher", ssh(p, "east"), "--worker-path", p.path("other")).exits(2, "999", "install the same version")
	})
	t.Run("terminal", func(t *testing.T) {
		p := newHistory(t, program)
		p.start("--launcher", strings.Replace(ssh(p, "east"), " -F ", " -tt -F ", 1)).exits(2, "without a terminal")
	})
}

func TestSearchThroughSlurm(t *testing.T) {
	t.Parallel()
	conf, program := startSlurm(t), buildProgram(t)
	jobs := func(states string, n string) string {
		return `test "$(` + conf + ` squeue -h -t ` + states + ` | wc -l)" -eq ` + n
	}
	run := func(name string, test func(*history)) {
		t.Run(name, func(t *testing.T) {
			p := newHistory(t, program, conf)
			test(p)
			p.eventually(jobs("PENDING,RUNNING,COMPLETING", "0"))
		})
	}
	run("whole search with a slot that never gets a node", func(p *history) {
		meet := `touch "$WORLD/$SLURMD_NODENAME"; until test -e "$WORLD/a" -a -e "$WORLD/b"; do sleep 0.1; done`
		p.start("-j3", "--launcher", "srun", "--build", meet, "--build-timeout", "60").findsCulprit()
		p.sh(jobs("PENDING,RUNNING", "0"))
	})
	run("job cancelled in mid-probe", func(p *history) {
		s, hung := p.hang("--launcher", "srun")
		p.sh(conf + " scancel " + hung[2])
		s.findsCulprit("CANCELLED", hung[1])
	})
	run("Ctrl-C empties the queue", func(p *history) {
		s, hung := p.hang("-j4", "--launcher", "srun", "--build", `test -e "$WORLD/hang" || sleep 600`)
		p.eventually(jobs("RUNNING", "2") + " && " + jobs("PENDING", "2"))
		s.interrupt()
		p.sh(jobs("PENDING,RUNNING", "0") + "; ! kill -0 " + hung[0] + " 2>/dev/null || exit 1")
		p.expectNoFiles()
	})
	run("kill empties the queue", func(p *history) {
		s, _ := p.hang("-j3", "--launcher", "srun", "--build", `test -e "$WORLD/hang" || sleep 600`)
		p.eventually(jobs("RUNNING", "2") + " && " + jobs("PENDING", "1"))
		_ = s.cmd.Process.Kill()
		s.exits(-1)
	})
	run("the queue is not part of the timeout", func(p *history) {
		p.start("--launcher", "srun --begin=now+4", "--timeout", "3").findsCulprit()
	})
	run("no job is accepted", func(p *history) {
		p.start("-j2", "--launcher", "srun -p missing").exits(2, "Invalid partition name")
		p.expectSessions(1)
	})
}

func TestRefusedUpFront(t *testing.T) {
	t.Parallel()
	p := newHistory(t, buildProgram(t))
	launcher := "touch " + p.path("launched")
	p.start("--launcher", launcher, "--link", "f").exits(2, "--link cannot", "--copy")
	for _, unreadable := range []string{`ssh "big`, "ssh $(hostname)", "env <(true)"} {
		p.start("--launcher", unreadable).exits(2, "read launcher")
	}
	p.sh(`cd repo; echo 'f filter=lfs' >.gitattributes; printf 'oid sha256:%064d\n' 0 >f; git add .; git commit -qm lfs; git tag -f c16`)
	p.start("--launcher", launcher).exits(2, "Git LFS")
	// It is in neither end, and comes with its attribute or after it.
	p.sh(`cd repo; git rm -q .gitattributes; git commit -qm plain; git tag -f c16`)
	p.start("--launcher", launcher).exits(2, `keeps "f" in Git LFS`)
	p.sh(`cd repo; git reset -q --hard HEAD~2; echo '*.bin filter=lfs' >.gitattributes; git add .; git commit -qm track
		mkdir art; printf 'oid sha256:%064d\n' 0 >art/a.bin; git add .; git commit -qm add
		git rm -qr art; git commit -qm drop; git tag -f c16`)
	p.start("--launcher", launcher).exits(2, `keeps "art/a.bin" in Git LFS`)
	p.sh("test ! -e launched")
	p.expectSessions(0)
}

func TestOneProbeAtATimeTakesAnyLauncher(t *testing.T) {
	t.Parallel()
	program := buildProgram(t)
	for name, first := range map[string]string{"fails": "false", "stays queued": "sh -c 'exec sleep 600'"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newHistory(t, program)
			launchers := []string{"-j2", "--launcher", first, "--launcher", "env SITE=second"}
			p.start(append(launchers, "--metric", "time", "--max-runs", "2")...).exits(1)
			// The first launcher works now, but the measurements so far are the second's.
			p.start("--session", strings.TrimSpace(p.sh("basename repo/.git/culprit/sessions/*.json .json")),
				"--launcher", "env SITE=first", "--launcher", "env SITE=second", "--max-runs", "4").exits(1)
			// There are four runs, and one more to try the bad end's skip anew.
			if places := strings.Fields(p.sh("cat places")); !slices.Equal(places, slices.Repeat([]string{"second"}, 5)) {
				t.Errorf("the runs were on %q", places)
			}
			p.expectNoFiles()
		})
	}
}

func TestBrokenMachineMakesNoCulprit(t *testing.T) {
	t.Parallel()
	p := newHistory(t, buildProgram(t))
	// Each machine is steady in itself, and neither shows a change in the range.
	p.sh("cd repo; git tag -f c16 c10^{}")
	s := p.start("-j2", "--flaky", "--max-runs", "40", "--launcher", "env", "--launcher", "env BROKEN=1", "--build", `test -z "$BROKEN" || touch bug`)
	s.exits(1)
}
