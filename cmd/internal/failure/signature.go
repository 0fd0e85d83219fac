package failure

import (
	"cmp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/scan"
	"github.com/git-culprit/git-culprit/state"
)

const (
	// Of each rank, the first keptLines distinct lines are kept, and as many of the last.
	keptLines = 192
	// Of those, the first and the last keptTexts are stored as text too.
	keptTexts = 10
	// A key has the line's rank in its top bits, and a hash of its gist below.
	rankShift = 30
)

func keyOf(r rank, gist string) uint32 { return uint32(r)<<rankShift | hashOf(gist)>>(32-rankShift) }

func rankOf(key uint32) rank { return rank(key >> rankShift) }

// A signature collects the lines that may tell one failure from another.
type signature struct {
	byRank [ranks]endLines
	kept   map[uint32]bool
	count  int
	// alarms counts the lines that announce a failure, and tallied is the most that one line has counted.
	alarms, tallied int
	// plainShapes holds the shapes of plain lines that have been seen.
	plainShapes [1024]uint32

	// Of a stack trace only the innermost frame counts, as callers come and go.
	sawFrame  bool
	lastFrame []string // of a traceback, which has that one last

	signal  string
	files   errorFiles
	excerpt excerpt
}

// endLines holds the first lines of a rank, and a ring of the last.
type endLines struct {
	first, last []keptLine
	oldest      int
}

type keptLine struct {
	key    uint32
	number int
	text   string
}

func newSignature() *signature { return &signature{kept: map[uint32]bool{}} }

func (s *signature) add(line string) {
	if strings.Contains(line, "...") {
		line = line[len(marksBefore.FindString(line)):]
	}
	line, isAnimated := withoutSpinner(line[:min(len(line), 2*scan.MaxShown)])
	content := scan.Content(line)
	if content == "" {
		return
	}
	// Logs repeat a few lines with other numbers, and ranking each is slow.
	shape := shapeOf(line)
	known := &s.plainShapes[shape%uint32(len(s.plainShapes))]
	if *known == shape && len(s.lastFrame) == 0 {
		s.sawFrame = false
		s.files.remember(line)
		s.excerpt.add(line, plain, true)
		return
	}
	unbuilt := IsBuildError(line)
	s.files.read(line, unbuilt)
	if s.readTraceback(line, content) && !unbuilt {
		s.excerpt.add(line, plain, true)
		return
	}
	if isFrame(line, content) && !unbuilt {
		isInnermost := !s.sawFrame && !isRuntimeFrame(line)
		if isInnermost {
			s.sawFrame = true
			function, _, _ := strings.Cut(content, "(")
			s.keep(plain, gistOf(function, false), line)
			s.excerpt.add(line, plain, true)
		}
		return
	}
	s.sawFrame = false

	if signal := signalIn(content); signal != "" {
		s.signal = cmp.Or(s.signal, signal)
		s.keep(alarm, signal, line)
		s.excerpt.add(line, alarm, true)
		return
	}
	r, generic := rankByWords(content)
	// A running count is printed as often as time allows, so only its number tells.
	isCount := r > plain && isTally(content)
	if isCount {
		s.tallied = max(s.tallied, failuresIn(content))
	} else if r == alarm && !isNoise(content) && !isAnimated {
		s.alarms++
	}
	switch {
	case unbuilt:
		r = buildError
	case generic || isNoise(content):
		s.excerpt.add(line, plain, false)
		return
	}
	if r == plain {
		*known = shape
	}
	gist := gistOf(content, r > plain)
	if isCount && !unbuilt {
		r, gist = mention, tallyGist(content)
	}
	s.keep(r, gist, line)
	s.excerpt.add(line, r, true)
}

// shapeOf hashes a line without the numbers that stand by themselves.
func shapeOf(line string) uint32 {
	shape := uint32(2166136261)
	inWord := false
	for i := range len(line) {
		if c := line[i]; inWord || !isDigit(c) {
			shape = (shape ^ uint32(c)) * 16777619
			inWord = isWord(c)
		}
	}
	return shape
}

// readTraceback reports whether a line is a frame of a traceback, or the source under one.
func (s *signature) readTraceback(line, content string) bool {
	switch {
	case scan.HasPrefix(line, shapes().tracebacks...):
		s.lastFrame = append(s.lastFrame[:0], line)
		return true
	case len(s.lastFrame) == 0:
		return false
	case strings.HasPrefix(line, "    "):
		if len(s.lastFrame) == 1 {
			s.lastFrame = append(s.lastFrame, content)
		}
		return true
	}
	innermost := s.lastFrame[len(s.lastFrame)-1]
	s.lastFrame = s.lastFrame[:0]
	// With a bare "AssertionError", the source is all that tells.
	r := plain
	if line == "AssertionError" {
		r = alarm
	}
	s.keep(r, gistOf(innermost, r > plain), innermost)
	return false
}

func (s *signature) keep(r rank, gist, text string) {
	key := keyOf(r, gist)
	if s.kept[key] {
		return
	}
	s.kept[key] = true
	s.count++
	line := keptLine{key: key, number: s.count, text: text}
	switch ends := &s.byRank[r]; {
	case len(ends.first) < keptLines:
		ends.first = append(ends.first, line)
	case len(ends.last) < keptLines:
		ends.last = append(ends.last, line)
	default:
		delete(s.kept, ends.last[ends.oldest].key)
		ends.last[ends.oldest] = line
		ends.oldest = (ends.oldest + 1) % keptLines
	}
}

func (s *signature) sawBuildError() bool { return len(s.byRank[buildError].first) > 0 }

func (e *endLines) all() []keptLine {
	return slices.Concat(e.first, e.last[e.oldest:], e.last[:e.oldest])
}

// inOrder returns the kept lines as they were printed.
func (s *signature) inOrder() (lines []keptLine) {
	for _, ends := range s.byRank {
		lines = append(lines, ends.all()...)
	}
	slices.SortFunc(lines, func(a, b keptLine) int { return a.number - b.number })
	return lines
}

func (s *signature) stored() state.Signature {
	if s.count == 0 {
		return state.Signature{}
	}
	texts := map[uint32]string{}
	for _, ends := range s.byRank {
		lines := ends.all()
		for i, line := range lines {
			if i < keptTexts || i >= len(lines)-keptTexts {
				texts[line.key] = scan.Shown(scan.Content(line.text))
			}
		}
	}
	var keys []uint32
	for _, line := range s.inOrder() {
		keys = append(keys, line.key)
	}
	return state.Signature{Keys: pack(keys), Texts: texts, Alarms: s.alarms + s.tallied}
}
