//go:build unix

package proc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Seize locks a file that commands were given to hold. If some from a killed run
// still hold it, they get time to end and are then killed. It reports false if
// they outlast that too.
func Seize(ctx context.Context, f *os.File) (bool, error) {
	const patience = termGrace + time.Second
	for began := time.Now(); time.Since(began) < 2*patience; time.Sleep(20 * time.Millisecond) {
		err := unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB)
		switch {
		case err == nil:
			return true, nil
		case !errors.Is(err, unix.EWOULDBLOCK):
			return false, fmt.Errorf("lock %s: %w", f.Name(), err)
		case ctx.Err() != nil:
			return false, context.Cause(ctx)
		case time.Since(began) > patience:
			for _, pid := range holders(f) {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			}
		}
	}
	return false, nil
}

// Release unlocks and closes a seized file. Helpers that git left running, such as
// a credential cache, stop counting as its holders.
func Release(f *os.File) error {
	return errors.Join(unix.Flock(int(f.Fd()), unix.LOCK_UN), f.Close())
}

// FreeSpace returns how many more bytes fit on the disk that holds dir.
func FreeSpace(dir string) (uint64, error) {
	var fs unix.Statfs_t
	if err := unix.Statfs(dir, &fs); err != nil {
		return 0, err
	}
	switch {
	case fs.Blocks == 0:
		return 0, errors.ErrUnsupported
	case fs.Files > 0 && fs.Ffree == 0:
		return 0, nil
	case os.Geteuid() == 0:
		return fs.Bfree * uint64(fs.Bsize), nil
	}
	return uint64(fs.Bavail) * uint64(fs.Bsize), nil //nolint:unconvert // It is signed on some systems.
}

func timesOf(path string) FileTimes {
	var stat unix.Stat_t
	if unix.Lstat(path, &stat) != nil {
		return FileTimes{}
	}
	return FileTimes{Read: stat.Atim.Nano(), Written: stat.Mtim.Nano(), Changed: stat.Ctim.Nano()}
}
