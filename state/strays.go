package state

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// Has reports whether a session has its file. If that cannot be told, it has.
func (st *Store) Has(id string) bool {
	_, err := os.Lstat(st.path(id))
	return !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR)
}

// Strays lists the ids that have files in the store but no session. Such a one is just being
// set up if it is [Store.Busy]; otherwise it was killed then, or its file was deleted by hand.
func (st *Store) Strays() []string {
	var ids []string
	for _, folder := range []string{"files", "output", "locks", "sessions"} {
		entries, _ := os.ReadDir(filepath.Join(st.dir, folder)) // Each is made when it is first needed.
		for _, entry := range entries {
			id, _, _ := strings.Cut(entry.Name(), ".")
			if idPattern.MatchString(id) && !st.Has(id) && !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
	}
	return ids
}
