package render

import (
	"bytes"
	"fmt"
	"io"
	"strings"
)

// maxEchoLine is where a line of a check's output is broken if it has no end.
const maxEchoLine = 64 << 10

// Output returns a writer that shows a check's output, if verbose.
func (p *Progress) Output(slot int) io.WriteCloser {
	if !p.verbose {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	e := &echo{progress: p}
	if p.session.Settings.Jobs > 1 {
		e.prefix = p.style.paint(dim, fmt.Sprintf("[%d] ", slot))
	}
	return e
}

// echo passes output on by whole lines, so that slots do not garble each other.
type echo struct {
	progress *Progress
	prefix   string
	rest     []byte
}

func (e *echo) Write(p []byte) (int, error) {
	e.rest = append(e.rest, p...)
	if end := bytes.LastIndexByte(e.rest, '\n') + 1; end > 0 {
		e.flush(end)
	} else if len(e.rest) > maxEchoLine {
		e.flush(len(e.rest))
	}
	return len(p), nil
}

func (e *echo) flush(end int) {
	var out strings.Builder
	for line := range bytes.Lines(e.rest[:end]) {
		out.WriteString(e.prefix + strings.TrimSuffix(string(line), "\n") + "\n")
	}
	e.rest = append(e.rest[:0], e.rest[end:]...)
	e.progress.mu.Lock()
	defer e.progress.mu.Unlock()
	e.progress.show(out.String())
}

func (e *echo) Close() error {
	e.flush(len(e.rest))
	return nil
}
