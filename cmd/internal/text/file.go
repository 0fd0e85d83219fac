package text

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/transform"

	"github.com/git-culprit/git-culprit/worktree/files"

	textunicode "golang.org/x/text/encoding/unicode"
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

// ReadFile reads a file of up to limit bytes.
func ReadFile(path string, limit int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if err == nil && len(data) > limit {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", path, limit>>20)
	}
	return data, err
}

// Decode returns a file's text without a byte order mark, from UTF-8 or UTF-16.
func Decode(data []byte) string {
	// Without a mark the bytes stay as they are. No decoder here fails.
	decoded, _, _ := transform.Bytes(textunicode.BOMOverride(transform.Nop), data)
	return string(decoded)
}

// Unix makes every line end a plain newline.
func Unix(s string) string { return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(s) }
