package git

import (
	"context"
	"strings"
)

// Untracked returns those of the paths that are in the checkout and not in its
// commit: staged as new, or neither tracked nor ignored. Paths start at Root, and
// folders are searched.
func (r *Repo) Untracked(ctx context.Context, paths []string) ([]string, error) {
	if r.Root == "" || len(paths) == 0 {
		return nil, nil
	}
	git := r.git.with("--literal-pathspecs")
	listOthers := []string{"ls-files", "-z", "--others", "--exclude-standard", "--"}
	others, err := git.split(ctx, "\x00", append(listOthers, paths...)...)
	if err != nil {
		return nil, err
	}
	if born, err := git.ask(ctx, "rev-parse", "-q", "--verify", "HEAD"); !born {
		return others, err
	}
	listStaged := []string{"diff-index", "-z", "--name-only", "--no-renames", "--diff-filter=A", "HEAD", "--"}
	staged, err := git.split(ctx, "\x00", append(listStaged, paths...)...)
	return append(others, staged...), err
}

// Ignored returns the ignored files and folders of the checkout, from Root.
func (r *Repo) Ignored(ctx context.Context) ([]string, error) {
	if r.Root == "" {
		return nil, nil
	}
	return r.git.split(ctx, "\x00", "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
}

// A File is a regular file in a commit.
type File struct {
	Content    []byte
	Executable bool
}

// File reads a file of a commit. It returns nil if there is none at that path.
func (db Database) File(ctx context.Context, commit, path string) (*File, error) {
	entry, err := db.Entry(ctx, commit, path)
	if err != nil || !entry.IsFile() {
		return nil, err
	}
	content, err := db.ReadBlob(ctx, entry.Hash)
	return &File{Content: content, Executable: entry.Mode == "100755"}, err
}

// Entry returns what a commit has at a path, without reading it.
func (db Database) Entry(ctx context.Context, commit, path string) (Entry, error) {
	record, err := db.git.with("--literal-pathspecs").text(ctx, "ls-tree", "-z", "--full-tree", commit, "--", path)
	fields := strings.Fields(record)
	if err != nil || len(fields) < 3 {
		return Entry{}, err
	}
	return Entry{Mode: fields[0], Hash: fields[2]}, nil
}

// Tracked returns the files in the checkout's index that match the pathspecs, from Root.
func (r *Repo) Tracked(ctx context.Context, pathspecs ...string) ([]string, error) {
	if r.Root == "" {
		return nil, nil
	}
	return r.git.split(ctx, "\x00", append([]string{"ls-files", "-z", "--"}, pathspecs...)...)
}

// Tracked returns the files in the tree's index that match the pathspecs.
func (t *Tree) Tracked(ctx context.Context, pathspecs ...string) ([]string, error) {
	return t.git.split(ctx, "\x00", append([]string{"ls-files", "-z", "--"}, pathspecs...)...)
}

// Others returns what is in the tree and not tracked. A folder with no tracked file
// is one entry, which ends in a slash.
func (t *Tree) Others(ctx context.Context) ([]string, error) {
	return t.git.split(ctx, "\x00", "ls-files", "-z", "--others", "--directory")
}
