package proc

import "errors"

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
