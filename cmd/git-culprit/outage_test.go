package main

import (
	"errors"
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// serveGit runs git's own server for a folder, and returns the function that kills it.
func serveGit(t *testing.T, dir string, env []string, address *net.TCPAddr) (kill func()) {
	t.Helper()
	programs, err := exec.Command("git", "--exec-path").Output()
	if err != nil {
		t.Fatal(err)
	}
	// "git daemon" would leave the server as a child, which outlives the kill.
	server := exec.Command(filepath.Join(strings.TrimSpace(string(programs)), "git-daemon"),
		"--export-all", "--reuseaddr", "--base-path="+dir, "--listen=127.0.0.1", fmt.Sprint("--port=", address.Port))
	server.Env = env
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	kill = func() {
		_ = server.Process.Kill() // It may be dead already.
		_ = server.Wait()
	}
	t.Cleanup(kill)
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if conn, err := net.DialTCP("tcp", nil, address); err == nil {
			conn.Close()
			return kill
		}
	}
	t.Fatal("the server does not listen")
	return nil
}

func freeAddress(t *testing.T) *net.TCPAddr {
	t.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	address, _ := listener.Addr().(*net.TCPAddr)
	return address
}

func TestAServerIsKilledAndRestarted(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	env := isolatedEnv(dir)
	repo := filepath.Join(dir, "repo")
	if err := importHistory(repo, env, lineOf(128)); err != nil {
		t.Fatal(err)
	}
	culprit := func(want int, args ...string) string {
		t.Helper()
		cmd := exec.Command("git", append([]string{"culprit"}, args...)...)
		cmd.Dir = repo
		cmd.Env = env
		out, err := cmd.CombinedOutput()
		if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited || cmd.ProcessState.ExitCode() != want {
			t.Fatalf("%v: %v, want exit code %d\n%s", args, err, want, out)
		}
		return string(out)
	}

	address := freeAddress(t)
	kill := serveGit(t, dir, env, address)
	check := fmt.Sprintf("git ls-remote git://%s/repo main >/dev/null && test $(cat n) -lt 105", address)
	culprit(0, "start", "c128", "c0", "-x", check)
	for range 3 {
		culprit(0, "step")
	}

	kill()
	out := culprit(2, "run", "c0..", "-x", check)
	if !strings.Contains(out, "keeps failing") || !strings.Contains(out, "unable to connect") {
		t.Errorf("the pause does not show its cause:\n%s", out)
	}

	serveGit(t, dir, env, address)
	out = culprit(0, "run", "c0..", "-x", check)
	if !strings.Contains(out, "Resuming") || !strings.Contains(out, " c105\n") || strings.Contains(out, "flaky") {
		t.Errorf("want the same session to find c105:\n%s", out)
	}
}
