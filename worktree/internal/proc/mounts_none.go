//go:build !linux

package proc

import "io/fs"

// CanCopyUp is false, as there are no overlays.
func CanCopyUp(fs.FileInfo) bool { return false }
