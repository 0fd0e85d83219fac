package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/worktree/files"
)

// Git-annex commits a stand-in for each large file: a link into .git/annex/objects for
// a locked one, and a line with its key for an unlocked one. Its filter puts unlocked
// files on a list, and a hook fills them in later. All worktrees share that list, so
// probes would take each other's entries and the user's. They do without the filter.
var withoutAnnexFilter = []string{
	"filter.annex.process=", "filter.annex.smudge=", "filter.annex.clean=", "filter.annex.required=false",
}

const (
	annexFolder  = "annex"
	annexPointer = "/annex/objects/"
)

// HasAnnex reports that the repository has content in git-annex.
func (r *Repo) HasAnnex() bool {
	return files.Exists(filepath.Join(r.CommonDir, annexFolder, "objects"))
}

// FillAnnexed gives the tree's annexed files the content that the user has for them
// in the git folder userGitDir. Without content a file stays a stand-in, as in any
// checkout. Call it after all other changes, as git then takes unlocked files for changed.
func (t *Tree) FillAnnexed(ctx context.Context, userGitDir string) error {
	store := filepath.Join(userGitDir, annexFolder)
	if !files.Exists(filepath.Join(store, "objects")) {
		return nil
	}
	if t.original == nil {
		link(store, filepath.Join(t.GitDir, annexFolder))
	} else if err := t.borrow(filepath.Join(store, "objects"), filepath.Join(annexFolder, "objects")); err != nil {
		return err // A stand-in is another repository, which keeps a journal of its own.
	}
	if err := t.WriteGitFile(); err != nil {
		return err
	}

	paths, keys, err := t.annexPointers(ctx)
	if err != nil || len(keys) == 0 {
		return err
	}
	user := t.git
	user.dir = userGitDir
	user.options = []string{"--git-dir=" + userGitDir}
	// The answer for a key with no content is an empty line.
	objects, err := user.reading(lines(keys)).split(ctx, "\n", "annex", "contentlocation", "--batch")
	if err != nil {
		return err
	}
	for i, object := range objects[:min(len(objects), len(paths))] {
		if object == "" {
			continue
		}
		if !filepath.IsAbs(object) {
			object = filepath.Join(userGitDir, object)
		}
		if err := t.overwrite(paths[i], object); err != nil {
			return fmt.Errorf("fill in annexed file %s: %w", paths[i], err)
		}
	}
	return t.forgetSizes(ctx, paths)
}

// forgetSizes makes a check's git ask the filter whether a file has changed. It would
// not for one whose size differs from that in the index.
func (t *Tree) forgetSizes(ctx context.Context, paths []string) error {
	entries, err := t.git.split(ctx, "\x00", "ls-files", "-z", "--stage")
	if err != nil {
		return err
	}
	var input strings.Builder
	for _, entry := range entries {
		_, path, _ := strings.Cut(entry, "\t")
		if _, found := slices.BinarySearch(paths, path); found {
			input.WriteString(entry + "\x00")
		}
	}
	return t.git.reading(strings.NewReader(input.String())).run(ctx, "update-index", "-z", "--index-info")
}

// annexPointers lists the unlocked files in the index, sorted, and the key of each.
func (t *Tree) annexPointers(ctx context.Context) (paths, keys []string, err error) {
	out, err := t.git.bytes(ctx, "grep", "--cached", "-z", "-n", "-I", "-G", "--no-column", "--full-name",
		"--no-recurse-submodules", "-e", "^"+annexPointer+"[^/ ]*--[^/]*$")
	if exitedWith(err, 1) {
		return nil, nil, nil
	}
	// Each match is "<path>\0<line number>\0<line>\n".
	for rest := string(out); rest != ""; {
		path, afterPath, _ := strings.Cut(rest, "\x00")
		number, afterNumber, _ := strings.Cut(afterPath, "\x00")
		line, afterLine, _ := strings.Cut(afterNumber, "\n")
		if number == "1" {
			paths = append(paths, path)
			keys = append(keys, strings.TrimSuffix(strings.TrimPrefix(line, annexPointer), "\r"))
		}
		rest = afterLine
	}
	return paths, keys, err
}

// overwrite copies the file source over one in the tree, which keeps its mode.
func (t *Tree) overwrite(path, source string) error {
	in, err := os.Open(source)
	if err != nil {
		return err
	}
	defer in.Close()
	root, err := os.OpenRoot(t.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	out, err := root.OpenFile(path, os.O_WRONLY|os.O_TRUNC, 0)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}

// WriteGitFile makes the tree's .git lead to its git folder, unless it does. With
// git-annex it is a link, as locked files are links that pass through it.
func (t *Tree) WriteGitFile() error {
	path := filepath.Join(t.Dir, ".git")
	if path == t.GitDir {
		return nil
	}
	gitDir := t.GitDir
	if t.original != nil {
		gitDir = relativeTo(t.Dir, gitDir) // Commands may see both at another path.
	}
	content := "gitdir: " + filepath.ToSlash(gitDir) + "\n"
	annexed := files.Exists(filepath.Join(t.GitDir, annexFolder, "objects"))
	have, _ := os.ReadFile(path)
	if annexed && SameFile(path, t.GitDir) || !annexed && string(have) == content {
		return nil
	}
	if err := os.RemoveAll(path); err != nil {
		return err
	}
	if annexed {
		return os.Symlink(gitDir, path)
	}
	return os.WriteFile(path, []byte(content), 0o666)
}
