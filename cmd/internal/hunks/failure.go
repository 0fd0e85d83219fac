package hunks

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

var (
	// alarm matches lines that speak of a failure.
	alarm = regexp.MustCompile(`(?i)\b(fail\w*|\w*error|\w*exception|panic\w*|fatal|abort\w*|assert\w*|not ok|` +
		`segmentation|mismatch\w*|wrong|got|want\w*|(un)?expected|actual)\b`)
	// comparison matches lines in which small numbers are the point.
	comparison = regexp.MustCompile(`(?i)\b(got|want\w*|expected|actual|assert\w*)\b`)
	// unbuilt matches what compilers, linkers and loaders say about unfinished code.
	unbuilt = regexp.MustCompile(strings.Join([]string{
		`^\S+\.go:\d+:\d+: `, `\[(build|setup) failed\]`, // Go
		`^\S+:\d+(:\d+)?: (fatal )?error: `, `undefined reference to|multiple definition of|[Uu]ndefined symbols?\b`, // C, Java
		`ld returned \d+ exit status|linker command failed|No rule to make target`,
		`^error\[E\d+\]|^error: could not compile`, `\berror (TS|CS|C|LNK)\d{4}\b`, `COMPILATION ERROR|Compilation (failed|error)`,
		`\b(Syntax|Indentation|Import|ModuleNotFound|Name|Reference|Load)Error\b|Cannot find module`,
	}, "|"))

	// crash matches the name of an exception, or a sign of a crash.
	crash = regexp.MustCompile(`\b[A-Z]\w*(Error|Exception)\b|^panic:|\bpanicked\b|Segmentation fault`)

	// volatile matches what differs between two runs that fail alike: folders, hashes
	// and addresses, line numbers, times, and long numbers such as ports.
	volatile = regexp.MustCompile(`(^|[\s"'(=])([A-Z]:)?[/\\][^\s:]*|\b(0x[[:xdigit:]]+|[[:xdigit:]]{7,})\b|(:|\bline )\d+|` +
		`\b\d[\d.]* ?(ns|µs|us|ms|s|seconds?)\b|\d{4,}(-\d+-\d+.\d+)?`)
	number = regexp.MustCompile(`\b\d[\d.,]*`)
)

// maxLine is how much of a line is compared.
const maxLine = 500

// A Failure is the way that a check fails on some code.
type Failure struct {
	exitCodes map[int]bool
	// known holds all lines seen so far. Telling lines are those that every failing
	// run printed and no passing one, and alarms those of them that speak of failure.
	known, telling, alarms gist
}

// A gist is a set of lines without their volatile parts. The value says whether the
// line shows that code did not build.
type gist map[string]bool

func gistOf(output string) gist {
	g := gist{}
	for line := range strings.Lines(output) {
		line = strings.TrimSpace(text.Line(line[:min(len(line), maxLine)]))
		key := volatile.ReplaceAllString(line, "#")
		if !comparison.MatchString(key) {
			key = number.ReplaceAllString(key, "#")
		}
		key = strings.Join(strings.Fields(key), " ")
		if _, seen := g[key]; !seen && key != "" {
			g[key] = unbuilt.MatchString(line)
		}
	}
	return g
}

func (g gist) has(line string) bool {
	_, ok := g[line]
	return ok
}

// A Run is one run of the check.
type Run struct {
	ExitCode int
	Output   string
}

// NewFailure learns a failure from runs that showed it and from runs that passed.
func NewFailure(failing, passing []Run) *Failure {
	f := &Failure{exitCodes: map[int]bool{}, known: gist{}, telling: gist{}, alarms: gist{}}
	for i, run := range failing {
		g := gistOf(run.Output)
		if f.exitCodes[run.ExitCode] = true; i == 0 {
			f.telling = g
		}
		maps.DeleteFunc(f.telling, func(line string, _ bool) bool { return !g.has(line) })
		maps.Copy(f.known, g)
	}
	for _, run := range passing {
		g := gistOf(run.Output)
		maps.DeleteFunc(f.telling, func(line string, _ bool) bool { return g.has(line) })
		maps.Copy(f.known, g)
	}
	for line, isUnbuilt := range f.telling {
		if isUnbuilt || alarm.MatchString(line) {
			f.alarms[line] = isUnbuilt
		}
	}
	return f
}

// Unbuilt reports whether a run shows a build error that is no part of the failure.
func (f *Failure) Unbuilt(run Run) bool { return f.unbuilt(gistOf(run.Output)) }

func (f *Failure) unbuilt(g gist) bool {
	for line, isUnbuilt := range g {
		if isUnbuilt && !f.known.has(line) {
			return true
		}
	}
	return false
}

// Crashes reports whether a run shows a kind of crash that is no part of the failure.
func (f *Failure) Crashes(run Run) bool {
	known := f.known.crashes()
	return slices.ContainsFunc(gistOf(run.Output).crashes(), func(kind string) bool { return !slices.Contains(known, kind) })
}

func (g gist) crashes() (kinds []string) {
	for line := range g {
		kinds = append(kinds, crash.FindAllString(line, -1)...)
	}
	return slices.Compact(slices.Sorted(slices.Values(kinds)))
}

// Matches reports whether a run that failed did so in this way. A wrong no only
// keeps more hunks than are needed, where a wrong yes blames the wrong ones.
func (f *Failure) Matches(run Run) bool {
	g := gistOf(run.Output)
	if len(f.exitCodes) > 0 && !f.exitCodes[run.ExitCode] || f.unbuilt(g) {
		return false
	}
	shared := func(lines gist) (n int) {
		for line := range lines {
			if g.has(line) {
				n++
			}
		}
		return n
	}
	if len(f.alarms) > 0 {
		return shared(f.alarms) >= len(f.alarms)-len(f.alarms)/10
	}
	for line := range g {
		if !f.known.has(line) && alarm.MatchString(line) && len(f.exitCodes) > 0 {
			return false
		}
	}
	return 2*shared(f.telling) >= len(f.telling)
}
