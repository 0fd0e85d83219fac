package failure

import (
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/scan"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/testlog"
	"github.com/git-culprit/git-culprit/state"
)

const (
	// maxExcerpt is how many lines show a failure.
	maxExcerpt = 12
	// Up to linesBefore and linesAfter are shown around one that reports a failure.
	linesBefore = 2
	linesAfter  = 3
)

// ExcerptOf shows as many failing tests as fit, each with its assertion.
func ExcerptOf(tests []state.Test) []string {
	var lines []string
	for _, t := range tests {
		if len(lines) > 0 && len(lines)+1+len(t.Lines) > maxExcerpt {
			break
		}
		title := "FAIL: " + t.String()
		if t.At != "" {
			title += " (" + t.At + ")"
		}
		lines = append(lines, scan.Shown(title))
		for _, line := range t.Lines {
			lines = append(lines, "    "+line)
		}
	}
	return lines
}

// An excerpt picks the lines that show an unnamed failure: those around the first and
// the last line of the highest rank, or else the last of the output.
type excerpt struct {
	best        rank
	first, last []excerptLine
	wanted      int // how many more lines belong to the last one of the highest rank
	recent      [maxExcerpt]excerptLine
	count       int
}

type excerptLine struct {
	number int
	text   string
	tells  bool
}

// add takes a line. One that tells nothing is shown only beside a build error, where
// it quotes the source, or for lack of anything better.
func (x *excerpt) add(text string, r rank, tells bool) {
	line := excerptLine{number: x.count, text: text, tells: tells}
	switch {
	case r > x.best:
		x.first = append(x.before(r), line)
		x.best = r
		x.last = nil
		x.wanted = linesAfter
	case r == x.best && r > plain && x.last == nil && len(x.first) < maxExcerpt/2:
		x.first = append(append(x.first, x.before(r)...), line)
		x.wanted = linesAfter
	case r == x.best && r > plain:
		x.last = append(x.before(r), line)
		x.wanted = linesAfter
	case x.wanted > 0:
		x.wanted--
		quotesSource := x.best == buildError && (scan.IsCodeFrame(scan.Content(text)) || strings.Contains(text, "--> "))
		if tells || quotesSource {
			x.extend(line)
		}
	}
	x.recent[x.count%maxExcerpt] = line
	x.count++
}

func (x *excerpt) extend(line excerptLine) {
	if x.last != nil {
		x.last = append(x.last, line)
	} else {
		x.first = append(x.first, line)
	}
}

func (x *excerpt) before(r rank) []excerptLine {
	var lines []excerptLine
	for _, line := range x.latest(2 * linesBefore) {
		// Interpreters put the place of a build error before it, and no more belongs to it.
		belongs := r < buildError || scan.Place(line.text) != "" && (x.best < r || scan.Indent(line.text) > 0)
		if line.tells && belongs && !scan.IsCodeFrame(scan.Content(line.text)) {
			lines = append(lines, line)
		}
	}
	return lines[max(0, len(lines)-linesBefore):]
}

func (x *excerpt) latest(n int) []excerptLine {
	var lines []excerptLine
	for i := max(0, x.count-n); i < x.count; i++ {
		lines = append(lines, x.recent[i%maxExcerpt])
	}
	return lines
}

func (x *excerpt) lines() []string {
	chosen := slices.Concat(x.first, x.last)
	if x.best <= mention {
		// A mere mention may be harmless, so the end is shown too.
		if x.last != nil {
			chosen = x.last
		}
		chosen = slices.Concat(chosen, x.latest(max(0, maxExcerpt-len(chosen))))
	}
	slices.SortStableFunc(chosen, func(a, b excerptLine) int { return a.number - b.number })
	chosen = slices.CompactFunc(chosen, func(a, b excerptLine) bool { return a.number == b.number })
	if extra := len(chosen) - maxExcerpt; extra > 0 {
		chosen = slices.Delete(chosen, maxExcerpt/2, maxExcerpt/2+extra)
	}
	var lines []string
	for _, line := range chosen {
		lines = append(lines, scan.Shown(line.text))
	}
	return lines
}

// maxErrorFiles bounds the files that build errors name.
const maxErrorFiles = 50

// errorFiles collects the files in the checkout that build errors name. Compilers
// name one in the error's line or just after it, and interpreters just before.
type errorFiles struct {
	named  []string
	recent [4]string
	count  int
	wanted int // how many more lines may name the last error's file
}

func (f *errorFiles) read(line string, isError bool) {
	switch {
	case isError:
		f.wanted = 0
		found := f.take(line)
		// An ImportError names the module that lacks something, and the line before who needs it.
		for back := 1; back <= min(f.count, len(f.recent)) && strings.Contains(line, "Error"); back++ {
			if before := f.recent[(f.count-back)%len(f.recent)]; scan.Place(before) != "" {
				found = f.take(before)
				break
			}
		}
		if !found {
			f.wanted = 3
		}
	case strings.HasPrefix(scan.Content(line), "--> ") && strings.HasPrefix(f.recent[(f.count+3)%len(f.recent)], "error"):
		f.take(line) // An error without a number has its place under it too.
	case f.wanted > 0:
		f.wanted--
		if scan.Place(line) != "" && f.take(line) {
			f.wanted = 0
		}
	}
	f.remember(line)
}

func (f *errorFiles) remember(line string) {
	f.recent[f.count%len(f.recent)] = line
	f.count++
}

func (f *errorFiles) take(line string) bool {
	file, _, _ := strings.Cut(scan.Place(line), ":")
	if match := shapes().sourceFile.FindStringSubmatch(line); file == "" && match != nil && !scan.IsForeign(match[1]) {
		file = strings.TrimPrefix(match[1], "./")
	}
	if file != "" && len(f.named) < maxErrorFiles && !slices.Contains(f.named, file) {
		f.named = append(f.named, testlog.SafeName(file))
	}
	return file != ""
}
