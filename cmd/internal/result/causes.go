package result

import (
	"cmp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

// Headline names a cause. It holds names from the repository and from package indexes.
func Headline(c state.RootCause) string {
	switch c.Kind {
	case state.TestOrderCause:
		return "the order of tests: " + c.Test + " fails after " + cmp.Or(text.List(c.After), "others")
	case state.ClockCause:
		return "the date, since " + c.Since
	}
	headline := c.Name + " " + c.Bad
	if c.Published != "" {
		headline += ", published " + c.Published
	}
	if len(c.With) > 0 {
		headline += ", together with " + text.List(c.With)
	}
	return headline
}

// blameCauses says that something other than a commit is to blame.
func (d description) blameCauses() {
	var headlines []string
	for _, c := range d.result.Causes {
		headlines = append(headlines, Headline(c))
	}
	d.message("No commit is to blame. The cause is %s.", strings.Join(headlines, "; "))
}

// leads says what is left when a commit that once passed fails today.
func (d description) leads() {
	st := &d.session.Standing
	if st.Leads == nil {
		return
	}
	for _, t := range st.Leads.Toolchains {
		d.say("%s asks for %s, but the check runs with %s", t.File, t.Pinned, t.InUse)
	}
	premise := "a test that old has passed in its day, so"
	if st.Reason == string(bisect.GoodIsBad) {
		premise = "if " + d.nameWithHash(st.Witness) + " did pass once,"
	} else if st.Failure == nil || st.Failure.AddedBy == "" {
		return
	}
	left := map[state.ClockTrial]string{
		state.ClockUntried:    "the toolchain, the environment and the clock are untested",
		state.ClockNeedsTool:  "the toolchain, the environment and the clock are untested; with faketime installed, the clock is tried",
		state.ClockStillFails: "the toolchain and the environment are untested; an earlier date did not help, if faketime moves this check's clock",
	}[st.Leads.Clock]
	if st.Leads.Packages {
		left += "; older packages did not help"
	}
	d.say("%s the cause is outside the repository: %s", premise, left)
}

// restsOnBorrowed covers a first failure that was only seen with the user's dependencies.
func (d description) restsOnBorrowed() {
	st := &d.session.Standing
	d.message("With your dependencies the check first fails on %s. That commit asks for others in %s, so a later change to that may be the cause.",
		text.Short(st.Witness), text.List(st.Borrowed))
	d.try("to tell, have each commit's installed", d.resume(advice.Fill("setup", "<command>")))
}

// borrowed notes that a commit which the result rests on ran with dependencies other than its own.
func (d description) borrowed() {
	st := &d.session.Standing
	decisive := append([]string{st.Witness}, st.Suspects...)
	if st.Culprit != nil {
		decisive = []string{st.Culprit.Commit, st.Culprit.Parent}
	}
	runs := d.runs.Counting().Where(func(r ledger.Run) bool { return r.Facts.Borrowed != "" && slices.Contains(decisive, r.Commit) })
	if len(runs) == 0 {
		return
	}
	seen := text.Short(runs[0].Commit) + " has another lockfile, but ran with your dependencies, not its own: " + text.Line(runs[0].Facts.Borrowed)
	d.result.Notes = append(slices.Clip(d.result.Notes), seen)
	differAcrossProof := st.Culprit != nil && (len(runs.On(st.Culprit.Commit)) == 0 || len(runs.On(st.Culprit.Parent)) == 0)
	if differAcrossProof || st.Status == state.Failed {
		d.try(seen+"; a change of dependencies may be the real cause, so install them your way",
			d.resume(advice.Fill("setup", "<command>")))
	} else if st.Culprit == nil {
		d.say("%s", seen)
	}
}
