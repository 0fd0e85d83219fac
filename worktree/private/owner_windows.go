package private

import "os"

// IsMine reports whether a file exists. Each user has temporary and cache folders of their own.
func IsMine(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
