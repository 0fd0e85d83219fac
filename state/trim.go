package state

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// MaxSessionOutput is how many bytes a session keeps of all that its probes printed.
const MaxSessionOutput = 32 << 20

// shortSizes are what an output file is cut to: all files to the first size, and only if
// that is not enough to the next. The last one fits the longest statistical search.
var shortSizes = []int{64 << 10, 4 << 10, 200}

const cutMark = "\n[git-culprit left out the middle, to limit the session's output]\n"

// TrimOutput cuts the middle out of a session's output files, in the given order, until
// they have at most limit bytes together. It returns how many they have then.
func (st *Store) TrimOutput(id string, names []string, limit int64) (int64, error) {
	sizes := make([]int64, len(names))
	var total int64
	for i, name := range names {
		if info, err := os.Stat(filepath.Join(st.OutputDir(id), name)); err == nil {
			sizes[i] = info.Size()
			total += sizes[i]
		}
	}
	for _, short := range shortSizes {
		for i, name := range names {
			if total <= limit || sizes[i] <= int64(short) {
				continue
			}
			if err := cutMiddle(filepath.Join(st.OutputDir(id), name), short); err != nil {
				return total, fmt.Errorf("shorten the output: %w", err)
			}
			total -= sizes[i] - int64(short)
			sizes[i] = int64(short)
		}
	}
	return total, nil
}

// cutMiddle keeps more of the end, where a failure usually is, than of the start.
func cutMiddle(path string, size int) error {
	data, err := os.ReadFile(path)
	if err != nil || len(data) <= size {
		return err
	}
	head := size / 4
	tail := size - head - len(cutMark)
	return replace(path, slices.Concat(data[:head], []byte(cutMark), data[len(data)-tail:]))
}

// Size returns the bytes in a session's file, its output and its copied files.
func (st *Store) Size(id string) int64 {
	var total int64
	for _, top := range []string{st.path(id), st.OutputDir(id), st.FilesDir(id)} {
		// A file may go while its session runs, and then has no size.
		_ = filepath.WalkDir(top, func(_ string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				if info, err := entry.Info(); err == nil {
					total += info.Size()
				}
			}
			return nil
		})
	}
	return total
}

// Strip deletes a session's copied files, its snapshot of uncommitted changes and what its
// probes printed. Its own file stays,
// and so do the patches among its results. The caller holds the session's lock.
func (st *Store) Strip(id string) error {
	if !idPattern.MatchString(id) {
		return fmt.Errorf("%w: %q", ErrNotFound, id)
	}
	err := os.RemoveAll(st.FilesDir(id))
	entries, _ := os.ReadDir(st.OutputDir(id)) // There is none before the first probe.
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".patch" || entry.Name() == workFile {
			err = errors.Join(err, os.RemoveAll(filepath.Join(st.OutputDir(id), entry.Name())))
		}
	}
	return err
}
