package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// ErrConflict is returned when a merge, a revert or a patch does not fit.
var ErrConflict = errors.New("conflict")

// A Tree is a probe worktree, or a submodule in one. Every call names both of its
// folders, so none can fall through to the user's checkout.
type Tree struct {
	GitDir, Dir string

	git runner
	// home is the user's checkout, or for a submodule the tree itself.
	home runner
	// last is nil unless the last checkout went through.
	last *checkout
	// submodules holds those that were opened, by their git folder.
	submodules map[string]*Tree
	// isPersonal says that a person works in it, whose branches and settings must stay.
	isPersonal bool

	// These are for a stand-in. The likeness is nil until it is read, and packed is its
	// packed-refs as we wrote it. See [Repo.StandIn] for the others.
	original   *original
	likeness   *likeness
	packed     os.FileInfo
	seenGitDir string
	loans      []Loan
}

// Tree returns the linked worktree with these folders. Git inherits hold, which may be
// nil.
func (r *Repo) Tree(gitDir, dir string, hold *os.File) *Tree {
	git := r.git.withEnv(identity...)
	git.hold = hold
	t := newTree(git, gitDir, dir)
	t.home = r.git
	t.isPersonal = true
	return t
}

func newTree(git runner, gitDir, dir string) *Tree {
	git.dir = dir
	git.private = privateObjects{}
	git.options = append(configArgs(
		"core.sparseCheckout=false", "index.sparse=false", "core.ignoreStat=false", "core.splitIndex=false",
		"core.logAllRefUpdates=false", "apply.whitespace=nowarn", "apply.ignoreWhitespace=no",
		"pull.twohead=ort", "commit.cleanup=default", "merge.directoryRenames=true",
	), "--git-dir="+gitDir, "--work-tree="+dir)
	git = git.setting(withoutAnnexFilter...)
	return &Tree{GitDir: gitDir, Dir: dir, git: git, home: git}
}

// Settle overrides, for a check's own git, what the settings of the user's checkout
// say about where the files are and which. Git reads this only with
// extensions.worktreeConfig, which is also when it heeds those in other worktrees.
func (t *Tree) Settle() error {
	settings := "\n[core]\n\tbare = false\n\tsparseCheckout = false\n\tworktree = " + quoteValue(t.Dir) + "\n"
	return appendTo(filepath.Join(t.GitDir, "config.worktree"), settings)
}

// Head returns the commit that is checked out, or "" if none is.
func (t *Tree) Head(ctx context.Context) string {
	if _, err := os.Stat(t.indexFile()); err != nil {
		return ""
	}
	head, err := t.git.text(ctx, "rev-parse", "-q", "--verify", "HEAD")
	if err != nil {
		return ""
	}
	return head
}

// Contains reports whether commit is known, and is an ancestor of HEAD.
func (t *Tree) Contains(ctx context.Context, commit string) bool {
	yes, _ := t.git.ask(ctx, "merge-base", "--is-ancestor", commit, "HEAD")
	return yes
}

// Merge commits a merge of commit into HEAD.
func (t *Tree) Merge(ctx context.Context, commit string) error {
	return t.combine(ctx, "merge", "-q", "--no-ff", "--no-edit", "--no-log", "--no-verify", "--no-gpg-sign",
		"--no-verify-signatures", "--no-autostash", "--allow-unrelated-histories", "-m", "Probe "+commit, commit)
}

// misfits lists the files that git takes for changed right after it checked them
// out, such as those committed with CRLF before an attribute made them text.
func (t *Tree) misfits(ctx context.Context) ([]string, error) {
	if err := t.git.run(ctx, "update-index", "-q", "--ignore-submodules", "--refresh"); err != nil {
		return nil, err
	}
	return t.git.split(ctx, "\x00", "diff-files", "-z", "--name-only", "--diff-filter=M", "--ignore-submodules")
}

// combine runs a merge of some kind. Git refuses to overwrite a file that looks
// changed, but not one that is missing.
func (t *Tree) combine(ctx context.Context, args ...string) error {
	misfits, err := t.misfits(ctx)
	for _, path := range misfits {
		err = errors.Join(err, os.Remove(filepath.Join(t.Dir, path)))
	}
	if err != nil {
		return err
	}
	if err := t.git.shelter().run(ctx, args...); err != nil {
		return conflict(err)
	}
	if err := t.rewrite(ctx, misfits); err != nil {
		return err
	}
	return t.reconvert(ctx, false)
}

func conflict(err error) error {
	if exitedWith(err, 1) {
		return ErrConflict
	}
	return err
}

// HasOthers reports whether there is anything but tracked files and keep.
func (t *Tree) HasOthers(ctx context.Context, keep []string) (bool, error) {
	out, err := t.git.bytes(ctx, append([]string{"ls-files", "-z", "--others", "--directory"}, excludes(keep)...)...)
	return len(out) > 0, err
}

// Clean deletes untracked files but for keep and, unless all is set, the ignored
// ones. It follows no links.
func (t *Tree) Clean(ctx context.Context, all bool, keep []string) error {
	args := append([]string{"clean", "-q", "-ffd"}, excludes(keep)...)
	if all {
		args = append(args, "-x")
	}
	return t.git.run(ctx, args...)
}

// DeleteOthers deletes what matches a glob and is not tracked, at any depth. It
// reports whether there was any.
func (t *Tree) DeleteOthers(ctx context.Context, globs []string) (bool, error) {
	paths, err := t.git.split(ctx, "\x00", append([]string{"ls-files", "-z", "--others", "--"}, globs...)...)
	for _, path := range paths {
		if !strings.HasSuffix(path, "/") {
			err = errors.Join(err, os.Remove(filepath.Join(t.Dir, path)))
		}
	}
	return len(paths) > 0, err
}

var globEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `)

func excludes(paths []string) []string {
	var args []string
	for _, path := range paths {
		args = append(args, "--exclude=/"+globEscaper.Replace(path))
	}
	return args
}
