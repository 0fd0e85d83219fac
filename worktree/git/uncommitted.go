package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// An untracked file or folder past these limits is taken for data or for installed
// packages that nobody told git to ignore.
const (
	maxUntrackedFiles = 1000
	maxUntrackedBytes = 16 << 20
)

// Uncommitted is how the user's checkout differs from its commit.
type Uncommitted struct {
	// Patch applies to the commit. It is empty if nothing differs.
	Patch []byte
	// LeftOut lists untracked files and folders that are too large to be in Patch, or
	// that cannot be read.
	LeftOut []string
}

// Uncommitted reads the checkout as it stands: staged, unstaged and untracked, but
// for ignored files, for what is at or under the paths in except, and for the untracked
// files that isOutput picks by their full path. It works on a copy of the index, and
// writes nothing but objects that no ref leads to.
func (r *Repo) Uncommitted(
	ctx context.Context, head string, except []string, isOutput func(path string) bool,
) (Uncommitted, error) {
	if r.Root == "" {
		return Uncommitted{}, nil
	}
	var changed []string
	var beside errgroup.Group
	beside.Go(func() (err error) {
		changed, err = r.git.split(ctx, "\x00", "diff-index", "-z", "--name-only", "--ignore-submodules=dirty", head, "--")
		return err
	})
	untracked, leftOut, err := r.smallUntracked(ctx, except)
	if err := beside.Wait(); err != nil {
		return Uncommitted{}, err
	}
	untracked = slices.DeleteFunc(untracked, func(path string) bool { return isOutput(filepath.Join(r.Root, path)) })
	work := Uncommitted{LeftOut: leftOut}
	if err != nil || len(changed)+len(untracked) == 0 {
		return work, err
	}
	commit, err := r.commitCheckout(ctx, head, untracked, except)
	if err != nil {
		return work, err
	}
	work.Patch, err = r.Diff(ctx, head, commit)
	return work, err
}

// commitCheckout makes a child of head with the tracked files as they are now, and
// the given untracked ones.
func (r *Repo) commitCheckout(ctx context.Context, head string, untracked, except []string) (string, error) {
	git, index, remove, err := r.scratchIndex()
	if err != nil {
		return "", err
	}
	defer remove()
	if err := copyIndex(filepath.Join(r.GitDir, "index"), index); err != nil {
		return "", err
	}
	if err := git.run(ctx, "add", "--update"); err != nil {
		return "", err
	}
	if len(untracked) > 0 {
		// With --remove, a file may go away meanwhile, as an editor's do.
		paths := strings.NewReader(strings.Join(untracked, "\x00") + "\x00")
		err := git.reading(paths).run(ctx, "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
		if err != nil {
			return "", err
		}
	}
	if len(except) > 0 {
		args := append([]string{"reset", "-q", head, "--"}, except...)
		if err := git.with("--literal-pathspecs").run(ctx, args...); err != nil {
			return "", err
		}
	}
	return commitIndex(ctx, git, head)
}

// copyIndex keeps the file's time, by which git knows which of the file times in it
// are too recent to be trusted.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.WriteFile(to, content, 0o600); err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}

// smallUntracked lists the untracked files that are within the limits, and the
// outermost untracked paths that are not.
func (r *Repo) smallUntracked(ctx context.Context, except []string) (files, leftOut []string, err error) {
	list := append([]string{"ls-files", "-z", "--others", "--exclude-standard"}, excludes(except)...)
	all, err := r.git.split(ctx, "\x00", list...)
	if err != nil || len(all) == 0 {
		return nil, nil, err
	}
	outermost, err := r.git.split(ctx, "\x00", append(list, "--directory", "--no-empty-directory")...)
	if err != nil {
		return nil, nil, err
	}
	groups := map[string][]string{}
	for _, path := range outermost {
		groups[path] = nil
	}
	for _, path := range all {
		// Git lists a repository inside the checkout as a folder.
		if !strings.HasSuffix(path, "/") {
			group := groupOf(path, groups)
			groups[group] = append(groups[group], path)
		}
	}
	for group, paths := range groups {
		if r.withinLimits(paths) {
			files = append(files, paths...)
		} else {
			leftOut = append(leftOut, group)
		}
	}
	slices.Sort(leftOut)
	return files, leftOut, nil
}

// groupOf returns the folder among groups that holds a path, or else the path.
func groupOf(path string, groups map[string][]string) string {
	for i := range len(path) {
		if path[i] != '/' {
			continue
		}
		if _, found := groups[path[:i+1]]; found {
			return path[:i+1]
		}
	}
	return path
}

func (r *Repo) withinLimits(paths []string) bool {
	if len(paths) > maxUntrackedFiles {
		return false
	}
	var size int64
	for _, path := range paths {
		full := filepath.Join(r.Root, path)
		info, err := os.Lstat(full)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		file, err := os.Open(full)
		if err != nil {
			return false
		}
		file.Close()
		size += info.Size()
	}
	return size <= maxUntrackedBytes
}
