// Package bisectlog reads what `git bisect log` writes, and writes what
// `git bisect replay` reads.
package bisectlog

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

// fixMark is a comment to git. To us it says that the new end is the one that passes.
const fixMark = "# git-culprit: find-fix"

// A Log is a search by its verdicts.
type Log struct {
	// New and Old are the ends that the search started with, if any.
	New                  string
	Old                  []string
	TermOld, TermNew     string
	FindFix, FirstParent bool
	NoCheckout           bool
	Paths                []string
	Entries              []Entry
	// Culprit, if it has a Rev, is written as a comment.
	Culprit Entry
	// Unread lists the lines that speak of a verdict and were not taken for one.
	Unread []int
}

// An Entry is one verdict.
type Entry struct {
	Term, Rev string
	// Subject is only written, and Line only read.
	Subject string
	Line    int
}

// String writes the log. It leaves out the paths, which git would take as a filter.
func (log *Log) String() string {
	var out strings.Builder
	if log.FindFix {
		out.WriteString(fixMark + "\n")
	}
	var args []string
	if log.TermOld != "" {
		args = append(args, "--term-old="+log.TermOld, "--term-new="+log.TermNew)
	}
	if log.FirstParent {
		args = append(args, "--first-parent")
	}
	if log.NoCheckout {
		args = append(args, "--no-checkout")
	}
	if log.New != "" {
		args = append(append(args, log.New), log.Old...)
	}
	out.WriteString("git bisect start")
	for _, arg := range args {
		out.WriteString(" '" + arg + "'") // Git wants every word quoted.
	}
	out.WriteString("\n")
	for _, e := range log.Entries {
		fmt.Fprintf(&out, "# %s: [%s] %s\ngit bisect %[1]s %[2]s\n", e.Term, e.Rev, text.Line(e.Subject))
	}
	if c := log.Culprit; c.Rev != "" {
		fmt.Fprintf(&out, "# first %s commit: [%s] %s\n", cmp.Or(log.TermNew, "bad"), c.Rev, text.Line(c.Subject))
	}
	return out.String()
}
