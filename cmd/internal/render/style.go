// Package render puts results and progress into words for a terminal or a pipe.
// Whatever comes from a repository or a check passes through [text.Line].
package render

import (
	"fmt"
	"io"
	"math"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

// A Style says what an output can show. The zero value is plain text.
type Style struct {
	Color bool
	// Width is the terminal's, or 0 if there is none.
	Width int
}

// StyleOf returns the style for an output, given the color option.
func StyleOf(w io.Writer, color string) Style {
	var s Style
	if f, ok := w.(*os.File); ok && term.IsTerminal(int(f.Fd())) && enableEscapes(f) {
		if s.Width, _, _ = term.GetSize(int(f.Fd())); s.Width <= 0 {
			s.Width = 80
		}
	}
	s.Color = color == "always" || color != "never" && s.Width > 0 && os.Getenv("NO_COLOR") == ""
	return s
}

type color string

const (
	bold   color = "1"
	dim    color = "2"
	red    color = "31"
	green  color = "32"
	yellow color = "33"
	cyan   color = "36"
)

var verdictColors = map[string]color{"good": green, "bad": red, "skip": yellow}

func (s Style) paint(c color, str string) string {
	if !s.Color || str == "" || c == "" {
		return str
	}
	return "\x1b[" + string(c) + "m" + str + "\x1b[m"
}

func (s Style) hash(commit string) string { return s.paint(yellow, text.Short(commit)) }

// fit makes foreign text safe, and cuts it to what a line has left after used
// columns. A pipe gets all of it.
func (s Style) fit(str string, used int) string {
	if s.Width == 0 {
		return text.Line(str)
	}
	return runewidth.Truncate(text.Line(str), max(s.Width-used-1, 8), "…")
}

// commandStart finds where a sentence ends in a command to paste.
var commandStart = regexp.MustCompile(`: (\w+=\S* )*(git|cd) `)

// wrap breaks a sentence that starts at column indent, and indents the rest alike. A command
// at its end is never broken.
func (s Style) wrap(sentence string, indent int) string {
	if at := commandStart.FindStringIndex(sentence); at != nil {
		return s.wrap(sentence[:at[0]+len(":")], indent) + s.toPaste(sentence[at[0]+len(": "):])
	}
	var out strings.Builder
	column := indent
	for i, word := range strings.Split(text.Line(sentence), " ") {
		width := runewidth.StringWidth(word)
		if i > 0 && s.Width > 0 && column+1+width >= s.Width {
			out.WriteString("\n" + strings.Repeat(" ", indent))
			column = indent
		} else if i > 0 {
			out.WriteByte(' ')
			column++
		}
		out.WriteString(word)
		column += width
	}
	return out.String()
}

// Error writes an error as git does.
func (s Style) Error(err error) string {
	return s.paint(red, "error:") + " " + strings.Join(text.Lines(err.Error()), "\n       ") + "\n" + s.Hints(advice.Of(err))
}

// Hints writes each hint, with its command.
func (s Style) Hints(hints []advice.Advice) string {
	var out strings.Builder
	for _, h := range hints {
		out.WriteString(s.paint(yellow, "hint:") + " ")
		if command := h.Paste(); command != "" {
			out.WriteString(s.lead(h.Text) + s.toPaste(command) + "\n")
		} else {
			out.WriteString(text.Line(h.Text) + "\n")
		}
	}
	return out.String()
}

// lead writes the words of a hint before its command. Those that quote a flag or another
// command stay on one line.
func (s Style) lead(words string) string {
	if strings.Contains(words, " --") || strings.Contains(words, "`") {
		return text.Line(words) + ":"
	}
	return s.wrap(words+":", len("hint: "))
}

// toPaste writes a command after the words that lead to it. On a terminal it gets a line of
// its own, however long, to be copied whole. In a pipe both stay one line, for grep and sed.
func (s Style) toPaste(command string) string {
	if s.Width == 0 {
		return " " + text.Line(command)
	}
	return "\n      " + text.Line(command)
}

// Warning writes one warning.
func (s Style) Warning(warning string) string {
	return s.paint(yellow, "warning:") + " " + text.Line(warning) + "\n"
}

// Seconds gives a time as 0.4s, 36s or 4m10s.
func Seconds(seconds float64) string {
	if seconds < 9.95 {
		return fmt.Sprintf("%.1fs", seconds)
	}
	return (time.Duration(math.Round(seconds)) * time.Second).String()
}

// Value gives a measurement of a metric, with its unit if that is known.
func Value(metric string, v float64) string {
	switch size := math.Abs(v); {
	case metric == config.MetricTime && size < 1:
		return fmt.Sprintf("%.3gms", 1000*v)
	case metric == config.MetricTime:
		return fmt.Sprintf("%.4gs", v)
	case metric == config.MetricMemory:
		return fmt.Sprintf("%.1f MiB", v/(1<<20))
	case size >= 1000 && size < 1e15:
		return fmt.Sprintf("%.0f", v)
	}
	return fmt.Sprintf("%.4g", v)
}

// Percent never rounds a belief up to certainty.
func Percent(p float64) string { return fmt.Sprintf("%.1f%%", min(math.Floor(1000*p), 999)/10) }
