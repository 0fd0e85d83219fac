package testlog

import (
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/scan"
)

// Details collects what a runner says about one failing test: the first lines and the last
// few. A nil one ignores everything.
type Details struct {
	// At, Lines and InSetup are as in [state.Test].
	At      string
	Lines   []string
	InSetup bool

	// telling says that Lines holds only the lines of a program that speak of a failure.
	telling bool
}

const (
	firstDetails = 6
	lastDetails  = 3
)

// Add takes a line of the failure's message.
func (d *Details) Add(line string) {
	if d == nil || scan.Content(line) == "" {
		return
	}
	if len(d.Lines) == firstDetails+lastDetails {
		d.Lines = slices.Delete(d.Lines, firstDetails, firstDetails+1)
	}
	d.Lines = append(d.Lines, strings.Clone(line[:min(len(line), scan.MaxShown+1)]))
}

// Locate takes the place that a line names, unless one is known.
func (d *Details) Locate(line string) {
	if d != nil && d.At == "" {
		d.At = scan.Place(line)
	}
}

// AddError takes a line of an error whose message ends where its stack starts.
func (d *Details) AddError(line string) {
	switch content := scan.Content(line); {
	case d == nil:
	case scan.HasPrefix(content, "at ", "❯ "):
		d.Locate(content)
	case d.At == "" && !scan.IsCodeFrame(content):
		d.Add(line)
	}
}

// AddOutput takes a line that a test printed which is a program of its own. Such output may be
// long, so once a line speaks of a failure, only lines like it are kept.
func (r *Recorder) AddOutput(d *Details, line string) {
	if d == nil || scan.Content(line) == "" {
		return
	}
	tells := r.log.Tells(line)
	if tells && !d.telling {
		d.telling = true
		d.Lines = nil
	}
	if tells || !d.telling {
		d.Add(line)
	}
}
