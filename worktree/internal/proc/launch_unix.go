//go:build unix

package proc

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
)

// A launch is a command on its way to a keeper. It holds bytes, as JSON would change a
// string that is not UTF-8.
type launch struct {
	Args, Env [][]byte
	Dir       []byte
	Limit     Limit
	// View is empty for none.
	View []byte
}

func launchOf(c Command) launch {
	l := launch{Dir: []byte(c.Dir), Limit: c.Limit}
	if c.View != nil {
		l.View = encodeView(c.View)
	}
	for _, arg := range c.Args {
		l.Args = append(l.Args, []byte(arg))
	}
	for _, entry := range c.Env {
		l.Env = append(l.Env, []byte(entry))
	}
	return l
}

func (l launch) command() Command {
	c := Command{Dir: string(l.Dir), Limit: l.Limit}
	for _, arg := range l.Args {
		c.Args = append(c.Args, string(arg))
	}
	var env []string
	for _, entry := range l.Env {
		env = append(env, string(entry))
	}
	c.Env = (&exec.Cmd{Env: env}).Environ() // Of entries with one name, this keeps the last.
	return c
}

func start(c Command) (int, error) {
	args := c.Args
	// The program is looked for on the command's own PATH.
	if err := os.Setenv("PATH", searchPath(c.Env)); err != nil {
		return 0, err
	}
	path, err := exec.LookPath(args[0])
	if err != nil && !errors.Is(err, exec.ErrDot) {
		return 0, err
	}
	attr := &syscall.ProcAttr{Env: c.Env, Files: []uintptr{0, 1, 2}, Sys: childAttributes()}
	pid, err := syscall.ForkExec(path, args, attr)
	if errors.Is(err, syscall.ENOEXEC) {
		// A script without a #! line, which shells and git run too.
		return syscall.ForkExec(shell(), slices.Concat([]string{shell(), path}, args[1:]), attr)
	}
	return pid, err
}

func searchPath(env []string) string {
	for _, entry := range env {
		if path, found := strings.CutPrefix(entry, "PATH="); found {
			return path
		}
	}
	return ""
}

func startFailure(name string, err error) report {
	troubles := []syscall.Errno{
		syscall.EAGAIN, syscall.ENOMEM, syscall.ETXTBSY, syscall.EMFILE, syscall.ENFILE, syscall.E2BIG, syscall.EINVAL,
	}
	for _, trouble := range troubles {
		if errors.Is(err, trouble) {
			return report{Trouble: err.Error()}
		}
	}
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		fmt.Fprintf(os.Stderr, "%s: not found\n", name)
		return report{Exit: Exit{Code: NotFound}}
	}
	fmt.Fprintf(os.Stderr, "cannot run %s: %v\n", name, err)
	return report{Exit: Exit{Code: CannotRun}}
}
