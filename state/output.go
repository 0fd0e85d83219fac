package state

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// An output file holds at most 8 MiB: the head, a line about the gap, the tail.
const (
	headSize = 4 << 20
	tailSize = 4<<20 - 128
)

// An Output stores what one probe prints.
type Output struct {
	file  *os.File
	total int64
	tail  []byte // all past the head, or at least the last tailSize of it
}

// CreateOutput starts an output file in [Store.OutputDir].
func (st *Store) CreateOutput(id, commit string) (*Output, error) {
	if err := st.makeDir("output", id); err != nil {
		return nil, fmt.Errorf("keep the output: %w", err)
	}
	file, err := os.CreateTemp(st.OutputDir(id), fmt.Sprintf("%.12s-*.log", commit))
	if err != nil {
		return nil, fmt.Errorf("keep the output: %w", err)
	}
	return &Output{file: file}, nil
}

// Name is the file's name in its folder.
func (o *Output) Name() string { return filepath.Base(o.file.Name()) }

// Size is how many bytes the file has once it is closed, give or take a line.
func (o *Output) Size() int64 { return min(o.total, headSize+tailSize) }

func (o *Output) Write(p []byte) (int, error) {
	size := len(p)
	if o.total < headSize {
		n, err := o.file.Write(p[:min(len(p), int(headSize-o.total))])
		if o.total, p = o.total+int64(n), p[n:]; err != nil {
			return n, err
		}
	}
	for len(p) > 0 {
		n := min(len(p), tailSize-len(o.tail))
		if n > 0 {
			o.tail = append(o.tail, p[:n]...)
		} else {
			n = copy(o.tail[(o.total-headSize)%tailSize:], p)
		}
		o.total, p = o.total+int64(n), p[n:]
	}
	return size, nil
}

// Close writes the tail.
func (o *Output) Close() error {
	var gapErr error
	oldest := int64(0)
	if gap := o.total - headSize - tailSize; gap > 0 {
		_, gapErr = fmt.Fprintf(o.file, "\n[git-culprit left out %d bytes here]\n", gap)
		oldest = gap % tailSize
	}
	_, firstErr := o.file.Write(o.tail[oldest:])
	_, restErr := o.file.Write(o.tail[:oldest])
	o.tail = nil
	return errors.Join(gapErr, firstErr, restErr, o.file.Close())
}

// Remove deletes the closed file of a probe that gave no verdict.
func (o *Output) Remove() error { return os.Remove(o.file.Name()) }
