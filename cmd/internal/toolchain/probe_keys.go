package toolchain

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// Digest returns a short key for some texts.
func Digest(texts ...string) string {
	sum := sha256.New()
	for _, t := range texts {
		fmt.Fprintf(sum, "%d:%s", len(t), t)
	}
	return fmt.Sprintf("%.10x", sum.Sum(nil))
}

// DigestFiles returns a key for the names and contents of some files in top.
func DigestFiles(top string, names []string) string {
	sum := sha256.New()
	for _, name := range names {
		fmt.Fprintf(sum, "\x00%s\x00", name)
		abs := filepath.Join(top, name)
		if info, err := os.Stat(abs); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if file, err := os.Open(abs); err == nil {
			_, _ = io.Copy(sum, file) // A file that cannot be read counts as changed.
			file.Close()
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}
