package text

import (
	"os"

	"github.com/git-culprit/git-culprit/worktree/files"
)

// OfFile returns a regular file's text with plain newlines, or "" if it has none to give.
func OfFile(abs string) string {
	if info, err := os.Stat(abs); err != nil || !info.Mode().IsRegular() || files.IsCompiled(abs) {
		return ""
	}
	content, err := ReadFile(abs, files.MaxText)
	if err != nil {
		return ""
	}
	return Unix(Decode(content))
}
