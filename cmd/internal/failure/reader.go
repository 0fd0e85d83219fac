// Package failure reads a check's output, to tell one failure from another.
//
// A [Reader] splits the output into lines and shows each to three kinds of
// listener. The parser of each test runner notes which tests passed and failed,
// which [StatusOf] looks up. The signature keeps the lines that may tell what went
// wrong when no test is named, which [Same] compares. The sketch stands for the whole
// output, which [OutputDistance] compares. Each keeps a bounded amount, and together
// they make a [state.Evidence].
package failure

import (
	"bytes"
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/all"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/testlog"
	"github.com/git-culprit/git-culprit/state"
)

// maxLine is how much of a line is parsed. The rest counts only for the sketch.
const maxLine = 8 << 10

// A Reader takes output of any size in bounded memory.
type Reader struct {
	roots []string // ways to spell the checkout's folder

	pending   []byte // the line so far
	continued bool   // pending is not the start of its line
	afterCR   bool
	previous  string
	repeats   int

	log        *testlog.Log
	parsers    []testlog.Parser
	unwrappers []testlog.Unwrapper
	caches     []string
	signature  *signature
	sketch     *sketch
	evidence   *state.Evidence
}

// NewReader returns a Reader for a check that finds the checkout at any of the roots. Paths
// into those are read as relative ones, so they are alike in all worktrees.
func NewReader(roots ...string) *Reader {
	r := &Reader{log: &testlog.Log{Tells: tells}, signature: newSignature(), sketch: newSketch()}
	for _, runner := range all.Runners() {
		if runner.Parser == nil {
			continue
		}
		parser := runner.Parser(r.log.Recorder(runner.Name))
		r.parsers = append(r.parsers, parser)
		if unwrapper, ok := parser.(testlog.Unwrapper); ok {
			r.unwrappers = append(r.unwrappers, unwrapper)
		}
	}
	for _, root := range roots {
		resolved, _ := filepath.EvalSymlinks(root) // A folder that is not there has one spelling.
		r.roots = append(r.roots, resolved, root, filepath.ToSlash(root))
	}
	// One may be part of another: a worktree is in its checkout, and on macOS /tmp is /private/tmp.
	r.roots = slices.DeleteFunc(r.roots, func(root string) bool { return !filepath.IsAbs(root) })
	slices.SortFunc(r.roots, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	r.roots = slices.Compact(r.roots)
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
	r.sketch.add(r.withoutPlace(line))
	r.sketch.endLine()
	if !r.continued {
		r.parse(line)
	}
	r.continued = false
}

func (r *Reader) parse(line string) {
	r.noteCache(line)
	for _, unwrapper := range r.unwrappers {
		if output, isEvent := unwrapper.Unwrap(line); isEvent {
			r.noteCache(output)
			r.signature.add(output)
			return
		}
	}
	r.signature.add(line)
	for _, p := range r.parsers {
		p.Read(line)
	}
}

// warningPlace matches the line number that an interpreter gives with a warning.
var warningPlace = regexp.MustCompile(`^([^\s:]+):\d+(: \w*[Ww]arning: )`)

// withoutPlace takes from a warning of the checkout's own code its line, which moves with any edit above it.
func (r *Reader) withoutPlace(line string) string {
	if !slices.ContainsFunc(r.roots, func(root string) bool { return strings.HasPrefix(r.previous, root) }) {
		return line
	}
	return warningPlace.ReplaceAllString(line, "$1$2")
}

// clean removes colours, a byte order mark and the checkout's folder.
func (r *Reader) clean(line string) string {
	line = text.Plain(strings.TrimPrefix(line, "\ufeff"))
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

// endOutput is called after the last line, and before any report is read.
func (r *Reader) endOutput() {
	if len(r.pending) > 0 {
		r.takeLine()
	}
	for _, p := range r.parsers {
		p.End()
	}
	r.parsers = nil
}

// Evidence returns what the output showed. Nothing may be written afterwards.
func (r *Reader) Evidence() *state.Evidence {
	if r.evidence != nil {
		return r.evidence
	}
	r.endOutput()
	e := &state.Evidence{Signature: r.signature.stored(), Sketch: r.sketch.stored(), Signal: r.signature.signal, Caches: r.caches}
	e.Failed, e.Runs = r.log.Results()
	e.Failed = onceEach(withoutParents(e.Failed))
	markTwins(e.Failed)
	// A failing test may well print a compiler's message, or an error of the loader.
	e.Unbuilt = r.log.Unbuilt || r.signature.sawBuildError() && len(e.Failed) == 0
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
