package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/revgraph"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

// IsTerm reports whether a word is a verdict in the session.
func (c *catalog) IsTerm(id, word string) bool {
	s, err := c.load(id)
	if err == nil {
		_, err = ledger.VerdictFor(s, word)
	}
	return err == nil
}

// Mark gives commits a verdict by hand. With no revisions it marks the commit that waits
// to be tested. A skip may name ranges.
func (e *Engine) Mark(ctx context.Context, id, term string, revs []string) (*result.Result, error) {
	return e.change(ctx, id, func(d *driver) error {
		s := d.session
		switch {
		case len(revs) > 0:
		case e.owner == s.ID:
			revs = []string{"HEAD"} // The user may have moved on from a commit they could not test.
		case s.Standing.Next != "":
			revs = []string{s.Standing.Next}
		default:
			nameOne := advice.Try("name one", advice.On("", term).WithBlank("<rev>"))
			return advice.Attach(errors.New("no commit waits for a verdict"), nameOne)
		}
		d.told = len(s.Probes)
		err := e.markAll(ctx, s, term, revs)
		if refused, ok := errors.AsType[*revgraph.ContradictionError](err); ok {
			return advice.Attach(err, advice.Try("see the verdicts with", advice.On("", "log")), refused.Retraction)
		} else if err != nil {
			return err
		}
		d.tell(-1)
		return nil
	})
}

// change edits a session's verdicts, and moves its search on from there.
func (e *Engine) change(ctx context.Context, id string, edit func(*driver) error) (*result.Result, error) {
	d, err := e.drive(id)
	if err != nil {
		return nil, err
	}
	defer d.close()
	if err := edit(d); err != nil {
		return nil, err
	}
	if err := d.pin(ctx); err != nil {
		return nil, err
	}
	if err := d.update(ctx); err != nil {
		return nil, err
	}
	e.makeCurrent(d.session.ID)
	return d.rest(ctx)
}

// StartWith opens a session with its first verdict, which with no revisions is about HEAD.
func (e *Engine) StartWith(ctx context.Context, req Request, term string, revs []string) (*result.Result, error) {
	if len(revs) == 0 {
		revs = []string{"HEAD"}
	}
	return e.start(ctx, req, func(s *state.Session) error {
		if err := e.markAll(ctx, s, term, revs); err != nil {
			return err
		}
		e.Observer.Noted("There was no session, so this starts one.")
		for _, run := range ledger.Read(s) {
			e.Observer.Probed(result.ProbeOf(e.repo, s, run), -1)
		}
		return nil
	})
}

func (e *Engine) markAll(ctx context.Context, s *state.Session, term string, revs []string) error {
	names, err := revgraph.LookUp(ctx, e.repo, revs)
	if err != nil {
		return err
	}
	return e.mark(ctx, s, names, term, revs)
}

// mark adds verdicts to a session in memory.
func (e *Engine) mark(ctx context.Context, s *state.Session, names revgraph.Names, term string, revs []string) error {
	verdict, err := ledger.VerdictFor(s, term)
	if err != nil {
		return err
	}
	batch := ledger.NextBatch(s)
	for _, rev := range revs {
		if strings.Contains(rev, "..") && verdict != bisect.Skip {
			return fmt.Errorf("%q is a range, which only skip takes", rev)
		}
		commits, err := names.Commits(ctx, rev)
		if err != nil {
			return err
		}
		for _, c := range commits {
			if verdict != bisect.Skip {
				if err := revgraph.CheckVerdict(ctx, e.repo, s, c.Hash, verdict); err != nil {
					return err
				}
			}
			ledger.AddByHand(s, c.Hash, c.Subject, verdict, batch)
		}
	}
	return nil
}

// Next offers the commit to test by hand again, or says how the session stands.
func (e *Engine) Next(ctx context.Context, id string) (*result.Result, error) {
	d, err := e.drive(id)
	if err != nil {
		return nil, err
	}
	defer d.close()
	return d.rest(ctx)
}

// Path puts the next commit to test into a worktree, where the result's Next says.
func (e *Engine) Path(ctx context.Context, id string) (*result.Result, error) {
	d, err := e.drive(id)
	if err != nil {
		return nil, err
	}
	defer d.close()
	if st := d.session.Standing; st.Status != state.Open || st.Next == "" {
		err := fmt.Errorf("no commit of session %s waits to be tested", d.session.ID)
		return nil, advice.Attach(err, advice.Try("see how it stands with", advice.On("", "status")))
	}
	if d.session.Settings.NoCheckout {
		err := fmt.Errorf("session %s checks nothing out", d.session.ID)
		return nil, advice.Attach(err, advice.Try("see the commit to test with", advice.On("", "next")))
	}
	e.rememberHead(ctx)
	return d.offer(ctx)
}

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
