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

func (p *page) facts(facts []Fact) {
	for _, f := range facts {
		switch {
		case f.Commit != "":
			p.field(f.Label, p.commit(f.Commit, f.Text, labelWidth))
		case f.IsLocal || f.IsCommand:
			p.field(f.Label, text.Line(f.Text))
		default:
			p.field(f.Label, p.wrap(f.Text, labelWidth))
		}
	}
}

func (p *page) title(title, sentence string) {
	p.line("%s %s", p.paint(bold, title), p.wrap(sentence, len(title)+1))
}

// quote writes lines of a check's output.
func (p *page) quote(lines []string) {
	for _, line := range lines {
		p.line("%s", strings.TrimRight("  "+p.fit(line, 2), " "))
	}
}

// commit writes a hash and its subject for a line that has used some columns.
func (s Style) commit(hash, subject string, used int) string {
	return s.hash(hash) + " " + s.fit(subject, used+8)
}

// headline writes a commit after a bold title.
func (s Style) headline(title, hash, subject string) string {
	return s.paint(bold, title) + " " + s.commit(hash, subject, len(title)+1) + "\n"
}

// Result writes how a search ended or how it stands, and what to do next.
func (s Style) Result(r *result.Result) string {
	p := &page{Style: s, r: r}
	p.WriteString(s.Findings(r))
	if r.Culprit == nil && r.Status != state.Open && len(r.Hints) > 0 {
		p.line("")
	}
	p.WriteString(p.Hints(r.Hints))
	switch c := r.Culprit; {
	case c == nil:
		p.offerNext()
	case r.Strategy == result.StrategyManual:
		p.next("git show "+text.Short(c.Commit), "git culprit reset")
	case r.FindFix || r.Strategy == result.StrategyMetric:
		p.next("git show "+text.Short(c.Commit), "git culprit explain", "git culprit report")
	case r.Explanation != nil:
		p.next("git show "+text.Short(c.Commit), "git culprit fix", "git culprit report")
	default:
		p.next("git show "+text.Short(c.Commit), "git culprit explain", "git culprit fix")
	}
	return p.String()
}

// Findings writes what a search knows.
func (s Style) Findings(r *result.Result) string {
	p := &page{Style: s, r: r}
	for _, f := range Unproven(r) {
		p.WriteString(s.unproven(r, f))
	}
	switch r.Status {
	case state.Found:
		p.found()
	case state.Open, state.Running:
		for _, c := range r.Culprits {
			p.WriteString(s.proven(c))
		}
		p.line("Session %s is %s: %s left.", r.ID, r.Status, text.Count(r.Remaining, "commit"))
	case state.Ambiguous, state.Failed:
		p.unfound()
	}
	return p.String()
}

// unproven writes one of [Unproven], and what its proof still costs or has shown.
func (s Style) unproven(r *result.Result, f Fact) string {
	remark := "It looked likely, but its proof did not hold."
	if c := r.Likely; c != nil && c.Commit == f.Commit {
		remark = "It is not proven yet."
		if c.RunsLeft > 0 {
			remark = fmt.Sprintf("The proof takes about %s more (%s).", text.Count(c.RunsLeft, "run"), Seconds(c.SecondsLeft))
		}
	}
	return s.headline(f.Label+":", f.Commit, f.Text) + "  " + remark + "\n"
}

// proven is the line for a culprit while the search goes on for others.
func (s Style) proven(c *result.Culprit) string {
	return s.headline("Proven:", c.Commit, c.Subject+" ("+text.List(c.Tests)+")")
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

// offerNext says how to go on by hand.
func (p *page) offerNext() {
	r := p.r
	if r.Next == nil || r.Strategy != result.StrategyManual && r.Next.Path == "" {
		return
	}
	p.line("Test %s", p.commit(r.Next.Commit, r.Next.Subject, 5))
	if r.Next.Path != "" {
		p.line("  in %s", text.Line(r.Next.Path))
	}
	before, after := ledger.Terms(&r.Settings)
	look := `cd "$(git culprit path)"`
	if r.Settings.NoCheckout {
		look = "git show BISECT_HEAD"
	}
	p.next("git culprit "+before+"|"+after+"|skip", look)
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
	switch {
	case len(r.Causes) > 0:
		p.causes(" No commit is to blame.")
	case r.Uncommitted.AreToBlame():
		p.title("Not a commit:", r.Message)
	default:
		p.title("No culprit:", r.Message)
	}
	p.facts(AboutSearch(r))
	p.chart()
	if r.Uncommitted.AreToBlame() {
		p.patchToRead(r.Uncommitted.Patch, "  ")
	}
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
}

// causes writes those that are no commit. Each headline is followed by remark.
func (p *page) causes(remark string) {
	for _, cause := range p.r.Causes {
		p.title("Cause:", result.Headline(cause)+"."+remark)
		p.facts(AboutCause(p.r, cause))
	}
}

func (p *page) setAside() {
	for i, f := range SetAside(p.r) {
		if i == 0 {
			p.line("")
		}
		p.line("%s", p.wrap(f.Label+": "+f.Text, 0))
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
	r := p.r
	p.culprit(r.Culprit)
	p.facts(AboutSearch(r))
	p.chart()
	p.causes("")
	if !p.patch() {
		p.changes()
	}
	if p.inside(r.Explanation); len(r.Explanation.Inside()) == 0 {
		p.submodules()
	}
	if r.Excerpt != nil {
		p.line("")
		p.excerpt()
	}
	for _, c := range r.Culprits[1:] {
		p.line("")
		p.further(c)
		p.inside(c.Explanation)
	}
	p.setAside()
	p.line("\n%s", p.wrap(Effort(r), 0))
}

func (p *page) culprit(c *result.Culprit) {
	p.WriteString(p.headline(Title(p.r), c.Commit, c.Subject))
	p.facts(AboutCulprit(p.r, c))
}

// further writes a culprit other than the first, whose patch alone is for git apply.
func (p *page) further(c *result.Culprit) {
	p.culprit(c)
	if c.Explanation != nil {
		p.patchToRead(c.Explanation.Patch, "  ")
	}
	if len(c.Lines) > 0 {
		p.line("")
		p.quote(c.Lines)
	}
}

func (p *page) inside(x *result.Explanation) {
	for _, m := range x.Inside() {
		p.line("\nIn the submodule %s:", text.Line(m.Path))
		p.further(&m.Culprit)
	}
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
