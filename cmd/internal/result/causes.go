package result

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

// A CauseInWords is a cause as every face shows it. Its texts hold names from the repository and
// from package indexes.
type CauseInWords struct {
	Headline string
	Facts    []CauseFact
}

// A CauseFact has a short label. If IsCommand is set, its text is one to paste.
type CauseFact struct {
	Label, Text string
	IsCommand   bool
}

func (w *CauseInWords) say(label, format string, args ...any) {
	w.Facts = append(w.Facts, CauseFact{Label: label, Text: fmt.Sprintf(format, args...)})
}

func (w *CauseInWords) offer(label, command string) {
	if command != "" {
		w.Facts = append(w.Facts, CauseFact{Label: label, Text: command, IsCommand: true})
	}
}

// CausesInWords describes the result's causes.
func (r *Result) CausesInWords() (all []CauseInWords) {
	for _, c := range r.Causes {
		var w CauseInWords
		proof := func(with, without string) {
			a, b := c.Proof.With, c.Proof.Without
			w.say("Proof", "%s fails %s (%d of %s), and passes %s (%d of %d)",
				r.nameOf(c.Commit), with, a.Failures, text.Count(a.Runs, "run"), without, b.Runs-b.Failures, b.Runs)
		}
		switch c.Kind {
		case state.PackageCause:
			w.Headline = c.Name + " " + c.Bad
			proof("with "+w.Headline, "with "+c.Good)
			w.addPackage(c)
		case state.TestOrderCause:
			w.Headline = "the order of tests: " + c.Test + " fails after " + cmp.Or(text.List(c.After), "others")
			proof("with those tests first", "with that test alone")
			if len(c.After) == 0 {
				w.offer("Find them", "git culprit explain")
			}
		case state.ClockCause:
			w.Headline = "the date, since " + c.Since
			proof("on that day", "on the day before")
		}
		all = append(all, w)
	}
	return all
}

func (w *CauseInWords) addPackage(c state.RootCause) {
	if c.Published != "" {
		w.Headline += ", published " + c.Published
	}
	if len(c.With) > 0 {
		w.Headline += ", together with " + text.List(c.With)
	}
	if len(c.Untested) > 0 {
		w.say("Or", "%s, which could not be tested", strings.Join(c.Untested, ", "))
	}
	if c.Via != "" {
		w.say("Via", "%s", c.Via)
	}
	w.offer("Pin it", c.Pin)
	w.offer("Search", c.Search)
}

// nameOf returns what the user called a commit, or else its short hash.
func (r *Result) nameOf(commit string) string {
	if commit == state.NotCommitted {
		return "your checkout"
	}
	if commit == r.Bad {
		ends := strings.Split(r.Range, "..")
		return ends[len(ends)-1]
	}
	return text.Short(commit)
}

// blameCauses says that something other than a commit is to blame.
func (d description) blameCauses() {
	var headlines []string
	for _, w := range d.result.CausesInWords() {
		headlines = append(headlines, w.Headline)
	}
	d.message("No commit is to blame. The cause is %s.", strings.Join(headlines, "; "))
}
