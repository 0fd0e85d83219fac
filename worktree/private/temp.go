package private

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// A Temp is a temporary folder. Its maker holds a lock in it, so a free lock shows one
// whose maker was killed.
type Temp struct {
	Dir  string
	lock *flock.Flock
}

const (
	tempPrefix = "git-culprit-"
	lockFile   = "lock"
	// lockedFile is made once the lock is held.
	lockedFile = "locked"
)

// hostPart is in the name of each Temp, as machines may share a folder but not its locks.
func hostPart() string {
	host, _ := os.Hostname()
	return "-" + url.QueryEscape(host) + "_"
}

// NewTemp makes a folder in the system's temporary one. Its purpose is one word.
func NewTemp(purpose string) (*Temp, error) {
	parent, err := filepath.Abs(os.TempDir())
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(parent, tempPrefix+purpose+hostPart())
	if err != nil {
		return nil, fmt.Errorf("make a temporary folder: %w", err)
	}
	t := &Temp{Dir: dir, lock: flock.New(filepath.Join(dir, lockFile), flock.SetFlag(os.O_CREATE|os.O_RDWR))}
	// Where locks do not work, the folder is just never swept.
	if held, _ := t.lock.TryLock(); held {
		_ = os.WriteFile(t.Path(lockedFile), nil, 0o600)
	}
	return t, nil
}

// Path returns the path of a file in the folder.
func (t *Temp) Path(name string) string { return filepath.Join(t.Dir, name) }

// Remove deletes the folder. The lock goes last, so that one that is half gone is still swept.
func (t *Temp) Remove() error {
	entries, _ := os.ReadDir(t.Dir)
	var err error
	for _, entry := range entries {
		if name := entry.Name(); name != lockFile && name != lockedFile {
			err = errors.Join(err, RemoveAll(t.Path(name)))
		}
	}
	if err = errors.Join(err, t.lock.Close()); err != nil {
		return err
	}
	return os.RemoveAll(t.Dir)
}

// Sweep deletes the temporary folders that this user's killed processes left on this
// machine, and returns them. One that will not go waits for the next sweep.
func Sweep() (swept []string) {
	entries, _ := os.ReadDir(os.TempDir())
	host := hostPart()
	for _, entry := range entries {
		rest, isTemp := strings.CutPrefix(entry.Name(), tempPrefix)
		purpose, _, isOfHost := strings.Cut(rest, host)
		if !entry.IsDir() || !isTemp || !isOfHost || strings.Contains(purpose, "-") {
			continue
		}
		t := &Temp{Dir: filepath.Join(os.TempDir(), entry.Name())}
		if !IsMine(t.Dir) || !IsMine(t.Path(lockedFile)) {
			continue
		}
		t.lock = flock.New(t.Path(lockFile), flock.SetFlag(os.O_RDWR))
		if held, _ := t.lock.TryLock(); held && t.Remove() == nil {
			swept = append(swept, t.Dir)
		}
	}
	return swept
}
