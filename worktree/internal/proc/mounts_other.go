//go:build unix && !linux

package proc

import "syscall"

func unshare(*syscall.SysProcAttr) error { return ErrNoNamespaces }

func encodeView(*View) []byte { return nil }

func enterView([]byte) ([]string, error) { return nil, ErrNoNamespaces }

func watchOpens([]string) func() []string { return func() []string { return nil } }
