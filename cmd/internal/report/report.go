// Package report writes a session up for other people, as Markdown or as one HTML
// file that loads nothing. Both show the same [writeUp].
package report

import (
	"fmt"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/render"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

// The limits keep the Markdown within what an issue takes.
const (
	shownFiles, shownCommits = 20, 10
	shownPatchLines          = 300
	shownPatchBytes          = 30_000
	shownWidth               = 400
)

// A writeUp is what a report says. No string in it has a control character, and
// each format must still escape them all.
type writeUp struct {
	// Title is followed by the Culprit, if there is one, and Lead is a sentence.
	Title, Lead string
	Culprit     *render.Fact
	Facts       []render.Fact
	Sections    []section
}

// A section has a block of lines in a language, and perhaps a note after it.
type section struct {
	Title, Language, Note string
	Lines                 []render.PatchLine
}

func cut(s string) string { return text.Clip(s, shownWidth) }

func (w *writeUp) say(label, words string) { w.add("", render.Fact{Label: label, Text: words}) }

func (w *writeUp) quote(label, code string) {
	w.add("", render.Fact{Label: label, Text: code, IsForeign: true})
}

// add takes facts, and puts a word before their labels.
func (w *writeUp) add(before string, facts ...render.Fact) {
	for _, f := range facts {
		if before != "" {
			f.Label = before + " " + strings.ToLower(f.Label)
		}
		if !f.IsLocal && f.Text+f.Commit != "" {
			w.Facts = append(w.Facts, toShow(f))
		}
	}
}

func toShow(f render.Fact) render.Fact {
	f.Commit = text.Short(f.Commit)
	f.Text = text.Line(f.Text)
	if f.IsForeign || f.Commit != "" {
		f.Text = cut(f.Text)
	}
	return f
}

// list adds a section of plain lines, out of so many in all.
func (w *writeUp) list(title string, lines []string, all int) {
	s := section{Title: title, Language: "text"}
	for _, line := range lines {
		s.Lines = append(s.Lines, render.PatchLine{Text: text.Line(line)})
	}
	if all > len(lines) {
		s.Note = fmt.Sprintf("And %s more.", text.Number(all-len(lines)))
	}
	if len(lines) > 0 {
		w.Sections = append(w.Sections, s)
	}
}

func newWriteUp(s *result.Timeline) *writeUp {
	r := s.Result
	w := &writeUp{Title: "No culprit", Lead: text.Line(r.Message)}
	switch {
	case r.Culprit != nil:
		w.found(r)
	case r.Status == state.Open || r.Status == state.Running:
		w.Title, w.Lead = "No culprit yet", fmt.Sprintf("The search is not finished: %s left.", text.Count(r.Remaining, "commit"))
	}
	w.add("", render.Unproven(r)...)
	for _, cause := range r.Causes {
		w.quote("Cause", result.Headline(cause))
		w.add("", render.AboutCause(r, cause)...)
	}
	w.add("", render.AboutSearch(r)...)
	w.quote("Range", r.Range)
	w.quote("Check", r.Check)
	if r.Failure != nil {
		w.quote("Failure", r.Failure.Summary)
	}
	w.add("", render.SetAside(r)...)
	for _, note := range r.Notes {
		w.say("Note", note)
	}

	var suspects []string
	for _, hash := range r.Suspects[:min(len(r.Suspects), result.ShownSuspects)] {
		suspects = append(suspects, text.Short(hash)+" "+cut(r.Subjects[hash]))
	}
	w.list("Suspects, oldest first", suspects, len(r.Suspects))
	if u := r.Uncommitted; u.AreToBlame() {
		w.patch("The hunks", &result.Explanation{Patch: u.Patch, Parent: r.Bad})
	}
	if r.Excerpt != nil {
		if before := r.Excerpt.Before; before != nil {
			w.list("Output before, on "+text.Short(before.Commit), before.Lines, 0)
		}
		w.list("Output on "+r.Excerpt.Where(text.Short(r.Excerpt.Commit)), r.Excerpt.WithSignal(), 0)
	}
	w.reproduce(s)
	w.list("What to try", advice.Lines(r.Hints), 0)
	return w
}

func (w *writeUp) found(r *result.Result) {
	first := r.Culprit
	w.Title = render.Title(r)
	w.Culprit = new(toShow(render.Fact{Commit: first.Commit, Text: first.Subject}))
	w.quote("Commit", first.Commit)
	w.add("", render.AboutCulprit(r, first)...)
	w.changes(r)
	for _, c := range r.Culprits {
		if c != first {
			w.add("", render.Fact{Label: "Also", Commit: c.Commit, Text: c.Subject})
			w.add("Its", render.AboutCulprit(r, c)...)
			w.patch("The hunks of "+text.Short(c.Commit), c.Explanation)
		}
		for _, m := range r.ExplanationOf(c).Inside() {
			w.quote("Submodule", m.Path)
			w.add("", render.Fact{Label: "Its culprit", Commit: m.Commit, Text: m.Subject})
			w.add("Its", render.AboutCulprit(r, &m.Culprit)...)
			w.patch("The hunks in the submodule", m.Explanation)
		}
	}
	w.say("Search", fmt.Sprintf("%s. %s", text.Count(r.Candidates, "commit"), render.Effort(r)))
}

// changes shows the hunks if they are known, and else the culprit's files.
func (w *writeUp) changes(r *result.Result) {
	if x := r.Explanation; x != nil && x.Patch != "" {
		w.patch("The hunks", x)
	} else {
		var files []string
		for _, c := range r.Culprit.Changes[:min(len(r.Culprit.Changes), shownFiles)] {
			name, size := c.Path, fmt.Sprintf("+%d -%d", c.Added, c.Deleted)
			if c.From != "" {
				name = c.From + " => " + name
			}
			if c.Binary {
				size = "binary"
			}
			files = append(files, cut(name)+" | "+size)
		}
		w.list("Files", files, len(r.Culprit.Changes))
	}
	for _, m := range r.Culprit.Submodules {
		lines := []string{fmt.Sprintf("%s moves %s..%s", m.Path, text.Short(m.From), text.Short(m.To))}
		for _, c := range m.Commits[:min(len(m.Commits), shownCommits)] {
			lines = append(lines, text.Short(c.Commit)+" "+cut(c.Subject))
		}
		w.list("Submodule", lines, 1+len(m.Commits))
	}
}

func (w *writeUp) patch(title string, x *result.Explanation) {
	if x == nil || x.Patch == "" {
		return
	}
	lines, more := render.PatchLines(x.Patch, shownPatchLines)
	s := section{Title: title + ", against " + text.Short(x.Parent), Language: "diff"}
	var shown strings.Builder
	for _, line := range lines {
		if line.Text = cut(line.Text); shown.Len() > shownPatchBytes {
			more++
			continue
		}
		s.Lines = append(s.Lines, line)
		shown.WriteString(line.Text + "\n")
	}
	if more > 0 {
		s.Note = fmt.Sprintf("And %s more.", text.Count(more, "line"))
	} else if shown.String() != x.Patch {
		s.Note = "Some bytes cannot be shown here, so this copy may not apply."
	}
	w.Sections = append(w.Sections, s)
}

// reproduce says how to see the failure, and how to repeat the search.
func (w *writeUp) reproduce(s *result.Timeline) {
	var enter string
	if s.Subdir != "" {
		enter = "cd " + text.Quote("./"+s.Subdir)
	}
	if c := s.Result.Culprit; s.Retry != "" {
		w.commands("To reproduce it, with the files that the probes were given", enter, s.Retry)
	} else if c != nil && s.Result.Check != "" && c.Onto == "" {
		failing := c.Commit
		if s.Result.FindFix {
			failing = c.Parent
		}
		w.commands("To reproduce it", "git switch --detach "+failing, enter, s.Result.Settings.Build, s.Result.Check)
	}
	if s.Rerun != s.Retry {
		w.commands("To repeat the search", enter, s.Rerun)
	}
}

// commands are to be pasted, so their lines and tabs are kept.
func (w *writeUp) commands(title string, commands ...string) {
	s := section{Title: title, Language: "sh"}
	for _, command := range commands {
		for line := range strings.Lines(command) {
			s.Lines = append(s.Lines, render.PatchLine{Text: render.Code(line)})
		}
	}
	w.Sections = append(w.Sections, s)
}
