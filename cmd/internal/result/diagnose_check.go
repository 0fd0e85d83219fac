package result

import (
	"context"
	"regexp"
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

// brokenCheck covers what makes a check fail on every commit.
func (d description) brokenCheck(ctx context.Context) {
	if d.runs.As(ledger.Comparing).Any(isSpoiled) {
		d.result.Message += " A run with spoiled sources gave no sign that it tests other code than the commit's."
	}
	d.wantsTerminal()
	if run, hasRun := d.runs.Counting().On(d.session.Standing.Witness).Last(); hasRun && !run.CannotStart() {
		d.typo(run)
	}
	d.skips()
	d.supplied(ctx)
}

// supplied names a script that the witness only had because it was supplied. If that is
// the program under test, old commits were judged by today's code.
func (d description) supplied(ctx context.Context) {
	witness := d.session.Standing.Witness
	if witness == "" {
		return
	}
	for _, name := range d.session.Carried.Supply {
		if file, err := d.repo.File(ctx, witness, name); err == nil && file == nil {
			d.say("%s lacks %s, so it ran with today's; if that is the code under test, name a good end that has it",
				text.Short(witness), name)
		}
	}
}

var asksPerson = regexp.MustCompile(`(?i)(not a|no|requires a) (tty|terminal)\b|/dev/tty|inappropriate ioctl for device|` +
	`EOF when reading a line|raw mode is not supported|error opening terminal|not (to|from) a terminal`)

// wantsTerminal offers a search by hand for a check that tried to talk to a person.
func (d description) wantsTerminal() {
	if e := d.result.Excerpt; e == nil || !slices.ContainsFunc(e.Lines, asksPerson.MatchString) {
		return
	}
	byHand := advice.Command{Verb: "start", Bad: text.Short(d.session.New.Commit), Options: d.direction()}
	for _, end := range d.session.Old {
		byHand.Good = append(byHand.Good, text.Short(end.Commit))
	}
	d.try("the check wants a terminal, which probes lack; test each commit by hand", byHand)
}
