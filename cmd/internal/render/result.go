package render

import (
	"fmt"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

const labelWidth = len("  Author  ")

// A page collects lines for a terminal or a pipe.
type page struct {
	Style
	strings.Builder
}

func (p *page) line(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

// value writes a fact for a line that has used some columns.
func (s Style) value(f Fact, used int) string {
	switch {
	case f.Commit != "":
		return s.hash(f.Commit) + " " + s.fit(f.Text, used+len("1234567 "))
	case f.IsLocal || f.IsCommand:
		return text.Line(f.Text)
	}
	return s.wrap(f.Text, used)
}

// headline writes a fact after its label in bold.
func (s Style) headline(f Fact) string {
	return s.paint(bold, f.Label) + " " + s.value(f, len(f.Label)+1) + "\n"
}

// block writes one. Its patch is only to be read: with an indent, `git apply` passes over it.
func (p *page) block(b Block) {
	if b.IsListing() {
		p.line("%s:", b.Label)
	} else {
		p.WriteString(p.headline(b.Fact))
	}
	for _, f := range b.Facts {
		p.line("  %s  %s", p.paint(dim, fmt.Sprintf("%-6s", f.Label)), p.value(f, labelWidth))
	}
	for _, line := range b.Lines {
		p.line("%s", strings.TrimRight("  "+p.fit(line, 2), " "))
	}
	p.more(b.More, "; --json lists them all")
	p.patchToRead(b.Patch, "  ")
}

func (p *page) more(n int, advice string) {
	if n > 0 {
		p.line("  and %s more%s", text.Number(n), advice)
	}
}

// Result writes how a search ended or how it stands, and what to do next.
func (s Style) Result(r *result.Result) string {
	p := &page{Style: s}
	p.WriteString(s.Findings(r))
	if r.Culprit == nil && r.Status != state.Open && len(r.Hints) > 0 {
		p.line("")
	}
	p.WriteString(p.Hints(r.Hints))
	switch c := r.Culprit; {
	case c == nil:
		p.offerNext(r)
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
	p := &page{Style: s}
	for _, f := range unproven(r) {
		p.WriteString(s.unproven(r, f))
	}
	if r.Status == state.Open || r.Status == state.Running {
		for _, c := range r.Culprits {
			p.WriteString(s.proven(c))
		}
		p.line("Session %s is %s: %s left.", r.ID, r.Status, text.Count(r.Remaining, "commit"))
		return p.String()
	}
	// The first culprit's patch alone is for git apply.
	toApply := r.Explanation != nil && r.Explanation.Patch != ""
	for i, b := range Outline(r) {
		if i > 0 {
			p.line("")
		}
		if toApply && b.Patch != "" {
			p.patchToApply(b)
			toApply = false
		} else {
			p.block(b)
		}
	}
	for _, f := range setAside(r) {
		p.line("\n%s", p.wrap(f.Label+": "+f.Text, 0))
	}
	if r.Culprit != nil {
		p.line("\n%s", p.wrap(effort(r), 0))
	}
	return p.String()
}

// unproven writes one of [unproven], and what its proof still costs or has shown.
func (s Style) unproven(r *result.Result, f Fact) string {
	remark := "It looked likely, but its proof did not hold."
	if c := r.Likely; c != nil && c.Commit == f.Commit {
		remark = "It is not proven yet."
		if c.RunsLeft > 0 {
			remark = fmt.Sprintf("The proof takes about %s more (%s).", text.Count(c.RunsLeft, "run"), Seconds(c.SecondsLeft))
		}
	}
	f.Label += ":"
	return s.headline(f) + "  " + remark + "\n"
}

// proven is the line for a culprit while the search goes on for others.
func (s Style) proven(c *result.Culprit) string {
	return s.headline(Fact{Label: "Proven:", Commit: c.Commit, Text: c.Subject + " (" + text.List(c.Tests) + ")"})
}

// Status writes a session with all its probes.
func (s Style) Status(r *result.Result) string {
	p := &page{Style: s}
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
func (p *page) offerNext(r *result.Result) {
	if r.Next == nil || r.Strategy != result.StrategyManual && r.Next.Path == "" {
		return
	}
	p.line("Test %s", p.value(Fact{Commit: r.Next.Commit, Text: r.Next.Subject}, len("Test ")))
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
