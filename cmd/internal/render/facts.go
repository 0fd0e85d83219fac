package render

import (
	"fmt"
	"math"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

// A Fact is one labelled line about a result.
type Fact struct {
	Label, Text string
	// Commit is set if Text is its subject.
	Commit string
	// IsForeign marks text from the repository or the check, and IsLocal a path on this machine.
	IsForeign, IsLocal bool
	// IsCommand marks one to paste.
	IsCommand bool
}

type facts []Fact

func (f *facts) add(fact Fact) {
	if fact.Text+fact.Commit != "" {
		*f = append(*f, fact)
	}
}

func (f *facts) say(label, words string) { f.add(Fact{Label: label, Text: words}) }

func (f *facts) quote(label, foreign string) {
	f.add(Fact{Label: label, Text: foreign, IsForeign: true})
}

func (f *facts) offer(label, command string) {
	f.add(Fact{Label: label, Text: command, IsForeign: true, IsCommand: true})
}

// Title is what stands before a result's culprit.
func Title(r *result.Result) string {
	if r.FindFix {
		return "Fixed by"
	}
	return "Culprit:"
}

// aboutCulprit says who one of a result's culprits is, what proves it, and what it comes down to.
func aboutCulprit(r *result.Result, c *result.Culprit) []Fact {
	var f facts
	day, _, _ := strings.Cut(c.Date, "T")
	f.quote("Author", c.Author+", "+day)
	for _, merge := range c.MergedBy {
		f.add(Fact{Label: "Merged", Commit: merge, Text: r.Subjects[merge]})
	}
	f.say("Origin", origin(c))
	for i, side := range c.Clash {
		f.add(Fact{Label: []string{"Clash", "with"}[i%2], Commit: side, Text: r.Subjects[side]})
	}
	f.quote("Tests", text.List(c.Tests))
	f.say("Proof", proof(r, c))
	f.addCaveats(r, c)
	if c.Confidence > 0 {
		f.say("Sure", Percent(c.Confidence))
	}
	if x := r.ExplanationOf(c); x != nil {
		f.say("Hunks", hunks(r, x))
		f.say("Revert", revert(r, x))
		if x.Patch != "" {
			f.add(Fact{Label: "Patch", Text: x.PatchFile, IsLocal: true})
		}
	}
	return f
}

// aboutCause says what proves a cause that is no commit, and what to do about it.
func aboutCause(r *result.Result, c state.RootCause) []Fact {
	with, without := "with "+c.Name+" "+c.Bad, "with "+c.Good
	switch c.Kind {
	case state.TestOrderCause:
		with, without = "with those tests first", "with that test alone"
	case state.ClockCause:
		with, without = "on that day", "on the day before"
	}
	var f facts
	a, b := c.Proof.With, c.Proof.Without
	f.quote("Proof", fmt.Sprintf("%s fails %s (%d of %s), and passes %s (%d of %d)",
		nameOf(r, c.Commit), with, a.Failures, text.Count(a.Runs, "run"), without, b.Runs-b.Failures, b.Runs))
	if len(c.Untested) > 0 {
		f.quote("Or", strings.Join(c.Untested, ", ")+", which could not be tested")
	}
	f.quote("Via", c.Via)
	f.offer("Pin it", c.Pin)
	f.offer("Search", c.Search)
	if c.IsOrder() && len(c.After) == 0 {
		f.offer("Find them", "git culprit explain")
	}
	return f
}

// nameOf returns what the user called a commit, or else its short hash.
func nameOf(r *result.Result, commit string) string {
	switch commit {
	case state.NotCommitted:
		return "your checkout"
	case r.Bad:
		ends := strings.Split(r.Range, "..")
		return ends[len(ends)-1]
	}
	return text.Short(commit)
}

// aboutSearch holds the facts that are of no commit.
func aboutSearch(r *result.Result) []Fact {
	var f facts
	if u := r.Uncommitted; u.AreToBlame() {
		part := fmt.Sprintf("%s of %s", text.Number(u.Hunks), text.Number(u.Of))
		switch u.Status {
		case state.Minimal:
			f.say("Hunks", part)
		case state.Partial:
			f.say("Hunks", part+" at the limit of runs; fewer may do")
		default:
			f.say("Hunks", "all, as they were not narrowed")
		}
		if len(u.Withheld) > 0 {
			f.say("Note", "untracked and not proven guilty, so not shown: "+text.List(u.Withheld))
		}
		if u.Patch != "" {
			f.add(Fact{Label: "Patch", Text: u.PatchFile, IsLocal: true})
		}
	}
	if r.Confidence > 0 {
		f.say("Sure", Percent(r.Confidence))
	}
	if r.Rates != nil {
		f.say("Fails", rates(r))
	}
	if r.Metric != nil {
		f.say("Change", change(r))
	}
	return f
}

// unproven holds the commits that were likely and are not any more, and then the one that is.
func unproven(r *result.Result) []Fact {
	var f facts
	for _, c := range r.Overturned {
		f.add(Fact{Label: "Overturned", Commit: c.Commit, Text: c.Subject})
	}
	if c := r.Likely; c != nil {
		f.add(Fact{Label: "Likely", Commit: c.Commit, Text: c.Subject})
	}
	return f
}

func origin(c *result.Culprit) string {
	var parts []string
	if c.PullRequest > 0 {
		parts = append(parts, fmt.Sprintf("pull request #%d", c.PullRequest))
	}
	if c.ReleasedIn != "" {
		parts = append(parts, "first released in "+c.ReleasedIn)
	}
	return strings.Join(parts, ", ")
}

// proof says what proves one of a result's culprits.
func proof(r *result.Result, c *result.Culprit) string {
	parent := "its parent " + text.Short(c.Parent)
	if c.Proof == nil {
		return "your verdicts on it and on what comes before it"
	}
	merged := ", both merged onto " + text.Short(c.Onto)
	if c.Parent == c.Onto {
		parent, merged = text.Short(c.Onto), ", which it was merged onto"
	}
	here, there := c.Proof.Culprit, c.Proof.Parent
	var words string
	switch {
	case r.Strategy == result.StrategyMetric:
		words = fmt.Sprintf("measured %s here and %s on %s", text.Count(here.Runs, "time"), text.Count(there.Runs, "time"), parent)
	case r.FindFix:
		words = fmt.Sprintf("passes here (%d of %s), fails on %s (%d of %d)", here.Runs-here.Failures, text.Count(here.Runs, "run"), parent, there.Failures, there.Runs)
	default:
		words = fmt.Sprintf("fails here (%d of %s), passes on %s (%d of %d)", here.Failures, text.Count(here.Runs, "run"), parent, there.Runs-there.Failures, there.Runs)
	}
	if c.Onto != "" {
		words += merged
	}
	for _, commit := range c.RepairedBy {
		if commit == c.Commit {
			words += ", with the part of the culprit that the check needs"
		} else {
			words += ", with the build repaired as in " + text.Short(commit)
		}
	}
	return words
}

// addCaveats says how a culprit differs from a plain regression.
func (f *facts) addCaveats(r *result.Result, c *result.Culprit) {
	changed := strings.TrimSpace(text.Short(c.ChangedAt) + " " + r.Subjects[c.ChangedAt])
	switch {
	case c.ChangedAt == "":
	case r.FindFix:
		f.say("Note", "passing begins here, but the old end's form of the failure ends earlier, at "+changed)
	default:
		f.say("Note", "passing ends here, with another failure; today's form of it begins later, at "+changed)
	}
	if c.AddsTest && c.TestFailsSince == "" {
		f.say("Note", "the parent lacks the test, which has failed from the start")
	}
	switch c.TestAddedBy {
	case "":
	case state.NotCommitted:
		f.say("Note", "both were given your uncommitted test, which reveals this older bug")
	default:
		f.say("Note", "both were given the test from "+text.Short(c.TestAddedBy)+", which reveals this older bug")
	}
	if c.TestTrimmed {
		f.say("Note", "parts of it that older commits cannot pass were left out; the rest fails today as well")
	}
	if c.TestFailsSince != "" {
		f.say("Note", "it brings the test, which has failed from the start: carried back, that passes on no "+
			"commit tried, and fails as far back as "+text.Short(c.TestFailsSince))
	}
	if c.WithBranch != "" {
		f.say("Note", "it came from upstream with the rebase; both were tested with the branch's work on top")
	}
}

// setAside says which failing tests a result is not about.
func setAside(r *result.Result) []Fact {
	var f facts
	if failure := r.Failure; failure != nil {
		already := "Already failing on the good end"
		if len(r.Good) == 0 {
			already = "Failing on every commit that was tried"
		}
		f.quote(already, text.List(failure.AlreadyFailing))
		f.quote("Failing only now and then", text.List(failure.Flaky))
		if r.Culprit != nil {
			f.quote("No culprit found for", text.List(failure.Unresolved))
		}
	}
	return f
}

// HowItWent tells a reader who did not watch the search what it was given and what it took.
func HowItWent(r *result.Result) Block {
	f := facts(unproven(r))
	f.quote("Range", r.Range)
	f.quote("Check", r.Check)
	if r.Failure != nil {
		f.quote("Failure", r.Failure.Summary)
	}
	f = append(f, setAside(r)...)
	for _, note := range r.Notes {
		f.say("Note", note)
	}
	if r.Culprit != nil {
		f.quote("Commit", r.Culprit.Commit)
		f.say("Effort", text.Count(r.Candidates, "commit")+". "+effort(r))
	}
	return Block{Fact: Fact{Label: "The search"}, Facts: f}
}

// effort says in words what finding a result's culprit took.
func effort(r *result.Result) string {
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
	words := "Found in " + text.Count(searched, "probe")
	if confirmed > 0 {
		words += fmt.Sprintf(" and confirmed in %d more", confirmed)
	}
	if words += ", " + Seconds(seconds); r.Settings.Jobs > 1 {
		words += " over all slots"
	}
	return words + "."
}

// rates says how often a flaky check fails.
func rates(r *result.Result) string {
	rate := func(r state.Rate) string {
		return fmt.Sprintf("%d of %s (%.0f%%)", r.Failures, text.Count(r.Runs, "run"), 100*float64(r.Failures)/float64(max(1, r.Runs)))
	}
	if r.Rates.After.Runs == 0 {
		return rate(r.Rates.Before)
	}
	return rate(r.Rates.Before) + " before, " + rate(r.Rates.After) + " after"
}

// change says how a metric changed.
func change(r *result.Result) string {
	m := r.Metric
	value := func(v float64) string { return Value(r.Settings.Metric, v) }
	signed := func(v float64) string {
		switch {
		case m.Before > 0 && math.Abs(m.After-m.Before) >= m.Before/1000:
			return fmt.Sprintf("%+.1f%%", 100*v/m.Before)
		case v > 0:
			return "+" + value(v)
		}
		return value(v)
	}
	words := fmt.Sprintf("%s to %s, %s (95%% interval %s to %s)", value(m.Before), value(m.After), signed(m.After-m.Before), signed(m.Low), signed(m.High))
	if m.Share != 0 {
		words += fmt.Sprintf(", %.0f%% of the change between the ends", 100*m.Share)
	}
	return words
}
