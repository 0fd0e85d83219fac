package state

import (
	"bytes"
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
	tail  bytes.Buffer // the last tailSize bytes past the head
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
	o.total += int64(len(p))
	o.tail.Write(p)
	o.tail.Next(max(0, o.tail.Len()-tailSize))
	return size, nil
}

// Close writes the tail.
func (o *Output) Close() error {
	var gapErr error
	if gap := o.total - headSize - tailSize; gap > 0 {
		_, gapErr = fmt.Fprintf(o.file, "\n[git-culprit left out %d bytes here]\n", gap)
	}
	_, tailErr := o.tail.WriteTo(o.file)
	o.tail = bytes.Buffer{}
	return errors.Join(gapErr, tailErr, o.file.Close())
}

// Remove deletes the closed file of a probe that gave no verdict.
func (o *Output) Remove() error { return os.Remove(o.file.Name()) }
