package render

import (
	"fmt"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

// culprit writes who a culprit is, and what proves it.
func (p *page) culprit(c *result.Culprit) {
	r := p.r
	title := "Culprit:"
	if r.FindFix {
		title = "Fixed by"
	}
	p.line("%s %s", p.paint(bold, title), p.commit(c.Commit, c.Subject, len(title)+1))
	day, _, _ := strings.Cut(c.Date, "T")
	p.field("Author", p.fit(c.Author, labelWidth+12)+", "+day)
	for _, merge := range c.MergedBy {
		p.field("Merged", p.commit(merge, r.Subjects[merge], labelWidth))
	}
	if origin := Origin(c); origin != "" {
		p.field("Origin", p.wrap(origin, labelWidth))
	}
	for i, side := range c.Clash {
		p.field([]string{"Clash", "with"}[i%2], p.commit(side, r.Subjects[side], labelWidth))
	}
	if len(c.Tests) > 0 {
		p.field("Tests", p.wrap(text.List(c.Tests), labelWidth))
	}
	p.field("Proof", p.wrap(Proof(r, c), labelWidth))
	for _, caveat := range Caveats(r, c) {
		p.field("Note", p.wrap(caveat, labelWidth))
	}
}

// Origin says in words how a culprit got to its users, if that is known.
func Origin(c *result.Culprit) string {
	var parts []string
	if c.PullRequest > 0 {
		parts = append(parts, fmt.Sprintf("pull request #%d", c.PullRequest))
	}
	if c.ReleasedIn != "" {
		parts = append(parts, "first released in "+c.ReleasedIn)
	}
	return strings.Join(parts, ", ")
}

// Caveats says in words how a culprit's failure differs from a plain regression.
func Caveats(r *result.Result, c *result.Culprit) []string {
	var caveats []string
	changed := strings.TrimSpace(text.Short(c.ChangedAt) + " " + r.Subjects[c.ChangedAt])
	switch {
	case c.ChangedAt == "":
	case r.FindFix:
		caveats = append(caveats, "passing begins here, but the old end's form of the failure ends earlier, at "+changed)
	default:
		caveats = append(caveats, "passing ends here, with another failure; today's form of it begins later, at "+changed)
	}
	if c.AddsTest && c.TestFailsSince == "" {
		caveats = append(caveats, "the parent lacks the test, which has failed from the start")
	}
	return append(caveats, workCaveats(c)...)
}

// otherCulprits writes those after the first, and the tests that have none.
func (p *page) otherCulprits() {
	for _, c := range p.r.Culprits[min(1, len(p.r.Culprits)):] {
		p.line("")
		p.culprit(c)
		if len(c.Lines) > 0 {
			p.line("")
			p.quote(c.Lines)
		}
	}
	p.setAside()
}

func (p *page) setAside() {
	for i, line := range SetAside(p.r) {
		if i == 0 {
			p.line("")
		}
		p.line("%s", p.wrap(line, 0))
	}
}

// SetAside says in words which failing tests a result is not about.
func SetAside(r *result.Result) []string {
	f := r.Failure
	if f == nil {
		return nil
	}
	var lines []string
	add := func(what string, tests []string) {
		if len(tests) > 0 {
			lines = append(lines, what+": "+text.List(tests))
		}
	}
	add("Already failing on the good end", f.AlreadyFailing)
	add("Failing only now and then", f.Flaky)
	if r.Culprit != nil {
		add("No culprit found for", f.Unresolved)
	}
	return lines
}

// quote writes lines of a check's output.
func (p *page) quote(lines []string) {
	for _, line := range lines {
		p.line("%s", strings.TrimRight("  "+p.fit(line, 2), " "))
	}
}

// proven is the line for a culprit while the search goes on for others.
func (s Style) proven(c *result.Culprit) string {
	const title = "Proven: "
	what := c.Subject + " (" + text.List(c.Tests) + ")"
	return s.paint(bold, title) + s.hash(c.Commit) + " " + s.fit(what, len(title)+8)
}
