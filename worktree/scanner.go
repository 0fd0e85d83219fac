package worktree

import (
	"bytes"
	"fmt"
	"regexp"
)

const (
	// scanWindow is how much output is matched at once.
	scanWindow = 1 << 20
	// scanOverlap of it is matched again with what follows, so any match up to that
	// long is found wherever it lies.
	scanOverlap = 64 << 10
)

// mountTroubles are the system's words for deleting, renaming or writing what is mounted.
var mountTroubles = []string{"esource busy", "ross-device link", "ead-only file system"}

// A scanner looks through output of any size in fixed memory.
type scanner struct {
	match, capture *regexp.Regexp
	pending        []byte

	matched, sawFullDisk, sawMountTrouble bool
	captured                              string
}

func newScanner(c Check) (*scanner, error) {
	match, err := compile(c.Match)
	if err != nil {
		return nil, err
	}
	capture, err := compile(c.Capture)
	if err == nil && capture != nil && capture.NumSubexp() == 0 {
		err = fmt.Errorf("%q has no group to capture", c.Capture)
	}
	return &scanner{match: match, capture: capture}, err
}

// compile makes ^ and $ match at each line.
func compile(expr string) (*regexp.Regexp, error) {
	if expr == "" {
		return nil, nil
	}
	return regexp.Compile("(?m)" + expr)
}

func (s *scanner) Write(p []byte) (int, error) {
	if s.pending = append(s.pending, p...); len(s.pending) >= scanWindow {
		// Cuts fall between lines where they can, so ^ and $ see no false edges.
		end := len(s.pending)
		if i := bytes.LastIndexByte(s.pending[end-scanOverlap:], '\n'); i >= 0 {
			end += i + 1 - scanOverlap
		}
		s.scan(s.pending[:end])
		start := end - 2*scanOverlap
		start += bytes.IndexByte(s.pending[start:start+scanOverlap], '\n') + 1
		s.pending = s.pending[:copy(s.pending, s.pending[start:])]
	}
	return len(p), nil
}

func (s *scanner) finish() {
	s.scan(s.pending)
	s.pending = s.pending[:0]
}

// restart forgets the matches so far, which were in the build's output.
func (s *scanner) restart() {
	s.finish()
	s.matched, s.captured = false, ""
}

func (s *scanner) scan(text []byte) {
	if bytes.IndexByte(text, '\r') >= 0 {
		text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	}
	s.matched = s.matched || s.match != nil && s.match.Match(text)
	if s.capture != nil {
		if all := s.capture.FindAllSubmatch(text, -1); all != nil {
			s.captured = string(all[len(all)-1][1])
		}
	}
	for _, words := range mountTroubles {
		s.sawMountTrouble = s.sawMountTrouble || bytes.Contains(text, []byte(words))
	}
	s.sawFullDisk = s.sawFullDisk || bytes.Contains(text, []byte("o space left on device"))
}
