// Package report writes a session up for other people, as Markdown or as one HTML
// file that loads nothing. Both show the same sections.
package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/render"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

// The limits keep the Markdown within what an issue takes.
const (
	shownPatchLines = 300
	shownPatchBytes = 30_000
	shownWidth      = 400
)

// A section is a heading with facts, or with lines in a language and perhaps a note after them.
// No string in it has a control character, and each format must still escape them all.
type section struct {
	render.Fact
	Facts          []render.Fact
	Lines          []render.PatchLine
	Language, Note string
}

func writeUp(s *result.Timeline) (sections []section) {
	r := s.Result
	blocks := []render.Block{{Fact: render.Fact{
		Label: "No culprit yet", Text: fmt.Sprintf("The search is not finished: %s left.", text.Count(r.Remaining, "commit")),
	}}}
	if r.Status != state.Open && r.Status != state.Running {
		blocks = render.Outline(r)
	}
	for _, b := range append(blocks, render.HowItWent(r)) {
		sections = append(sections, sectionOf(b))
	}
	sections = append(sections, reproduce(s)...)
	if len(r.Hints) > 0 {
		sections = append(sections, listing("What to try", "text", advice.Lines(r.Hints)))
	}
	return sections
}

func sectionOf(b render.Block) section {
	if b.Patch != "" {
		return patch(b)
	}
	s := section{Fact: toShow(b.Fact), Language: "text"}
	for _, f := range b.Facts {
		if !f.IsLocal {
			s.Facts = append(s.Facts, toShow(f))
		}
	}
	for _, line := range b.Lines {
		s.Lines = append(s.Lines, render.PatchLine{Text: cut(text.Line(line))})
	}
	if b.More > 0 {
		s.Note = fmt.Sprintf("And %s more.", text.Number(b.More))
	}
	return s
}

func cut(s string) string { return text.Clip(s, shownWidth) }

func toShow(f render.Fact) render.Fact {
	f.Commit = text.Short(f.Commit)
	f.Text = text.Line(f.Text)
	if f.IsForeign || f.Commit != "" {
		f.Text = cut(f.Text)
	}
	if f.Commit == "" {
		f.Label = strings.TrimSuffix(f.Label, ":") // A heading's text then stands below it.
	}
	return f
}

func patch(b render.Block) section {
	lines, more := render.PatchLines(b.Patch, shownPatchLines)
	s := section{Fact: b.Fact, Language: "diff"}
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
	} else if shown.String() != b.Patch {
		s.Note = "Some bytes cannot be shown here, so this copy may not apply."
	}
	return s
}

// reproduce says how to see the failure, and how to repeat the search.
func reproduce(s *result.Timeline) (sections []section) {
	add := func(label string, commands ...string) {
		var lines []string
		for _, command := range commands {
			lines = slices.AppendSeq(lines, strings.Lines(command))
		}
		sections = append(sections, listing(label, "sh", lines))
	}
	var enter string
	if s.Subdir != "" {
		enter = "cd " + text.Quote("./"+s.Subdir)
	}
	if c := s.Result.Culprit; s.Retry != "" {
		add("To reproduce it, with the files that the probes were given", enter, s.Retry)
	} else if c != nil && s.Result.Check != "" && c.Onto == "" {
		failing := c.Commit
		if s.Result.FindFix {
			failing = c.Parent
		}
		add("To reproduce it", "git switch --detach "+failing, enter, s.Result.Settings.Build, s.Result.Check)
	}
	if s.Rerun != s.Retry {
		add("To repeat the search", enter, s.Rerun)
	}
	return sections
}

// listing is for lines with commands to paste, so it keeps them whole and with their tabs.
func listing(label, language string, lines []string) section {
	s := section{Fact: render.Fact{Label: label}, Language: language}
	for _, line := range lines {
		s.Lines = append(s.Lines, render.PatchLine{Text: render.Code(line)})
	}
	return s
}
