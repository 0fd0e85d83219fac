package result

import (
	"io"
	"os"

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
	if lines := tail(outputFile(d.repo, d.session, run.Facts.Output)); len(lines) > 0 {
		d.result.Excerpt = &Excerpt{Commit: run.Commit, Lines: lines}
	}
}

// excerpted picks the run whose output shows the failure, or why there is no answer.
func (d description) excerpted() (ledger.Run, bool) {
	switch st := &d.session.Standing; {
	case st.Status == state.Open || st.Culprit != nil && d.settings.Metric != "":
		return ledger.Run{}, false
	case st.Culprit != nil && d.settings.FindFix:
		return d.runs.BestOutput(st.Culprit.Parent)
	case st.Status == state.Ambiguous:
		return d.runs.Counting().With(bisect.Skip).Last()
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
