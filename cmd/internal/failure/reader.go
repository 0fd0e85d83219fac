// Package failure reads a check's output, to tell one failure from another.
//
// A [Reader] splits the output into lines and shows each to three kinds of
// listener. One parser for each test runner notes which tests passed and failed,
// which [StatusOf] looks up. The signature keeps the lines that may tell what went
// wrong when no test is named, which [Same] compares. The sketch stands for the whole
// output, which [OutputDistance] compares. Each keeps a bounded amount, and together
// they make a [state.Evidence].
package failure

import (
	"bytes"
	"path/filepath"
	"strings"

	"github.com/git-culprit/git-culprit/state"
)

// maxLine is how much of a line is parsed. The rest counts only for the sketch.
const maxLine = 8 << 10

// A parser reads the output of one test runner. It sees every line, without colours
// and trailing spaces, so it must pass over those of other programs quickly.
type parser interface {
	read(line string)
	// end is called after the last line.
	end()
}

// A Reader takes output of any size in bounded memory.
type Reader struct {
	roots []string // ways to spell the checkout's folder

	pending   []byte // the line so far
	continued bool   // pending is not the start of its line
	afterCR   bool
	previous  string
	repeats   int

	results   *results
	goTest    *goParser
	parsers   []parser
	signature *signature
	sketch    *sketch
	evidence  *state.Evidence
}

// NewReader returns a Reader that knows of no checkout.
func NewReader() *Reader { return NewReaderAt("") }

// NewReaderAt returns a Reader for a check that runs in the checkout at root. Paths
// into that folder are read as relative ones, so they are alike in all worktrees.
func NewReaderAt(root string) *Reader {
	all := &results{}
	r := &Reader{results: all, goTest: newGoParser(all), signature: newSignature(), sketch: newSketch()}
	r.parsers = []parser{
		r.goTest, newPytestParser(all), newUnittestParser(all), newJestParser(all), newVitestParser(all),
		newMochaParser(all), newNodeParser(all), newTAPParser(all), newCargoParser(all), newCTestParser(all),
	}
	if root == "" {
		return r
	}
	// The resolved path comes first, as on macOS the other is its tail.
	if resolved, err := filepath.EvalSymlinks(root); err == nil && resolved != root {
		r.roots = append(r.roots, resolved)
	}
	r.roots = append(r.roots, root)
	if slashed := filepath.ToSlash(root); slashed != root {
		r.roots = append(r.roots, slashed)
	}
	return r
}

// Write never fails. A carriage return ends a line too, as progress bars use it so.
func (r *Reader) Write(p []byte) (int, error) {
	size := len(p)
	for len(p) > 0 {
		if r.afterCR && p[0] == '\n' {
			p = p[1:]
		}
		r.afterCR = false
		room := p[:min(len(p), maxLine-len(r.pending))]
		end := lineEnd(room)
		if end < 0 {
			r.pending = append(r.pending, room...)
			p = p[len(room):]
			if len(r.pending) == maxLine {
				r.takePiece()
			}
			continue
		}
		r.pending = append(r.pending, p[:end]...)
		r.afterCR = p[end] == '\r'
		p = p[end+1:]
		r.takeLine()
	}
	return size, nil
}

func lineEnd(p []byte) int {
	end := bytes.IndexByte(p, '\n')
	if end >= 0 {
		p = p[:end]
	}
	if early := bytes.IndexByte(p, '\r'); early >= 0 {
		return early
	}
	return end
}

// takePiece deals with the start of a line that is too long. It cuts between words,
// so that a time or a path stays whole.
func (r *Reader) takePiece() {
	cut := maxLine/2 + bytes.LastIndexAny(r.pending[maxLine/2:], " \t,") + 1
	if cut == maxLine/2 {
		cut = maxLine
	}
	piece := r.clean(string(r.pending[:cut]))
	r.sketch.add(piece)
	if !r.continued {
		r.parse(piece)
	}
	r.continued = true
	r.pending = r.pending[:copy(r.pending, r.pending[cut:])]
}

func (r *Reader) takeLine() {
	raw := r.pending
	r.pending = r.pending[:0]
	if !r.continued && string(raw) == r.previous {
		r.repeats++
	} else {
		r.repeats = 0
		r.previous = string(raw)
	}
	// A flood of one line tells nothing new.
	if r.repeats > 2 {
		r.sketch.repeatLine()
		return
	}
	line := strings.TrimRight(r.clean(r.previous), " \t")
	r.sketch.add(line)
	r.sketch.endLine()
	if !r.continued {
		r.parse(line)
	}
	r.continued = false
}

func (r *Reader) parse(line string) {
	if output, isEvent := r.goTest.readEvent(line); isEvent {
		r.signature.add(output)
		return
	}
	r.results.readCommand(line)
	r.signature.add(line)
	for _, p := range r.parsers {
		p.read(line)
	}
}

// clean removes colours, a byte order mark and the checkout's folder.
func (r *Reader) clean(line string) string {
	line = withoutEscapes(strings.TrimPrefix(line, "\ufeff"))
	for _, root := range r.roots {
		if !strings.Contains(line, root) {
			continue
		}
		for _, prefix := range []string{"file://" + root + "/", root + "/", root + `\`} {
			line = strings.ReplaceAll(line, prefix, "")
		}
		line = strings.ReplaceAll(line, root, ".")
	}
	return line
}

// Evidence returns what the output showed. Nothing may be written afterwards.
func (r *Reader) Evidence() *state.Evidence {
	if r.evidence != nil {
		return r.evidence
	}
	if len(r.pending) > 0 {
		r.takeLine()
	}
	for _, p := range r.parsers {
		p.end()
	}
	e := &state.Evidence{Signature: r.signature.stored(), Sketch: r.sketch.stored(), Signal: r.signature.signal}
	r.results.store(e)
	// A failing test may well print a compiler's message, or an ImportError.
	e.Unbuilt = r.results.unbuilt || r.signature.sawBuildError() && len(e.Failed) == 0
	e.Stopped = e.Unbuilt || len(e.Failed) > 0
	if e.Unbuilt {
		e.ErrorFiles = r.signature.files.named
	}
	e.Lines = ExcerptOf(e.Failed)
	if len(e.Lines) == 0 {
		e.Lines = r.signature.excerpt.lines()
	}
	r.evidence = e
	return e
}
