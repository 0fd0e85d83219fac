//go:build unix && !linux

package proc

import "syscall"

func askForView(*View, *syscall.SysProcAttr, []string) ([]string, error) {
	return nil, ErrNoNamespaces
}

func enterView() error { return nil }
