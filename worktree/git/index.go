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
func (r *Repo) scratchIndex() (git runner, index string, remove func(), err error) {
	git, err = r.git.storing()
	if err != nil {
		return runner{}, "", nil, err
	}
	dir, err := os.MkdirTemp(r.git.private.dir, "git-culprit-index-")
	if err != nil {
		return runner{}, "", nil, err
	}
	index = filepath.Join(dir, "index")
	// A split index would put its shared half into the user's git folder.
	settings := configArgs("core.splitIndex=false", "core.safecrlf=false", "apply.whitespace=nowarn")
	git = git.with(settings...).withEnv("GIT_INDEX_FILE=" + index).withEnv(identity...)
	return git, index, func() { _ = os.RemoveAll(dir) }, nil
}

// Patched returns a child of commit that has the patch applied or merged in. No ref
// leads to it, and the same arguments give the same commit.
func (r *Repo) Patched(ctx context.Context, commit string, patch []byte) (string, error) {
	git, _, remove, err := r.scratchIndex()
	if err != nil {
		return "", err
	}
	defer remove()
	git = git.with(configArgs("core.sparseCheckout=false", "index.sparse=false")...)
	if err := git.run(ctx, "read-tree", commit); err != nil {
		return "", err
	}
	if len(patch) > 0 {
		if err := apply(ctx, git, patch, "--cached", nil); err != nil {
			return "", err
		}
	}
	return commitIndex(ctx, git, commit)
}

// Squash returns a child of base that has the files of tip. No ref leads to it.
func (r *Repo) Squash(ctx context.Context, base, tip string) (string, error) {
	args := []string{"commit-tree", "--no-gpg-sign", "-p", base, "-m", "Squash " + tip, tip + "^{tree}"}
	return r.git.withEnv(identity...).text(ctx, args...)
}

// Mainline describes a range along first parents, newest first, up to a limit if that
// is above 0.
func (r *Repo) Mainline(ctx context.Context, span Range, limit int) ([]Commit, error) {
	return describe(ctx, r.git, span.args(), "--first-parent", "--max-count="+strconv.Itoa(cmp.Or(limit, -1)))
}

func commitIndex(ctx context.Context, git runner, parent string) (string, error) {
	tree, err := git.text(ctx, "write-tree", "--missing-ok")
	if err != nil {
		return "", err
	}
	return git.text(ctx, "commit-tree", "--no-gpg-sign", "-p", parent, "-m", "Uncommitted changes", tree)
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
func (r *Repo) Entries(ctx context.Context, commit string) (map[string]Entry, error) {
	records, err := r.git.split(ctx, "\x00", "ls-tree", "-r", "-z", "--full-tree", commit)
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
func (r *Repo) ReadBlob(ctx context.Context, hash string) ([]byte, error) {
	return r.git.bytes(ctx, "cat-file", "blob", hash)
}

// WriteBlob stores the content of a file, and returns its hash.
func (r *Repo) WriteBlob(ctx context.Context, content []byte) (string, error) {
	git, err := r.git.storing()
	if err != nil {
		return "", err
	}
	return git.reading(bytes.NewReader(content)).text(ctx, "hash-object", "-w", "--no-filters", "--stdin")
}

// DiffEntries returns the patch that turns some entries into others.
func (r *Repo) DiffEntries(ctx context.Context, from, to map[string]Entry) ([]byte, error) {
	before, err := r.treeOf(ctx, from)
	if err != nil {
		return nil, err
	}
	after, err := r.treeOf(ctx, to)
	if err != nil {
		return nil, err
	}
	return r.Diff(ctx, before, after)
}

func (r *Repo) treeOf(ctx context.Context, entries map[string]Entry) (string, error) {
	git, _, remove, err := r.scratchIndex()
	if err != nil {
		return "", err
	}
	defer remove()
	var list bytes.Buffer
	for path, entry := range entries {
		fmt.Fprintf(&list, "%s %s\t%s\x00", entry.Mode, entry.Hash, path)
	}
	git = git.with(configArgs("core.sparseCheckout=false", "index.sparse=false")...)
	if err := git.reading(&list).run(ctx, "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	return git.text(ctx, "write-tree", "--missing-ok")
}
