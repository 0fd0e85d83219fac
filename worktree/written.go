package worktree

import (
	"net/url"
	"os"
	"path/filepath"
)

// A Folder holds files of a probe.
type Folder struct {
	// Dir is where they are on disk, and Name is where commands see them, from the top of the
	// checkout and with slashes.
	Dir, Name string
}

// Written returns the folders to which the writes of a probe's commands go.
func (w *Worktree) Written() []Folder {
	folders := []Folder{{Dir: w.dir, Name: "."}}
	overlays, _ := os.ReadDir(filepath.Join(w.store, overlaysDir)) // Most probes have none.
	for _, overlay := range overlays {
		if name, err := url.QueryUnescape(overlay.Name()); err == nil {
			folders = append(folders, Folder{Dir: filepath.Join(w.store, overlaysDir, overlay.Name(), "upper"), Name: name})
		}
	}
	return folders
}

// SeenDir returns where commands find the worktree's folder.
func (w *Worktree) SeenDir() string { return w.seenDir() }
