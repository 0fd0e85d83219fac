package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/git-culprit/git-culprit/worktree"
)

// lookFor returns an error if a program is missing; for the name "namespaces", if they are forbidden;
// and for "access-times", if reading a temporary file leaves no trace.
func lookFor(name string) error {
	if name == "namespaces" {
		return worktree.SamePathError(context.Background())
	}
	if name != "access-times" {
		_, err := exec.LookPath(name)
		return err
	}
	dir, err := os.MkdirTemp("", "culprit-atime-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, "file")
	longAgo := time.Now().AddDate(0, 0, -7)
	if err := errors.Join(os.WriteFile(file, []byte("x"), 0o666), os.Chtimes(file, longAgo, longAgo)); err != nil {
		return err
	}
	if _, err := os.ReadFile(file); err != nil {
		return err
	}
	if recent, _ := exec.Command("find", file, "-atime", "-1").Output(); len(recent) == 0 {
		return errors.New("the file system keeps no access times")
	}
	return nil
}
