package git

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"
)

// Grafts and replacement refs both give commits other parents. A worker has to see
// the history as we do, or its merges come out differently.

const replaceRefs = "refs/replace/"

// readGrafts returns the grafts in force, each a commit followed by its parents.
func readGrafts(ctx context.Context, git runner) ([][]string, error) {
	path, err := git.text(ctx, "rev-parse", "--path-format=absolute", "--git-path", "info/grafts")
	if err != nil {
		return nil, err
	}
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var grafts [][]string
	for line := range strings.Lines(strings.ToLower(string(content))) {
		// Git passes over comments and lines that it cannot read.
		if hashes := strings.Fields(line); len(hashes) > 0 && checkHashes(hashes) == nil {
			grafts = append(grafts, hashes)
		}
	}
	return grafts, err
}

// replacements returns the replacement refs in force, under their usual names.
func replacements(ctx context.Context, git runner) (map[string]string, error) {
	refs := map[string]string{}
	if _, off := git.getenv("GIT_NO_REPLACE_OBJECTS"); off {
		return refs, nil
	}
	on, err := git.text(ctx, "config", "--type=bool", "--default=true", "core.useReplaceRefs")
	if on != "true" {
		return refs, err
	}
	base, _ := git.getenv("GIT_REPLACE_REF_BASE")
	base = cmp.Or(base, replaceRefs)
	found, err := listRefs(ctx, git, base)
	for name, hash := range found {
		refs[replaceRefs+strings.TrimLeft(strings.TrimPrefix(name, base), "/")] = hash
	}
	return refs, err
}
