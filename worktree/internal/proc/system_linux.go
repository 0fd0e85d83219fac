package proc

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// executable still works after the program's file was replaced or moved.
func executable() (string, error) { return "/proc/self/exe", nil }

func adoptOrphans() { _ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

func processes(matches func(dir string) bool) []int {
	entries, _ := os.ReadDir("/proc")
	var pids []int
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil && pid != os.Getpid() && matches("/proc/"+entry.Name()) {
			pids = append(pids, pid)
		}
	}
	return pids
}

// statOf returns what follows the name in "pid (name) state parent ...". The name may hold anything.
func statOf(dir string) []string {
	stat, _ := os.ReadFile(dir + "/stat")
	return strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
}

// cpuTime is what all descendants have used, with the children that they have waited for.
func cpuTime() (used time.Duration, isKnown bool) {
	const firstTime, times, tick = 11, 4, 10 * time.Millisecond
	for _, pid := range descendants() {
		fields := statOf("/proc/" + strconv.Itoa(pid))
		for _, field := range fields[min(len(fields), firstTime):min(len(fields), firstTime+times)] {
			ticks, _ := strconv.Atoi(field)
			used += time.Duration(ticks) * tick
		}
	}
	return used, true
}

// status returns the state of the process in a folder of /proc, and its parent.
func status(dir string) (state string, parent int) {
	fields := statOf(dir)
	if len(fields) < 2 {
		return "", 0
	}
	parent, _ = strconv.Atoi(fields[1])
	return fields[0], parent
}

func isStopped(pid int) bool {
	state, _ := status("/proc/" + strconv.Itoa(pid))
	return state == "T"
}

// childrenByParent maps processes to their children.
func childrenByParent() map[int][]int {
	family := map[int][]int{}
	for _, pid := range processes(func(string) bool { return true }) {
		_, parent := status("/proc/" + strconv.Itoa(pid))
		family[parent] = append(family[parent], pid)
	}
	return family
}

func children() []int { return childrenByParent()[os.Getpid()] }

// descendants lists each parent before its children.
func descendants() []int {
	family := childrenByParent()
	found := family[os.Getpid()]
	for i := 0; i < len(found); i++ {
		found = append(found, family[found[i]]...)
	}
	return found
}

// holders returns the other processes that share the lock on a file.
func holders(f *os.File) []int {
	name, err := os.Readlink("/proc/self/fd/" + strconv.Itoa(int(f.Fd())))
	if err != nil {
		return nil
	}
	return processes(func(dir string) bool {
		fds, _ := os.ReadDir(dir + "/fd")
		for _, fd := range fds {
			if target, _ := os.Readlink(filepath.Join(dir, "fd", fd.Name())); target != name {
				continue
			}
			if info, _ := os.ReadFile(filepath.Join(dir, "fdinfo", fd.Name())); bytes.Contains(info, []byte("FLOCK")) {
				return true
			}
		}
		return false
	})
}
