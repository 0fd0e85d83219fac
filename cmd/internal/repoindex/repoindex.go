// Package repoindex remembers which repositories have sessions, so that a session
// can be found by its id from any folder.
//
// The index is a folder in the user's state folder with one small file for each
// repository, so writers need no lock. It only points at sessions: losing it loses
// none of them, and that is why nothing here returns an error.
package repoindex

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/git-culprit/git-culprit/state"
)

const suffix = ".repo"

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

func entry(dir, commonDir string) string {
	sum := sha256.Sum256([]byte(commonDir))
	return filepath.Join(dir, fmt.Sprintf("%x%s", sum[:12], suffix))
}

// Add lists a repository by its common git folder. Call it once a session is saved
// there. For a repository that is listed already, it reads one file and writes none.
func Add(commonDir string) {
	dir := folder()
	if listed, _ := os.ReadFile(entry(dir, commonDir)); dir == "" || string(listed) == commonDir {
		return
	}
	List() // Pruning here bounds the index of someone who never reads it.
	write(dir, commonDir)
}

func write(dir, commonDir string) {
	temp := filepath.Join(dir, rand.Text())
	if os.MkdirAll(dir, 0o700) != nil || os.WriteFile(temp, []byte(commonDir), 0o600) != nil || os.Rename(temp, entry(dir, commonDir)) != nil {
		_ = os.Remove(temp)
	}
}

// List returns the common git folders of the repositories that have sessions, and
// forgets the others.
func List() []string {
	dir := folder()
	files, _ := os.ReadDir(dir)
	var listed []string
	for _, file := range files {
		path := filepath.Join(dir, file.Name())
		data, err := os.ReadFile(path)
		if err != nil || filepath.Ext(path) != suffix {
			continue
		}
		commonDir := string(data)
		if entry(dir, commonDir) != path {
			_ = os.Remove(path)
			continue
		}
		if !hasSessions(commonDir) {
			_ = os.Remove(path)
			// A session may have begun just now, and found the entry still there.
			if !hasSessions(commonDir) {
				continue
			}
			write(dir, commonDir)
		}
		listed = append(listed, commonDir)
	}
	return listed
}

// hasSessions gives a folder that cannot be read the benefit of the doubt.
func hasSessions(commonDir string) bool {
	ids, err := state.NewStore(commonDir).IDs("")
	return len(ids) > 0 || err != nil
}
