// Package proc runs a command so that nothing it starts outlives it, and holds
// the rest of what differs between operating systems.
package proc

import (
	"errors"
	"io"
	"time"
)

// The exit codes that shells give a command that cannot be started.
const (
	CannotRun = 126
	NotFound  = 127
)

// ErrInterrupted means that the command was ended from outside, so its exit code
// says nothing about it.
var ErrInterrupted = errors.New("the command was ended from outside")

// A Command runs without standard input or a terminal.
type Command struct {
	Args []string
	Dir  string
	Env  []string
	// Output gets standard output and standard error, in the order written.
	Output io.Writer
	Limit  Limit
	// View, if set, holds mounts that only the command sees.
	View *View
}

// An Exit is how a command ended.
type Exit struct {
	// Code is 128+n after signal n.
	Code     int
	TimedOut bool
	// Elapsed is how long the command ran, and Paused how long it could not: the
	// caller was stopped or did not take its output, or the machine was asleep.
	Elapsed, Paused time.Duration
	// PeakMemory is that of the command's largest process, in bytes.
	PeakMemory int64
	// Opened lists the files that it opened among those that its view watches.
	Opened []string
}

// Shell returns the arguments that run a script.
func Shell(script string) []string { return []string{shell(), "-c", script} }

// ErrNoNamespaces is why a [View] cannot be had on systems other than Linux.
var ErrNoNamespaces = errors.New("only Linux has mount namespaces")

// A View is a private mount namespace for one command.
type View struct {
	// Mounts are made in order. All their sources are looked up before the first.
	Mounts []Mount
	// Dir is where the command starts, once they are made.
	Dir string
	// Watched holds files, and folders of files, for [Exit].Opened.
	Watched []string
}

// A Mount shows Source at Target.
type Mount struct {
	Source, Target string
	ReadOnly       bool
	// Upper, if set, is a folder that takes all writes, so that Source stays as it
	// is. Work is then an empty folder beside it.
	Upper, Work string
}
