package render

import (
	"fmt"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

const (
	shownFiles   = 10
	shownCommits = 10
	statWidth    = 20
	labelWidth   = len("  Author  ")
)

// A page collects the lines of one result.
type page struct {
	Style
	strings.Builder
	r *result.Result
}

func (p *page) line(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

func (p *page) field(label, value string) {
	p.line("  %s  %s", p.paint(dim, fmt.Sprintf("%-6s", label)), value)
}

// commit writes a hash and its subject for a line that has used some columns.
func (p *page) commit(hash, subject string, used int) string {
	return p.hash(hash) + " " + p.fit(subject, used+8)
}

// Result writes how a search ended, or how it stands.
func (s Style) Result(r *result.Result) string {
	p := &page{Style: s, r: r}
	switch r.Status {
	case state.Found:
		p.found()
	case state.Open, state.Running:
		p.open()
	case state.Ambiguous, state.Failed:
		p.unfound()
	}
	return p.String()
}

// Status writes a session with all its probes.
func (s Style) Status(r *result.Result) string {
	p := &page{Style: s, r: r}
	p.line("Session %s, %s, %s", p.paint(bold, r.ID), p.fit(r.Range, 30), text.Count(r.Candidates, "commit"))
	if r.Check != "" {
		p.line("Check   %s", p.fit(r.Check, 8))
	}
	for _, probe := range r.Probes {
		p.WriteString(s.probe(probe, r.Settings.Metric, ""))
	}
	for _, note := range r.Notes {
		p.line("%s", p.paint(cyan, p.wrap(note, 0)))
	}
	return p.String() + "\n" + s.Result(r)
}

func (p *page) open() {
	r := p.r
	p.line("Session %s is %s: %s left.", r.ID, r.Status, text.Count(r.Remaining, "commit"))
	if r.Next != nil && (r.Strategy == result.StrategyManual || r.Next.Path != "") {
		p.line("Test %s", p.commit(r.Next.Commit, r.Next.Subject, 5))
		if r.Next.Path != "" {
			p.line("  in %s", text.Line(r.Next.Path))
		}
		before, after := ledger.Terms(&r.Settings)
		verdict := "git culprit " + before + "|" + after + "|skip"
		if r.Settings.NoCheckout {
			p.next(verdict, "git show BISECT_HEAD")
		} else {
			p.next(verdict, `cd "$(git culprit path)"`)
		}
	}
	p.WriteString(p.Hints(r.Hints))
}

// next offers commands. A terminal gets each on a line of its own, to be copied whole.
func (p *page) next(commands ...string) {
	separator := "    "
	if p.Width > 0 {
		separator = "\n      "
	}
	p.line("Next: %s", strings.Join(commands, separator))
}

func (p *page) unfound() {
	r := p.r
	title := "No culprit:"
	if r.Uncommitted.AreToBlame() {
		title = "Not a commit:"
	}
	if len(r.Causes) > 0 {
		p.causes(" No commit is to blame.")
	} else {
		p.line("%s %s", p.paint(bold, title), p.wrap(r.Message, len(title)+1))
	}
	p.uncommitted()
	if r.Confidence > 0 {
		p.field("Sure", Percent(r.Confidence))
	}
	p.statistics()
	if len(r.Suspects) > 0 {
		p.line("\nSuspects, oldest first:")
		for _, hash := range r.Suspects[:min(len(r.Suspects), result.ShownSuspects)] {
			p.line("  %s", p.commit(hash, r.Subjects[hash], 2))
		}
		p.more(len(r.Suspects)-result.ShownSuspects, "; --json lists them all")
	}
	if r.Excerpt != nil {
		p.line("\nOutput on %s:", r.Excerpt.Where(p.hash(r.Excerpt.Commit)))
		p.excerpt()
	}
	p.setAside()
	if len(r.Hints) > 0 {
		p.WriteString("\n" + p.Hints(r.Hints))
	}
}

func (p *page) more(n int, advice string) {
	if n > 0 {
		p.line("  and %s more%s", text.Number(n), advice)
	}
}

func (p *page) excerpt() {
	if before := p.r.Excerpt.Before; before != nil {
		p.side("Before, only on", before)
		p.side("After, only on", p.r.Excerpt)
		return
	}
	p.quote(p.r.Excerpt.Lines)
	if signal := p.r.Excerpt.Signal; signal != "" {
		p.line("  %s", p.paint(red, "Ended by "+text.Line(signal)))
	}
}

// side writes what one of two commits printed, and the other did not.
func (p *page) side(title string, e *result.Excerpt) {
	if len(e.Lines) > 0 {
		p.line("%s %s:", title, p.hash(e.Commit))
		p.quote(e.Lines)
	}
}

func (p *page) found() {
	r, c := p.r, p.r.Culprit
	p.culprit(c)
	if c.Confidence > 0 {
		p.field("Sure", Percent(c.Confidence))
	}
	p.explanation()
	p.statistics()
	p.causes("")
	if !p.patch() {
		p.changes()
	}
	if !p.insideSubmodules() {
		p.submodules()
	}
	if r.Excerpt != nil {
		p.line("")
		p.excerpt()
	}
	p.otherCulprits()
	p.line("\n%s", p.wrap(Effort(r), 0))
	p.WriteString(p.Hints(r.Hints))
	if show := "git show " + text.Short(c.Commit); r.Strategy == result.StrategyManual {
		p.next(show, "git culprit reset")
	} else if r.Explanation != nil {
		p.next(show, "git culprit report", "git culprit output")
	} else {
		p.next(show, "git culprit explain", "git culprit output")
	}
}

// Proof says in words what proves one of a result's culprits.
func Proof(r *result.Result, c *result.Culprit) string {
	parent := "its parent " + text.Short(c.Parent)
	if c.Proof == nil {
		return "your verdicts on it and on what comes before it"
	}
	merged := ", both merged onto " + text.Short(c.Onto)
	if c.Parent == c.Onto {
		parent, merged = text.Short(c.Onto), ", which it was merged onto"
	}
	here, there := c.Proof.Culprit, c.Proof.Parent
	var proof string
	switch {
	case r.Strategy == result.StrategyMetric:
		proof = fmt.Sprintf("measured %s here and %s on %s", text.Count(here.Runs, "time"), text.Count(there.Runs, "time"), parent)
	case r.FindFix:
		proof = fmt.Sprintf("passes here (%d of %s), fails on %s (%d of %d)", here.Runs-here.Failures, text.Count(here.Runs, "run"), parent, there.Failures, there.Runs)
	default:
		proof = fmt.Sprintf("fails here (%d of %s), passes on %s (%d of %d)", here.Failures, text.Count(here.Runs, "run"), parent, there.Runs-there.Failures, there.Runs)
	}
	if c.Onto != "" {
		proof += merged
	}
	for _, commit := range c.RepairedBy {
		proof += ", with the build repaired as in " + text.Short(commit)
	}
	return proof
}

// Effort says in words what finding a result's culprit took.
func Effort(r *result.Result) string {
	var searched, confirmed, byHand int
	var seconds float64
	for _, probe := range r.Probes {
		switch {
		case probe.Purpose == "explain":
			continue
		case probe.Purpose == "confirm" && !probe.Discarded:
			confirmed++
		case probe.Purpose == "manual":
			byHand++
		default:
			searched++
		}
		seconds += probe.Seconds
	}
	if searched+confirmed == 0 {
		return fmt.Sprintf("Found with %s by hand.", text.Count(byHand, "verdict"))
	}
	effort := "Found in " + text.Count(searched, "probe")
	if confirmed > 0 {
		effort += fmt.Sprintf(" and confirmed in %d more", confirmed)
	}
	if effort += ", " + Seconds(seconds); r.Settings.Jobs > 1 {
		effort += " over all slots"
	}
	return effort + "."
}

func (p *page) changes() {
	all := p.r.Culprit.Changes
	if len(all) == 0 {
		return
	}
	p.line("")
	shown := all[:min(len(all), shownFiles)]
	names, nameWidth, most := make([]string, len(shown)), 0, 0
	for i, c := range shown {
		if names[i] = text.Line(c.Path); c.From != "" {
			names[i] = text.Line(c.From) + " => " + names[i]
		}
		if extra := runewidth.StringWidth(names[i]) - max(p.Width-statWidth-12, 12); p.Width > 0 && extra > 0 {
			names[i] = runewidth.TruncateLeft(names[i], extra+1, "…")
		}
		nameWidth, most = max(nameWidth, runewidth.StringWidth(names[i])), max(most, c.Added+c.Deleted)
	}
	bar := func(mark string, n int) string {
		if most > statWidth && n > 0 {
			n = max(1, n*statWidth/most)
		}
		return strings.Repeat(mark, n)
	}
	for i, c := range shown {
		stat := fmt.Sprintf("%*d %s%s", len(fmt.Sprint(most)), c.Added+c.Deleted, p.paint(green, bar("+", c.Added)), p.paint(red, bar("-", c.Deleted)))
		if c.Binary {
			stat = "binary"
		}
		p.line("  %s | %s", runewidth.FillRight(names[i], nameWidth), strings.TrimRight(stat, " "))
	}
	p.more(len(all)-len(shown), "")
}

func (p *page) submodules() {
	for _, m := range p.r.Culprit.Submodules {
		p.line("\n  Submodule %s moves %s..%s", text.Line(m.Path), p.hash(m.From), p.hash(m.To))
		for _, c := range m.Commits[:min(len(m.Commits), shownCommits)] {
			p.line("    %s", p.commit(c.Commit, c.Subject, 4))
		}
		p.more(len(m.Commits)-shownCommits, "")
		p.line("  Search it: %s", text.Line(m.Search))
	}
}
