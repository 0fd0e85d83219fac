package result

import (
	"context"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

// brokenCheck covers what makes a check fail on every commit.
func (d description) brokenCheck(ctx context.Context) {
	d.notItsCommit(ctx)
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
