package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/revgraph"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

// Undo takes back the last verdict, or all that one command gave by hand. With a
// revision, it takes back what was said by hand about that commit.
func (e *Engine) Undo(ctx context.Context, id, rev string) (*result.Result, error) {
	return e.change(ctx, id, func(d *driver) error {
		if rev == "" {
			return d.undoLast()
		}
		commit, err := revgraph.Resolve(ctx, e.repo, rev)
		if err != nil {
			return err
		}
		given := ledger.Read(d.session).As(ledger.ByHand).On(commit)
		if len(given) == 0 {
			err := fmt.Errorf("%s has no verdict by hand", text.Short(commit))
			return advice.Attach(err, advice.Try("see the verdicts with", advice.On("", "status")))
		}
		ledger.Remove(d.session, given)
		e.Observer.Noted(fmt.Sprintf("Took back the verdict by hand for %s.", text.Short(commit)))
		return nil
	})
}

func (d *driver) undoLast() error {
	given := ledger.Read(d.session).LastGiven()
	if len(given) == 0 {
		return errors.New("there is no verdict to take back")
	}
	what := text.Short(given[0].Commit)
	if len(given) > 1 {
		what = text.Count(len(given), "commit")
	}
	ledger.Remove(d.session, given)
	d.observer.Noted(fmt.Sprintf("Took back %s for %s.", ledger.TermFor(d.session, given[0].Verdict), what))
	return nil
}
