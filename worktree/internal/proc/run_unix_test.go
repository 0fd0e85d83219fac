//go:build unix

package proc

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestAWaitingKeeperRunsTheCommandAsGiven(t *testing.T) {
	dir := t.TempDir()
	script := "#!/bin/sh\nprintf '%s|' \"$@\" \"$TWICE\" \"${OURS-unset}\" *\n"
	if err := os.WriteFile(filepath.Join(dir, "only-here"), []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("OURS", "set")
	var runner Runner
	defer runner.Close()
	runner.Warm()

	var out strings.Builder
	exit, err := runner.Run(t.Context(), Command{
		Args: []string{"only-here", "caf\xe9", ""}, Dir: dir, Output: &out,
		Env: []string{"PATH=/nowhere", "TWICE=first", "TWICE=\xff", "PATH=" + dir},
	})
	if want := "caf\xe9||\xff|unset|only-here|"; err != nil || exit.Code != 0 || out.String() != want {
		t.Errorf("got %q, %+v, %v; want %q", out.String(), exit, err, want)
	}
}

func TestCloseEndsAWaitingKeeper(t *testing.T) {
	var runner Runner
	runner.Warm()
	pid := runner.spare.process.Process.Pid
	runner.Close()
	if syscall.Kill(pid, 0) == nil {
		t.Error("it is still there")
	}
}
