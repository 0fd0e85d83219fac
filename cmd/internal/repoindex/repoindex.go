// Package repoindex remembers which repositories have sessions, so that a session
// can be found by its id from any folder, and which folders the user chose for worktrees,
// so that those of a deleted repository can be reclaimed.
//
// The index is a folder in the user's state folder with one small file for each
// path, so writers need no lock. It only points at sessions: losing it loses
// none of them, and that is why nothing here returns an error.
package repoindex

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/git-culprit/git-culprit/state"
)

// A list is the entries whose files have one suffix.
type list struct {
	suffix string
	// isInUse says whether a path is still worth listing.
	isInUse func(path string) bool
}

var (
	repositories = list{".repo", hasSessions}
	places       = list{".place", isThere}
)

// folder returns "" for a user who has no state folder.
func folder() string {
	base := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(base) && runtime.GOOS == "windows" {
		base = os.Getenv("LocalAppData")
	} else if !filepath.IsAbs(base) {
		base = filepath.Join(os.Getenv("HOME"), ".local", "state")
	}
	if !filepath.IsAbs(base) {
		return ""
	}
	return filepath.Join(base, "git-culprit", "repositories")
}

func (l list) entry(dir, path string) string {
	sum := sha256.Sum256([]byte(path))
	return filepath.Join(dir, fmt.Sprintf("%x%s", sum[:12], l.suffix))
}

// Add lists a repository by its common git folder. Call it once a session is saved
// there. For a repository that is listed already, it reads one file and writes none.
func Add(commonDir string) { repositories.add(commonDir) }

// List returns the common git folders of the repositories that have sessions, and
// forgets the others.
func List() []string { return repositories.read() }

// AddPlace lists a folder for worktrees.
func AddPlace(dir string) { places.add(dir) }

// Places returns the listed folders that still exist, and forgets the others.
func Places() []string { return places.read() }

func (l list) add(path string) {
	dir := folder()
	if listed, _ := os.ReadFile(l.entry(dir, path)); dir == "" || string(listed) == path {
		return
	}
	l.read() // Pruning here bounds the index of someone who never reads it.
	l.write(dir, path)
}

func (l list) write(dir, path string) {
	temp := filepath.Join(dir, rand.Text())
	if os.MkdirAll(dir, 0o700) != nil || os.WriteFile(temp, []byte(path), 0o600) != nil || os.Rename(temp, l.entry(dir, path)) != nil {
		_ = os.Remove(temp)
	}
}

func (l list) read() []string {
	dir := folder()
	files, _ := os.ReadDir(dir)
	var listed []string
	for _, file := range files {
		entry := filepath.Join(dir, file.Name())
		data, err := os.ReadFile(entry)
		if err != nil || filepath.Ext(entry) != l.suffix {
			continue
		}
		path := string(data)
		if l.entry(dir, path) != entry {
			_ = os.Remove(entry)
			continue
		}
		if !l.isInUse(path) {
			_ = os.Remove(entry)
			// A session may have begun just now, and found the entry still there.
			if !l.isInUse(path) {
				continue
			}
			l.write(dir, path)
		}
		listed = append(listed, path)
	}
	return listed
}

func isThere(place string) bool {
	_, err := os.Stat(place)
	return !errors.Is(err, fs.ErrNotExist)
}

// hasSessions gives a folder that cannot be read the benefit of the doubt.
func hasSessions(commonDir string) bool {
	ids, err := state.NewStore(commonDir).IDs("")
	return len(ids) > 0 || err != nil
}
