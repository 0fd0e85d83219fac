package git

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
)

// Patch makes a change in the files, unless they have it. The change is merged in if
// its commit, which may be "", is here: that follows renames, and cannot take one
// block of code for another that looks the same. If that conflicts, the diff is tried
// as it is. Lines that are only added beside others that differ are no conflict.
func (t *Tree) Patch(ctx context.Context, commit string, diff []byte) error {
	if commit != "" {
		if picked, err := t.pick(ctx, commit); picked || err != nil {
			return err
		}
	}
	return t.throughIndex(ctx, func() error { return t.settleAdditions(ctx, t.patchIndex(ctx, diff)) })
}

// pick cherry-picks a commit. If that is not here or conflicts, it changes nothing.
func (t *Tree) pick(ctx context.Context, commit string) (picked bool, err error) {
	if known, err := t.git.ask(ctx, "rev-parse", "-q", "--verify", commit+"^1^{tree}"); !known {
		return false, err
	}
	before, err := t.git.text(ctx, "write-tree")
	if err != nil {
		return false, err
	}
	err = t.settleAdditions(ctx, t.combine(ctx, "cherry-pick", "--no-commit", "--mainline=1", commit))
	if !errors.Is(err, ErrConflict) {
		return err == nil, err
	}
	return false, t.git.run(ctx, "read-tree", "--reset", "-u", "--no-recurse-submodules", before)
}

func (t *Tree) patchIndex(ctx context.Context, diff []byte) error {
	check := func(option string) (bool, error) {
		return t.git.reading(bytes.NewReader(diff)).ask(ctx, "apply", "--check", "--cached", option)
	}
	if has, err := check("--reverse"); err != nil {
		return err
	} else if !has {
		return apply(ctx, t.git, diff)
	}
	// If it fits both ways, only the files that it was made from can tell which holds.
	if fits, err := check("--no-reverse"); err != nil || !fits || !t.hasOriginals(ctx, diff) {
		return err
	}
	return merge(ctx, t.git, diff)
}

// hasOriginals reports whether a patch names the files that it was made from, and
// they are here.
func (t *Tree) hasOriginals(ctx context.Context, patch []byte) bool {
	index := filepath.Join(t.GitDir, "culprit-originals")
	defer os.Remove(index)
	_ = os.Remove(index + ".lock") // A killed run may have left it.
	return t.git.reading(bytes.NewReader(patch)).run(ctx, "apply", "--build-fake-ancestor="+index) == nil
}

// Apply applies a patch to the files and the index, merging where it must.
func (t *Tree) Apply(ctx context.Context, patch []byte) error {
	return t.throughIndex(ctx, func() error { return apply(ctx, t.git, patch) })
}

// throughIndex makes a change in the index, and has the files follow. Git would refuse to patch
// those that it takes for changed; see [Tree.misfits].
func (t *Tree) throughIndex(ctx context.Context, change func() error) error {
	before, err := t.git.text(ctx, "write-tree")
	if err != nil {
		return err
	}
	if err := change(); err != nil {
		return err
	}
	after, err := t.git.text(ctx, "write-tree")
	if err == nil {
		err = t.git.run(ctx, "read-tree", "--reset", before)
	}
	if err == nil {
		err = t.git.run(ctx, "read-tree", "--reset", "-u", after)
	}
	if err != nil {
		return err
	}
	return t.reconvert(ctx, false)
}

// apply patches an index. It merges only where it must, as older gits fail to merge some kinds of
// change that they can apply.
func apply(ctx context.Context, git runner, patch []byte) error {
	if err := git.reading(bytes.NewReader(patch)).run(ctx, "apply", "--cached"); !exitedWith(err, 1) {
		return err
	}
	return merge(ctx, git, patch)
}

func merge(ctx context.Context, git runner, patch []byte) error {
	return conflict(git.reading(bytes.NewReader(patch)).run(ctx, "apply", "--cached", "--3way"))
}
