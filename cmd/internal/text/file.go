package text

import (
	"io"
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

// Tail returns the lines in the last bytes of a file, safe to show, and how many bytes came before.
func Tail(path string, limit int64) (lines []string, before int64, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, 0, err
	}
	defer file.Close()
	before, _ = file.Seek(-limit, io.SeekEnd) // A shorter file is read whole.
	data, _ := io.ReadAll(file)               // What could be read is still worth showing.
	return Lines(string(data)), before, nil
}
