package result

import (
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

// OutputChanged is where the output of a check that passes became what it is today.
type OutputChanged struct {
	Commit  string `json:"commit"`
	Subject string `json:"subject"`
	// Before holds lines that only its parent printed, and After those that only it did.
	Before []string `json:"before"`
	After  []string `json:"after"`
}

// outputChanged covers a bad end that passes with an output that has changed.
func (d description) outputChanged() {
	stored := d.session.Standing.OutputChange
	changed := &OutputChanged{Commit: stored.Commit, Subject: stored.Subject, Before: []string{}, After: []string{}}
	before, hasBefore := d.runs.Named(stored.Before)
	after, hasAfter := d.runs.Named(stored.After)
	if hasBefore && hasAfter {
		changed.Before, changed.After = ChangedOutput(d.repo, d.session, before, after)
		d.result.Excerpt = &Excerpt{Commit: after.Commit, Lines: changed.After, Before: &Excerpt{Commit: before.Commit, Lines: changed.Before}}
	}
	d.result.OutputChanged = changed
	d.message("The check passes on the bad end %s, but its output changed at %s (%s).",
		d.nameWithHash(d.session.Standing.Witness), text.Short(stored.Commit), stored.Subject)
	d.advise(advice.TryShell("if that change is the bug, see it with", "git show "+text.Short(stored.Commit)))
	for earlier := stored.Earlier; earlier != nil; earlier = earlier.Earlier {
		before, hasBefore = d.runs.Named(earlier.Before)
		if after, hasAfter := d.runs.Named(earlier.After); hasBefore && hasAfter {
			gone, came := ChangedOutput(d.repo, d.session, before, after)
			d.say("before that it changed at %s (%s), from %q to %q",
				text.Short(earlier.Commit), earlier.Subject, inBrief(gone), inBrief(came))
		}
	}
	isGoodEnd := slices.ContainsFunc(d.session.Old, func(end state.End) bool { return end.Commit == before.Commit })
	if hasBefore && !isGoodEnd {
		d.try("if the output was wrong even before, find an earlier change", d.rerunHere(text.Short(before.Commit)))
	}
	d.try("or say what a good run prints", d.resume(advice.Fill("expect", "<text>")))
}

// briefLength is how much of some lines a hint quotes.
const briefLength = 80

func inBrief(lines []string) string { return text.Clip(strings.Join(lines, "\n"), briefLength) }

// tooSlow covers a check that does not end within the time limit.
func (d description) tooSlow() {
	st, limit := &d.session.Standing, d.settings.Timeout
	older, _ := d.runs.Counting().On(st.Witness).Last()
	if older.Decided() {
		d.message("The check timed out after %v on the bad end, and takes %.0fs on %s, so it may only be slow.",
			limit, older.Facts.Seconds, text.Short(st.Witness))
	} else {
		d.message("The check timed out after %v on the bad end, and did not end on %s either.", limit, text.Short(st.Witness))
	}
	d.try("give it more time", d.resume(advice.Set("timeout", (4*limit).String())))
	d.try("if it hangs, and that is the bug", d.resume(advice.Set("on-timeout", "bad")))
}
