package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const attributeFiles = ":(top,glob)**/.gitattributes"

// conversions are the attributes that make a file differ from its blob.
var conversions = []string{"text", "crlf", "eol", "ident", "filter", "working-tree-encoding"}

// stampFile, in a tree's git folder, holds the index entries of the attribute files
// that its files were written under. Without it there were none.
const stampFile = "culprit-attributes"

// haveSameAttributes reports that two commits are known to have the same attribute files.
func (t *Tree) haveSameAttributes(ctx context.Context, a, b string) bool {
	if a == b {
		return true
	}
	differing, err := t.git.bytes(ctx, "diff-tree", "-r", "--name-only", a, b, "--", attributeFiles)
	return err == nil && len(differing) == 0
}

// reconvert writes again the files whose conversions have changed. Git only writes
// those whose blob has, so what a probe sees would depend on the probes before it.
// With written set, all files are known to be new.
func (t *Tree) reconvert(ctx context.Context, written bool) error {
	now, err := t.git.bytes(ctx, "ls-files", "-z", "--stage", "--", attributeFiles)
	if err != nil {
		return err
	}
	stamp := filepath.Join(t.GitDir, stampFile)
	before, err := os.ReadFile(stamp)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if slices.Equal(before, now) {
		return nil
	}
	if !written {
		stale, err := t.convertedOtherwise(ctx, string(before))
		if err == nil {
			err = t.rewrite(ctx, stale)
		}
		if err != nil {
			return err
		}
	}
	return os.WriteFile(stamp, now, 0o666)
}

// convertedOtherwise lists the tracked paths that the attribute files in entries
// convert differently from those in the index.
func (t *Tree) convertedOtherwise(ctx context.Context, entries string) ([]string, error) {
	index := filepath.Join(t.GitDir, stampFile+".index")
	defer os.Remove(index)
	if err := errors.Join(os.RemoveAll(index), os.RemoveAll(index+".lock")); err != nil {
		return nil, err
	}
	earlier := t.git.withEnv("GIT_INDEX_FILE=" + index)
	if err := earlier.reading(strings.NewReader(entries)).run(ctx, "update-index", "-z", "--index-info"); err != nil {
		return nil, err
	}
	paths, err := t.git.bytes(ctx, "ls-files", "-z")
	if err != nil {
		return nil, err
	}
	// Each answer is a path, an attribute and its value.
	var answers [2][]string
	for i, git := range []runner{earlier, t.git} {
		args := append([]string{"check-attr", "--cached", "-z", "--stdin"}, conversions...)
		if answers[i], err = git.reading(strings.NewReader(string(paths))).split(ctx, "\x00", args...); err != nil {
			return nil, err
		}
	}
	var stale []string
	for i := 2; i < min(len(answers[0]), len(answers[1])); i += 3 {
		if answers[0][i] != answers[1][i] {
			stale = append(stale, answers[1][i-2])
		}
	}
	return slices.Compact(stale), nil
}

// rewrite checks files out again. They are deleted first, as git passes over a file
// that looks unchanged.
func (t *Tree) rewrite(ctx context.Context, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	root, err := os.OpenRoot(t.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, path := range paths {
		if info, err := root.Lstat(path); err == nil && info.Mode().IsRegular() {
			if err := root.Remove(path); err != nil {
				return err
			}
		}
	}
	git := t.git
	git.strict = true
	return git.run(ctx, "checkout-index", "--all", "--force", "--index")
}
