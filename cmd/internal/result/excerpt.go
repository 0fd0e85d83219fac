package result

import (
	"io"
	"os"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

const (
	excerptLines = 12
	excerptBytes = 16 << 10
	excerptWidth = 400
)

// Shown returns the commit whose output shows what a search found, or "".
func Shown(s *state.Session) string {
	if c := s.Standing.Culprit; c != nil {
		return c.Commit
	}
	return s.Standing.Witness
}

func (d description) addExcerpt() {
	run, ok := d.excerpted()
	if !ok {
		return
	}
	excerpt := &Excerpt{Commit: run.Commit}
	excerpt.WithChanges = d.session.Standing.Uncommitted != nil && (run.Facts.Variant != "" || run.Facts.Hunks != "")
	e := run.Facts.Evidence
	if e != nil && e.Stopped && !d.settings.OutputChanges {
		excerpt.Lines = linesOf(e, d.followedTests())
		excerpt.Signal = e.Signal
	}
	if len(excerpt.Lines) == 0 {
		excerpt.Lines = append([]string{}, tail(outputFile(d.repo, d.session, run.Facts.Output))...)
	}
	if len(excerpt.Lines) > 0 || excerpt.Signal != "" {
		d.result.Excerpt = excerpt
	}
}

// Where names the code that printed the excerpt, given how to show its commit.
func (e *Excerpt) Where(commit string) string {
	if e.WithChanges {
		return commit + " with your changes"
	}
	return commit
}

// followedTests names the tests that the result is about.
func (d description) followedTests() []string {
	switch r := d.result; {
	case r.Culprit != nil:
		return r.Culprit.Tests
	case r.Failure != nil:
		return r.Failure.Tests
	}
	return nil
}

// excerpted picks the run whose output shows the failure, or why there is no answer.
func (d description) excerpted() (ledger.Run, bool) {
	switch st := &d.session.Standing; {
	case st.Status == state.Open || st.Culprit != nil && d.settings.Metric != "":
		return ledger.Run{}, false
	case d.result.Explanation != nil && d.session.Explanation.Output != "":
		return d.runs.Named(d.session.Explanation.Output)
	case len(st.Findings) > 0:
		return d.runs.Named(st.Findings[0].Run)
	case st.Culprit != nil && d.settings.FindFix:
		return d.runs.BestOutput(st.Culprit.Parent)
	case st.Status == state.Ambiguous:
		return d.runs.Counting().Unaltered().With(bisect.Skip).Last()
	}
	return d.runs.BestOutput(Shown(d.session))
}

// tail returns the last lines of an output file, safe to show.
func tail(path string) []string {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	_, _ = file.Seek(-excerptBytes, io.SeekEnd) // A shorter file is read whole.
	data, _ := io.ReadAll(file)
	lines := text.Lines(string(data))
	lines = lines[max(0, len(lines)-excerptLines):]
	for i, line := range lines {
		if runes := []rune(line); len(runes) > excerptWidth {
			lines[i] = string(runes[:excerptWidth]) + "..."
		}
	}
	return lines
}

// WithSignal returns the lines, and after them one for the signal if there was any.
func (e *Excerpt) WithSignal() []string {
	if e.Signal == "" {
		return e.Lines
	}
	return append(slices.Clone(e.Lines), "Ended by "+e.Signal)
}
