package proc

import (
	"bytes"
	"encoding/binary"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// maxOpened bounds how many files are reported.
const maxOpened = 20_000

// watchOpens notes which files are opened among paths, and right in the folders among them.
// Access times cannot tell that of an overlay. The function that it returns ends the watch. A
// path that cannot be watched counts as opened.
func watchOpens(paths []string) (opened func() []string) {
	if len(paths) == 0 {
		return func() []string { return nil }
	}
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return func() []string { return paths }
	}
	found := map[string]bool{}
	watched := map[int32]string{}
	for _, path := range paths {
		id, err := unix.InotifyAddWatch(fd, path, unix.IN_OPEN)
		if err == nil {
			watched[int32(id)] = path
		} else if !errors.Is(err, unix.ENOENT) {
			found[path] = true
		}
	}
	events := os.NewFile(uintptr(fd), "inotify")
	buffer := make([]byte, 64<<10)
	done := make(chan struct{})
	go func() {
		defer close(done)
		for n, err := events.Read(buffer); err == nil; n, err = events.Read(buffer) {
			noteOpens(buffer[:n], watched, found)
		}
	}()
	return func() []string {
		_ = events.SetReadDeadline(time.Now()) // It can be polled, so it takes one.
		<-done
		for n, _ := unix.Read(fd, buffer); n > 0; n, _ = unix.Read(fd, buffer) {
			noteOpens(buffer[:n], watched, found)
		}
		events.Close()
		return slices.Sorted(maps.Keys(found))
	}
}

func noteOpens(events []byte, watched map[int32]string, found map[string]bool) {
	for len(events) >= unix.SizeofInotifyEvent {
		var event unix.InotifyEvent
		size, _ := binary.Decode(events, binary.NativeEndian, &event) // There are bytes enough.
		name := bytes.TrimRight(events[size:size+int(event.Len)], "\x00")
		events = events[size+int(event.Len):]
		if event.Mask&(unix.IN_OPEN|unix.IN_ISDIR) == unix.IN_OPEN && len(found) < maxOpened {
			found[filepath.Join(watched[event.Wd], string(name))] = true
		}
	}
}
