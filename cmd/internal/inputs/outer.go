package inputs

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/shell"
)

// outerPaths makes absolute the relative paths that lead out of the checkout, such
// as ../test.sh. From a probe worktree they would lead somewhere else.
type outerPaths struct{ root, subdir string }

func (o outerPaths) absolute(name string) (string, bool) {
	if o.root == "" || !strings.HasPrefix(name, "../") || filepath.IsLocal(path.Join(o.subdir, name)) {
		return name, false
	}
	// A folder above the checkout may be what a `cd build` before it undoes.
	abs := filepath.Join(o.root, o.subdir, name)
	if info, err := os.Stat(abs); err != nil || info.IsDir() || strings.HasPrefix(abs, o.root+string(filepath.Separator)) {
		return name, false
	}
	return abs, true
}

func (o outerPaths) inWords(command []string) []string {
	command = slices.Clone(command)
	for i := range command {
		command[i], _ = o.absolute(command[i])
	}
	return command
}

func (o outerPaths) inScript(script string) string {
	hasMoved := false
	return shell.ReplaceInScript(script, func(name, word string) string {
		hasMoved = hasMoved || word == "cd"
		if name == "" && !hasMoved {
			word, _ = o.absolute(word)
		}
		return word
	})
}
