package proc

import (
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// unshare has the keeper that attr starts get the namespaces for a view.
func unshare(attr *syscall.SysProcAttr) error {
	attr.Cloneflags = syscall.CLONE_NEWNS
	if !mayMount() {
		attr.Cloneflags |= syscall.CLONE_NEWUSER
		attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}}
		// An overlay does its own file work with the rights of whoever mounted it.
		attr.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER}
	}
	return nil
}

// CanCopyUp reports whether a command in a view could change a file through an overlay.
// A user namespace knows only our own user and group, and cannot give a copy any other.
func CanCopyUp(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return !ok || int(stat.Uid) == os.Geteuid() && int(stat.Gid) == os.Getegid() || mayMount()
}

func mayMount() bool {
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	return os.Geteuid() == 0 && unix.Capget(&header, &sets[0]) == nil && sets[0].Effective&(1<<unix.CAP_SYS_ADMIN) != 0
}

// enterView makes the mounts of a view. It must run on the thread that starts the command, as
// capabilities belong to threads.
func enterView(view *View, unprivileged bool) error {
	if err := mountAll(view.Mounts, unprivileged); err != nil {
		return err
	}
	if unprivileged {
		if err := unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0); err != nil {
			return fmt.Errorf("give up the right to mount: %w", err)
		}
	}
	return os.Chdir(view.Dir)
}

func mountAll(mounts []Mount, unprivileged bool) error {
	// Otherwise the mounts would spread to the namespace that the user works in.
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, ""); err != nil {
		return fmt.Errorf("make mounts private: %w", err)
	}
	// The first mount hides the sources of the others, so all are opened before it.
	// That also spares their names the quoting rules of mount options.
	opened := map[string]string{}
	for _, m := range mounts {
		for _, path := range []string{m.Source, m.Upper, m.Work} {
			if path == "" {
				continue
			}
			fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
			if err != nil {
				return fmt.Errorf("open %s: %w", path, err)
			}
			opened[path] = "/proc/self/fd/" + strconv.Itoa(fd)
		}
	}
	for _, m := range mounts {
		if err := mount(m, opened, unprivileged); err != nil {
			return fmt.Errorf("mount %s: %w", m.Target, err)
		}
	}
	return nil
}

func mount(m Mount, opened map[string]string, unprivileged bool) error {
	if m.Upper != "" {
		// Unless it is volatile, an overlay syncs the whole disk at its end.
		options := "volatile,lowerdir=" + opened[m.Source] + ",upperdir=" + opened[m.Upper] + ",workdir=" + opened[m.Work]
		if unprivileged {
			options += ",userxattr"
		}
		return unix.Mount("overlay", m.Target, "overlay", 0, options)
	}
	if err := unix.Mount(opened[m.Source], m.Target, "", unix.MS_BIND|unix.MS_REC, ""); err != nil || !m.ReadOnly {
		return err
	}
	// A user namespace may not drop these flags, which statfs reports with the same bits.
	var stat unix.Statfs_t
	if err := unix.Statfs(m.Target, &stat); err != nil {
		return err
	}
	kept := uintptr(stat.Flags) & (unix.MS_NOSUID | unix.MS_NODEV | unix.MS_NOEXEC)
	return unix.Mount("", m.Target, "", unix.MS_BIND|unix.MS_REMOUNT|unix.MS_RDONLY|kept, "")
}
