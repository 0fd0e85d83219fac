//go:build unix && !linux

package proc

import (
	"os"
	"syscall"
	"time"
)

// These systems cannot adopt orphans, so a process that leaves the command's
// process group is out of reach.

func executable() (string, error) { return os.Executable() }

func adoptOrphans() {}

func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

func children() []int { return nil }

func descendants() []int { return nil }

func cpuTime() (used time.Duration, isKnown bool) { return 0, false }

func holders(*os.File) []int { return nil }

func unshare(*syscall.SysProcAttr) error { return ErrNoNamespaces }

func mayMount() bool { return false }

func enterView(*View, bool) error { return ErrNoNamespaces }

func watchOpens([]string) func() []string { return func() []string { return nil } }
