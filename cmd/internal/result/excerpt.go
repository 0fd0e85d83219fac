package result

import (
	"errors"
	"strings"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/failure"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

const (
	excerptLines  = 12
	excerptBytes  = 16 << 10
	excerptWidth  = 400
	comparedBytes = 1 << 20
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
	excerpt.WithChanges = d.session.Standing.Uncommitted != nil && run.Facts.ChangesCode()
	e := run.Facts.Evidence
	if e != nil && e.Stopped && !d.settings.OutputChanges {
		excerpt.Lines = linesOf(e, d.followedTests())
		excerpt.Signal = e.Signal
		// A long output may be full of lines that only sound like failures.
		telling := failure.Telling(e, d.runs.With(bisect.Good).Evidence())
		if len(e.Failed) == 0 && len(telling) > 0 && !strings.Contains(strings.Join(excerpt.Lines, "\n"), telling[0]) {
			excerpt.Lines = telling
		}
	}
	if f := d.session.Standing.Failure; f != nil && len(f.Lines) > 0 && run.Sighting == ledger.Shows {
		excerpt.Lines = f.Lines
	}
	if before, ok := d.outputBefore(); ok {
		gone, came := ChangedOutput(d.repo, d.session, before, run)
		excerpt.Before = &Excerpt{Commit: before.Commit, Lines: gone}
		excerpt.Lines = came
	} else if len(excerpt.Lines) == 0 {
		excerpt.Lines = tail(d.repo, d.session, run)
	}
	if len(excerpt.Lines) > 0 || excerpt.Signal != "" || excerpt.Before != nil {
		d.result.Excerpt = excerpt
	}
}

// outputBefore returns a run of the culprit's parent, in a search for changed output.
func (d description) outputBefore() (ledger.Run, bool) {
	c := d.result.Culprit
	if c == nil || !d.settings.OutputChanges || d.settings.FindFix {
		return ledger.Run{}, false
	}
	return d.runs.Counting().Of(c.Parent, c.Onto).With(bisect.Good).Last()
}

// ChangedOutput returns the first of the lines that only one run printed, and of those that
// only another did.
func ChangedOutput(repo *git.Repo, s *state.Session, before, after ledger.Run) (gone, came []string) {
	gone, came = failure.Difference(printed(repo, s, before, comparedBytes), printed(repo, s, after, comparedBytes))
	return toShow(gone[:min(len(gone), excerptLines)]), toShow(came[:min(len(came), excerptLines)])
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
	case len(st.Findings) > 0:
		return d.runs.Named(st.Findings[0].Run)
	case st.Culprit != nil && d.settings.FindFix:
		return d.runs.BestOutput(st.Culprit.Parent)
	case st.Reason == string(state.NotReproduced):
		return d.probeOfWitness()
	case st.Status == state.Ambiguous:
		return d.runs.Counting().Unaltered().With(bisect.Skip).Last()
	}
	return d.runs.BestOutput(Shown(d.session))
}

// Outage is the error for a check that has stopped passing where it passed before, which has just
// set aside the last runs of a session.
func Outage(repo *git.Repo, s *state.Session, setAside int) error {
	message := "what passed before now keeps failing, so something besides the code broke; the last " +
		text.Count(setAside, "run") + " will not count"
	if last, ok := ledger.Read(s).BestOutput(""); ok {
		if lines := tail(repo, s, last); len(lines) > 0 {
			message += "\nthe last output, on " + text.Short(last.Commit) + ":\n  " + strings.Join(lines, "\n  ")
		}
	}
	return advice.With(errors.New(message), "repair what the check needs, such as a server, the network or disk space")
}

// tail returns the last lines that a run printed.
func tail(repo *git.Repo, s *state.Session, run ledger.Run) []string {
	lines := printed(repo, s, run, excerptBytes)
	return toShow(lines[max(0, len(lines)-excerptLines):])
}

// printed returns the end of a run's output, safe to show. That of the set-up and the build is
// left out if the check ran.
func printed(repo *git.Repo, s *state.Session, run ledger.Run, limit int64) []string {
	if e := run.Facts.Evidence; e != nil && e.CheckBytes != nil {
		limit = min(limit, *e.CheckBytes)
	}
	lines, _, _ := text.Tail(outputFile(repo, s, run.Facts.Output), limit) // gc may have deleted it.
	return lines
}

// toShow cuts long lines. It never returns nil, which JSON would show as null.
func toShow(lines []string) []string {
	shown := []string{}
	for _, line := range lines {
		shown = append(shown, text.Clip(line, excerptWidth))
	}
	return shown
}
