//go:build unix && !linux && !darwin

package proc

func isStopped(int) bool { return false }
