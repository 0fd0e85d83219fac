package proc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// shell finds the sh that comes with git, which is often not on PATH.
func shell() string {
	if git, err := exec.LookPath("git"); err == nil {
		for dir := filepath.Dir(git); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if sh, err := exec.LookPath(filepath.Join(dir, "bin", "sh.exe")); err == nil {
				return sh
			}
		}
	}
	return "sh"
}

// A Runner runs commands, one at a time.
type Runner struct {
	// Hold is not needed here, as no command outlives its job object.
	Hold *os.File
	// InView means nothing here.
	InView bool
}

// Warm has nothing to get ready on Windows.
func (*Runner) Warm() {}

// Close has nothing to let go of on Windows.
func (*Runner) Close() {}

// Run runs the command in a job object, which ends every process in it when the
// command ends or when we do.
func (*Runner) Run(ctx context.Context, c Command) (Exit, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return Exit{}, fmt.Errorf("make job object: %w", err)
	}
	defer windows.CloseHandle(job) //nolint:errcheck // The handle is ours and valid.
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	size := uint32(unsafe.Sizeof(limits))
	const class = windows.JobObjectExtendedLimitInformation
	if _, err := windows.SetInformationJobObject(job, class, uintptr(unsafe.Pointer(&limits)), size); err != nil {
		return Exit{}, fmt.Errorf("set up job object: %w", err)
	}

	// Going through sh gives scripts their #! line, and a missing program its 127.
	cmd := exec.Command(shell(), slices.Concat([]string{"-c", `"$@"`, "sh"}, c.Args)...)
	cmd.Dir = c.Dir
	cmd.Env = append(slices.Clip(c.Env), keepArguments(c.Args[1:]))
	var hasPrinted atomic.Bool
	cmd.Stdout = &tellingWriter{out: cmp.Or(c.Output, io.Discard), tell: func() { hasPrinted.Store(true) }}
	cmd.Stderr = cmd.Stdout
	cmd.SysProcAttr = &syscall.SysProcAttr{
		CreationFlags: windows.CREATE_SUSPENDED | windows.CREATE_NEW_PROCESS_GROUP,
		CmdLine:       quoteAll(cmd.Args),
	}
	if err := cmd.Start(); err != nil {
		return Exit{}, fmt.Errorf("start command: %w", err)
	}
	clock := stopwatch{last: time.Now()}
	process, err := resumeIn(job, uint32(cmd.Process.Pid))
	if err != nil {
		return Exit{}, errors.Join(fmt.Errorf("start command in a job object: %w", err), cmd.Process.Kill(), cmd.Wait())
	}
	defer windows.CloseHandle(process) //nolint:errcheck // The handle is ours and valid.

	var exit Exit
	for ctx.Err() == nil && !exit.TimedOut {
		event, _ := windows.WaitForSingleObject(process, uint32(lapTime.Milliseconds()))
		clock.lap(time.Now(), false)
		if event != uint32(windows.WAIT_TIMEOUT) {
			break
		}
		if hasPrinted.Swap(false) {
			clock.printed = clock.running
		}
		exit.TimedOut = clock.isPast(c.Limit)
	}
	exit.Elapsed = clock.running
	exit.Paused = clock.paused
	if windows.QueryInformationJobObject(job, class, uintptr(unsafe.Pointer(&limits)), size, nil) == nil {
		exit.PeakMemory = int64(limits.PeakProcessMemoryUsed)
	}
	if err := windows.TerminateJobObject(job, 1); err != nil {
		return Exit{}, fmt.Errorf("end command: %w", err)
	}
	var failed *exec.ExitError
	if err := cmd.Wait(); ctx.Err() != nil {
		return Exit{}, context.Cause(ctx)
	} else if err != nil && !errors.As(err, &failed) {
		return Exit{}, fmt.Errorf("keep the output: %w", err)
	}
	exit.Code = cmd.ProcessState.ExitCode()
	return trust(exit)
}

// keepArguments returns the variable that keeps git's sh from taking arguments such as
// /api/users for paths, and rewriting them. It lists how they start, between semicolons.
func keepArguments(args []string) string {
	const name = "MSYS2_ARG_CONV_EXCL"
	starts := strings.Split(os.Getenv(name), ";")
	if starts[0] == "*" {
		return name + "=*"
	}
	for _, arg := range args {
		if strings.Contains(arg, "/") {
			start, _, _ := strings.Cut(arg, ";")
			starts = append(starts, start)
		}
	}
	return name + "=" + strings.Join(slices.DeleteFunc(starts, func(s string) bool { return s == "" }), ";")
}

// quoteAll quotes every word, as git's sh expands globs in those that are not.
func quoteAll(args []string) string {
	var words []string
	for i, arg := range args {
		if i > 0 {
			arg = strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(arg)
		}
		words = append(words, `"`+arg+`"`)
	}
	return strings.Join(words, " ")
}

// resumeIn puts a suspended process into the job before it can start others.
func resumeIn(job windows.Handle, pid uint32) (windows.Handle, error) {
	const access = windows.PROCESS_SET_QUOTA | windows.PROCESS_TERMINATE |
		windows.PROCESS_SUSPEND_RESUME | windows.SYNCHRONIZE
	process, err := windows.OpenProcess(access, false, pid)
	if err != nil {
		return 0, err
	}
	err = windows.AssignProcessToJobObject(job, process)
	if err == nil {
		resume := windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")
		if status, _, _ := resume.Call(uintptr(process)); status != 0 {
			err = windows.NTStatus(status)
		}
	}
	if err != nil {
		return 0, errors.Join(err, windows.CloseHandle(process))
	}
	return process, nil
}

// Tame prepares a helper command. A sheltered one misses the console's Ctrl-C.
func Tame(cmd *exec.Cmd, _ *os.File, sheltered bool) {
	if sheltered {
		cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
	}
}

// Detach is not done on Windows, where a running program keeps its file from being replaced.
func Detach(string, ...string) error { return errors.ErrUnsupported }

// SignalOf is always "", as no exit code stands for a signal on Windows.
func SignalOf(int) string { return "" }
