package git

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/worktree/files"
)

// The most that [Repo.Uncommitted] takes, in all. What is larger is seldom work in progress,
// and mostly data or installed packages that nobody told git to ignore.
const (
	MaxUncommittedBytes = 16 << 20
	maxUntrackedFiles   = 1000
)

// withoutLFSFilter keeps a file out of the store of LFS. It enters a commit as it is.
var withoutLFSFilter = []string{"filter.lfs.process=", "filter.lfs.clean=", "filter.lfs.required=false"}

// Uncommitted is how the user's checkout differs from its commit.
type Uncommitted struct {
	// Patch applies to the commit. It is empty if nothing differs.
	Patch []byte
	// Untracked lists the files in Patch that git does not track.
	Untracked []string
	// LeftOut lists the files and folders that did not fit into Patch, or cannot be read.
	LeftOut []string
}

// Uncommitted reads the checkout as it stands: staged, unstaged and untracked, but
// for ignored files, for what is at or under the paths in except, and for the untracked
// files that isOutput picks by their full path. It opens no file that it leaves out for its
// size. It works on a copy of the index, and writes nothing but private objects.
func (r *Repo) Uncommitted(
	ctx context.Context, head string, except []string, isOutput func(path string) bool,
) (Uncommitted, error) {
	if r.git.private.dir == "" {
		return Uncommitted{}, errors.New("there is no private folder for them")
	}
	if r.Root == "" {
		return Uncommitted{}, nil
	}
	git, index, remove, err := r.scratchIndex()
	if err != nil {
		return Uncommitted{}, err
	}
	defer remove()
	if err := copyIndex(filepath.Join(r.GitDir, "index"), index); err != nil {
		return Uncommitted{}, err
	}
	edited, err := editedFiles(ctx, git, head)
	if err != nil {
		return Uncommitted{}, err
	}
	untracked, err := untrackedFiles(ctx, git, except)
	if err != nil {
		return Uncommitted{}, err
	}

	// Edits come first, as they are likelier to matter.
	room := allowance{root: r.Root, bytes: MaxUncommittedBytes}
	edited, largeEdits := room.take(edited)
	room.files = maxUntrackedFiles
	for i := range untracked {
		untracked[i].files = slices.DeleteFunc(untracked[i].files, func(path string) bool {
			return isOutput(filepath.Join(r.Root, path))
		})
	}
	untracked, largeUntracked := room.take(untracked)

	work := Uncommitted{LeftOut: slices.Concat(largeEdits, largeUntracked)}
	for _, group := range untracked {
		work.Untracked = append(work.Untracked, group.files...)
	}
	slices.Sort(work.LeftOut)
	slices.Sort(work.Untracked)
	if len(edited)+len(work.Untracked) == 0 {
		return work, nil
	}
	commit, err := commitCheckout(ctx, git, head, work.Untracked, slices.Concat(except, largeEdits))
	if err != nil {
		return work, err
	}
	work.Patch, err = r.Diff(ctx, head, commit)
	return work, err
}

// commitCheckout makes a child of head with the tracked files as they are now, and
// the given untracked ones.
func commitCheckout(ctx context.Context, git runner, head string, untracked, except []string) (string, error) {
	update := []string{"add", "--update", "--"}
	for _, path := range except {
		update = append(update, ":(exclude,literal)"+path)
	}
	if err := git.run(ctx, update...); err != nil {
		return "", err
	}
	if len(untracked) > 0 {
		// With --remove, a file may go away meanwhile, as an editor's do.
		plain := git.setting(slices.Concat(withoutLFSFilter, withoutAnnexFilter)...)
		paths := strings.NewReader(strings.Join(untracked, "\x00") + "\x00")
		if err := plain.reading(paths).run(ctx, "update-index", "--add", "--remove", "--replace", "-z", "--stdin"); err != nil {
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

// A fileGroup is taken whole or not at all: one file, or an untracked folder.
type fileGroup struct {
	name      string
	files     []string
	untracked bool
	bytes     int64
}

// editedFiles lists the tracked files that differ from head.
func editedFiles(ctx context.Context, git runner, head string) ([]fileGroup, error) {
	// Without this, a file that was only touched would be listed.
	if err := git.run(ctx, "update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh"); err != nil {
		return nil, err
	}
	paths, err := git.split(ctx, "\x00", "diff-index", "-z", "--name-only", "--ignore-submodules=dirty", head, "--")
	var groups []fileGroup
	for _, path := range paths {
		groups = append(groups, fileGroup{name: path, files: []string{path}})
	}
	return groups, err
}

// untrackedFiles groups them by the outermost path that is untracked.
func untrackedFiles(ctx context.Context, git runner, except []string) ([]fileGroup, error) {
	list := append([]string{"ls-files", "-z", "--others", "--exclude-standard"}, excludes(except)...)
	all, err := git.split(ctx, "\x00", list...)
	if err != nil || len(all) == 0 {
		return nil, err
	}
	outermost, err := git.split(ctx, "\x00", append(list, "--directory", "--no-empty-directory")...)
	if err != nil {
		return nil, err
	}
	byName := map[string][]string{}
	for _, path := range outermost {
		byName[path] = nil
	}
	for _, path := range all {
		// Git lists a repository inside the checkout as a folder.
		if !strings.HasSuffix(path, "/") {
			name := groupOf(path, byName)
			byName[name] = append(byName[name], path)
		}
	}
	var groups []fileGroup
	for name, files := range byName {
		groups = append(groups, fileGroup{name: name, files: files, untracked: true})
	}
	return groups, nil
}

// groupOf returns the folder among groups that holds a path, or else the path.
func groupOf(path string, groups map[string][]string) string {
	for _, folder := range files.FoldersAbove(path) {
		if _, found := groups[folder+"/"]; found {
			return folder + "/"
		}
	}
	return path
}

// An allowance is how many more bytes, and untracked files, may be taken from a checkout.
type allowance struct {
	root  string
	bytes int64
	files int
}

// take returns the groups that fit, the smallest first, and the names of the others.
func (a *allowance) take(groups []fileGroup) (taken []fileGroup, leftOut []string) {
	for i, group := range groups {
		groups[i].bytes = a.sizeOf(group.files)
	}
	slices.SortFunc(groups, func(x, y fileGroup) int {
		return cmp.Or(cmp.Compare(x.bytes, y.bytes), cmp.Compare(x.name, y.name))
	})
	for _, group := range groups {
		count := 0
		if group.untracked {
			count = len(group.files)
		}
		if group.bytes > a.bytes || count > a.files || slices.ContainsFunc(group.files, a.isUnreadable) {
			leftOut = append(leftOut, group.name)
			continue
		}
		a.bytes -= group.bytes
		a.files -= count
		taken = append(taken, group)
	}
	return taken, leftOut
}

func (a *allowance) sizeOf(paths []string) int64 {
	var size int64
	for _, path := range paths {
		if info, err := os.Lstat(filepath.Join(a.root, path)); err == nil && info.Mode().IsRegular() {
			size += info.Size()
		}
	}
	return size
}

func (a *allowance) isUnreadable(path string) bool {
	full := filepath.Join(a.root, path)
	if info, err := os.Lstat(full); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(full)
	if err == nil {
		file.Close()
	}
	return err != nil
}
