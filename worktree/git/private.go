package git

import (
	"os"
	"path/filepath"
	"strings"
)

// privateObjects keeps the objects that we make apart from the repository's own, which
// other users may read, a local clone copies, and only a late gc deletes.
type privateObjects struct {
	// dir takes the new objects, and shared holds the repository's.
	dir, shared string
}

// WithPrivateObjects returns the repository with a folder of its own for the files, trees and
// commits that [Repo.Uncommitted], [Repo.Patched], [Repo.WriteBlob] and [Repo.DiffEntries]
// make. Only the result can read them: a [Tree] cannot. The folder is made on first use, for
// its owner alone, and is the caller's to delete.
func (r *Repo) WithPrivateObjects(dir string) *Repo {
	private := *r
	private.git.private = privateObjects{dir: dir, shared: filepath.Join(r.CommonDir, "objects")}
	return &private
}

// storing returns a runner whose new objects are private, if r has a folder for that.
func (r runner) storing() (runner, error) {
	p := r.private
	if p.dir == "" {
		return r, nil
	}
	r.private = privateObjects{}
	return r.withEnv("GIT_OBJECT_DIRECTORY="+p.dir, alternate(p.shared)), os.MkdirAll(p.dir, 0o700)
}

// readingEnv lets git read the private objects, once there are any.
func (p privateObjects) readingEnv() []string {
	if _, err := os.Stat(p.dir); err != nil {
		return nil
	}
	return []string{alternate(p.dir)}
}

// alternate quotes the folder, as the variable is a list.
func alternate(dir string) string {
	return `GIT_ALTERNATE_OBJECT_DIRECTORIES="` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(dir) + `"`
}
