package proc

import (
	"context"
	"os"

	"golang.org/x/sys/windows"
)

// Seize always succeeds, as no command outlives its job object.
func Seize(context.Context, *os.File) (bool, error) { return true, nil }

// Release closes a seized file.
func Release(f *os.File) error { return f.Close() }

// FreeSpace returns how many more bytes fit on the disk that holds dir.
func FreeSpace(dir string) (uint64, error) {
	name, err := windows.UTF16PtrFromString(dir)
	if err != nil {
		return 0, err
	}
	var free uint64
	err = windows.GetDiskFreeSpaceEx(name, &free, nil, nil)
	return free, err
}

// timesOf cannot tell on Windows, which updates access times up to an hour late.
func timesOf(string) FileTimes { return FileTimes{} }
