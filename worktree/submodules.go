package worktree

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-culprit/git-culprit/worktree/git"
)

// A SubmoduleError is a submodule commit that is neither at hand nor to be fetched.
type SubmoduleError struct {
	git.Submodule
	Err error
}

func (e *SubmoduleError) Error() string {
	return fmt.Sprintf("submodule %s lacks commit %.12s: %v", e.Path, e.Commit, e.Err)
}

func (e *SubmoduleError) Unwrap() error { return e.Err }

// submodulesDir holds, in a tree's git folder, a repository for each submodule
// that the tree ever had, named by the submodule's escaped path.
const submodulesDir = "culprit-modules"

// fillSubmodules checks out what t only points to: its annexed files, its submodules,
// and theirs. The user has t's files at userDir, if anywhere, and its objects in the git
// folders in sources.
func (w *Worktree) fillSubmodules(
	ctx context.Context, t *git.Tree, clean bool, userDir string, sources []string,
) error {
	if len(sources) > 0 {
		// Of a checkout's git folder and the common one, it is the latter that has an annex.
		if err := t.FillAnnexed(ctx, sources[len(sources)-1]); err != nil {
			return err
		}
	}
	modules, err := t.Submodules(ctx)
	if err != nil {
		return err
	}
	inCheckout := func(m git.Submodule) string {
		if userDir == "" {
			return ""
		}
		return filepath.Join(userDir, m.Path)
	}
	modules = slices.DeleteFunc(modules, func(m git.Submodule) bool { return !m.IsWanted(inCheckout(m)) })
	if err := emptyDropped(ctx, t, modules); err != nil {
		return err
	}
	for _, m := range modules {
		dir := inCheckout(m)
		from := m.Sources(dir, sources)
		if err := os.MkdirAll(filepath.Join(t.Dir, m.Path), 0o777); err != nil {
			return err
		}
		sub, err := t.OpenSubmodule(ctx, m, filepath.Join(t.GitDir, submodulesDir, url.QueryEscape(m.Path)), from)
		if err != nil && sub != nil && ctx.Err() == nil {
			return &SubmoduleError{Submodule: m, Err: err}
		} else if err != nil {
			return err
		}
		if err := errors.Join(writeGitFile(sub), sub.Checkout(ctx, m.Commit)); err != nil {
			return err
		}
		leftovers, err := w.tidy(ctx, sub, clean, nil)
		if err != nil {
			return err
		}
		w.leftovers = w.leftovers || leftovers
		if err := w.fillSubmodules(ctx, sub, clean, dir, from); err != nil {
			return err
		}
	}
	return nil
}

// emptyDropped deletes the files of submodules that an earlier probe filled and this
// one does not. Git cleans nothing in a folder that is a submodule's, or ignored.
func emptyDropped(ctx context.Context, t *git.Tree, filled []git.Submodule) error {
	entries, _ := os.ReadDir(filepath.Join(t.GitDir, submodulesDir))
	if len(entries) == 0 {
		return nil
	}
	root, err := os.OpenRoot(t.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, entry := range entries {
		path, _ := url.QueryUnescape(entry.Name())
		dir := filepath.Join(t.Dir, path)
		isFilled := slices.ContainsFunc(filled, func(m git.Submodule) bool { return m.Path == path })
		if isFilled || !isDir(dir) || linkAbove(root, path) != "" {
			continue
		}
		files, gitlink, err := t.Tracks(ctx, path)
		if err == nil && !files {
			err = RemoveAll(dir)
		}
		if err == nil && gitlink {
			err = os.Mkdir(dir, 0o777)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// detachSubmodules deletes the .git files of submodules. Git would leave one
// behind in a folder that stops being a submodule.
func detachSubmodules(gitDir, dir string) error {
	entries, _ := os.ReadDir(filepath.Join(gitDir, submodulesDir))
	if len(entries) == 0 {
		return nil
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, entry := range entries {
		path, _ := url.QueryUnescape(entry.Name())
		if info, missing := root.Lstat(path); missing == nil && info.IsDir() {
			nested := detachSubmodules(filepath.Join(gitDir, submodulesDir, entry.Name()), filepath.Join(dir, path))
			err = errors.Join(err, nested, root.RemoveAll(filepath.Join(path, ".git")))
		}
	}
	return err
}
