package git

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// scratchIndex returns a runner whose index is a file that does not exist yet, and
// the file's path. Call remove after use.
func (db Database) scratchIndex() (git runner, index string, remove func(), err error) {
	git, err = db.git.storing()
	if err != nil {
		return runner{}, "", nil, err
	}
	dir, err := os.MkdirTemp(db.git.private.dir, "git-culprit-index-")
	if err != nil {
		return runner{}, "", nil, err
	}
	index = filepath.Join(dir, "index")
	// A split index would put its shared half into the user's git folder.
	git = git.setting("core.splitIndex=false", "core.safecrlf=false", "apply.whitespace=nowarn").withEnv("GIT_INDEX_FILE=" + index)
	return git, index, func() { _ = os.RemoveAll(dir) }, nil
}

// Patched returns a child of commit that has the patch applied or merged in. No ref
// leads to it, and the same arguments give the same commit.
func (db Database) Patched(ctx context.Context, commit string, patch []byte) (string, error) {
	git, _, remove, err := db.scratchIndex()
	if err != nil {
		return "", err
	}
	defer remove()
	git = git.setting("core.sparseCheckout=false", "index.sparse=false")
	if err := git.run(ctx, "read-tree", commit); err != nil {
		return "", err
	}
	switch {
	case len(patch) == 0:
	case db.isByLine:
		err = conflict(git.reading(bytes.NewReader(patch)).run(ctx, "apply", "--cached", "--unidiff-zero"))
	default:
		err = apply(ctx, git, patch)
	}
	if err != nil {
		return "", err
	}
	return commitIndex(ctx, git, commit)
}

// Squash returns a child of base that has the files of tip. No ref leads to it.
func (db Database) Squash(ctx context.Context, base, tip string) (string, error) {
	return commitTree(ctx, db.git, base, "Squash "+tip, tip+"^{tree}")
}

// Mainline describes a range along first parents, newest first, up to a limit if that
// is above 0.
func (db Database) Mainline(ctx context.Context, span Range, limit int) ([]Commit, error) {
	return describe(ctx, db.git, span.args(), "--first-parent", "--max-count="+strconv.Itoa(cmp.Or(limit, -1)))
}

func commitIndex(ctx context.Context, git runner, parent string) (string, error) {
	tree, err := git.text(ctx, "write-tree", "--missing-ok")
	if err != nil {
		return "", err
	}
	return commitTree(ctx, git, parent, "Uncommitted changes", tree)
}

func commitTree(ctx context.Context, git runner, parent, message, tree string) (string, error) {
	return git.withEnv(identity...).text(ctx, "commit-tree", "--no-gpg-sign", "-p", parent, "-m", message, tree)
}

// An Entry is a file, a link or a submodule in a commit. The zero Entry is none.
type Entry struct {
	Mode, Hash string
}

// IsFile reports that the entry is a regular file.
func (e Entry) IsFile() bool { return strings.HasPrefix(e.Mode, "100") }

// IsSubmodule reports that the entry is a submodule's commit.
func (e Entry) IsSubmodule() bool { return e.Mode == gitlinkMode }

// Entries lists all that is in a commit, by path.
func (db Database) Entries(ctx context.Context, commit string) (map[string]Entry, error) {
	records, err := db.git.split(ctx, "\x00", "ls-tree", "-r", "-z", "--full-tree", commit)
	if err != nil {
		return nil, err
	}
	entries := make(map[string]Entry, len(records))
	for _, record := range records {
		info, path, _ := strings.Cut(record, "\t")
		fields := strings.Fields(info)
		if len(fields) != 3 {
			return nil, fmt.Errorf("list files: unexpected %q from git", record)
		}
		entries[path] = Entry{Mode: fields[0], Hash: fields[2]}
	}
	return entries, nil
}

// ReadBlob returns the content of a file, as it is stored.
func (db Database) ReadBlob(ctx context.Context, hash string) ([]byte, error) {
	return db.git.bytes(ctx, "cat-file", "blob", hash)
}

// WriteBlob stores the content of a file, and returns its hash.
func (db Database) WriteBlob(ctx context.Context, content []byte) (string, error) {
	git, err := db.git.storing()
	if err != nil {
		return "", err
	}
	return git.reading(bytes.NewReader(content)).text(ctx, "hash-object", "-w", "--no-filters", "--stdin")
}

// DiffEntries returns the patch that turns some entries into others.
func (db Database) DiffEntries(ctx context.Context, from, to map[string]Entry) ([]byte, error) {
	before, err := db.treeOf(ctx, from)
	if err != nil {
		return nil, err
	}
	after, err := db.treeOf(ctx, to)
	if err != nil {
		return nil, err
	}
	return db.Diff(ctx, before, after)
}

func (db Database) treeOf(ctx context.Context, entries map[string]Entry) (string, error) {
	git, _, remove, err := db.scratchIndex()
	if err != nil {
		return "", err
	}
	defer remove()
	var list bytes.Buffer
	for path, entry := range entries {
		fmt.Fprintf(&list, "%s %s\t%s\x00", entry.Mode, entry.Hash, path)
	}
	git = git.setting("core.sparseCheckout=false", "index.sparse=false")
	if err := git.reading(&list).run(ctx, "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	return git.text(ctx, "write-tree", "--missing-ok")
}

// privateObjects keeps the objects that we make apart from the repository's own, which
// other users may read, a local clone copies, and only a late gc deletes.
type privateObjects struct {
	// dir takes the new objects, and shared holds the repository's.
	dir, shared string
}

// WithPrivateObjects returns the repository with a folder of its own for the files, trees and
// commits that [Repo.Uncommitted], [Database.Patched], [Database.WriteBlob] and [Database.DiffEntries]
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
