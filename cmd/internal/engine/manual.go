package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/hint"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// ErrUnknownTerm is returned for a word that is no verdict in the session.
var ErrUnknownTerm = errors.New("unknown verdict")

// verdictFor reads a term. Good and bad mean that the check passes and fails; old,
// new and the session's own terms name a side of the change.
func verdictFor(s *state.Session, term string) (string, error) {
	old, next := string(bisect.Good), string(bisect.Bad)
	if s.Settings.FindFix {
		old, next = next, old
	}
	switch term {
	case "":
	case s.Settings.TermOld:
		return old, nil
	case s.Settings.TermNew:
		return next, nil
	case "old":
		return old, nil
	case "new":
		return next, nil
	case string(bisect.Good), string(bisect.Bad), string(bisect.Skip):
		return term, nil
	}
	return "", fmt.Errorf("%w %q", ErrUnknownTerm, term)
}

// IsTerm reports whether a word is a verdict in the session.
func (e *Engine) IsTerm(id, word string) bool {
	s, err := e.load(id)
	if err == nil {
		_, err = verdictFor(s, word)
	}
	return err == nil
}

// Mark gives commits a verdict by hand. With no revisions it marks the commit that
// waits to be tested. A skip may name ranges.
func (e *Engine) Mark(ctx context.Context, id, term string, revs []string) (*Result, error) {
	return e.change(ctx, id, func(d *driver) error {
		if len(revs) == 0 {
			waiting := d.s.Standing.Next
			if e.owner == d.s.ID {
				waiting = "HEAD" // The user may have moved on from a commit they could not test.
			}
			if revs = []string{waiting}; waiting == "" {
				return hint.With(errors.New("no commit waits for a verdict"), "name one: git culprit "+term+" <rev>")
			}
		}
		first := len(d.s.Probes)
		var refused *contradictionError
		if err := e.mark(ctx, d.s, term, revs); errors.As(err, &refused) {
			return hint.With(err, "see the verdicts with: git culprit log", refused.with.retraction())
		} else if err != nil {
			return err
		}
		for _, p := range d.s.Probes[first:] {
			e.Observer.Probed(e.probeOf(d.s, p), -1)
		}
		return nil
	})
}

// change edits a session's verdicts, and moves its search on from there.
func (e *Engine) change(ctx context.Context, id string, edit func(*driver) error) (*Result, error) {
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
	e.makeCurrent(d.s.ID)
	return d.rest(ctx)
}

// mark adds verdicts to a session in memory.
func (e *Engine) mark(ctx context.Context, s *state.Session, term string, revs []string) error {
	verdict, err := verdictFor(s, term)
	if err != nil {
		return err
	}
	batch := 1
	for _, p := range s.Probes {
		batch = max(batch, p.Batch+1)
	}
	for _, rev := range revs {
		commits, err := e.commitsNamed(ctx, rev, verdict == string(bisect.Skip))
		if err != nil {
			return err
		}
		for _, c := range commits {
			if verdict != string(bisect.Skip) {
				if err := e.contradiction(ctx, s, c.Hash, verdict); err != nil {
					return err
				}
			}
			s.Probes = append(s.Probes, state.Probe{Commit: c.Hash, Subject: c.Subject, Verdict: verdict, Purpose: string(bisect.Manual), Batch: batch})
		}
	}
	return nil
}

func (e *Engine) commitsNamed(ctx context.Context, rev string, allowRange bool) ([]git.Commit, error) {
	from, to, isRange := strings.Cut(rev, "..")
	if isRange && !allowRange {
		return nil, fmt.Errorf("%q is a range, which only skip takes", rev)
	} else if !isRange {
		to = rev
	}
	tip, err := e.resolve(ctx, cmp.Or(to, "HEAD"))
	if err != nil {
		return nil, err
	} else if !isRange {
		return e.repo.Commits(ctx, tip)
	}
	hidden, err := e.resolve(ctx, cmp.Or(from, "HEAD"))
	if err != nil {
		return nil, err
	}
	commits, err := e.repo.Log(ctx, git.Range{Tips: []string{tip}, Hidden: []string{hidden}})
	if err == nil && len(commits) == 0 {
		err = fmt.Errorf("the range %s has no commits", rev)
	}
	return commits, err
}

// Undo takes back the last verdict, or all that one command gave by hand. With a
// revision, it takes back what was said by hand about that commit.
func (e *Engine) Undo(ctx context.Context, id, rev string) (*Result, error) {
	return e.change(ctx, id, func(d *driver) error {
		if rev == "" {
			return d.undoLast()
		}
		commit, err := e.resolve(ctx, rev)
		if err != nil {
			return err
		}
		before := len(d.s.Probes)
		d.s.Probes = slices.DeleteFunc(d.s.Probes, func(p state.Probe) bool {
			return p.Commit == commit && isManual(p)
		})
		if len(d.s.Probes) == before {
			return hint.With(fmt.Errorf("%s has no verdict by hand", text.Short(commit)), "see the verdicts with: git culprit status")
		}
		e.Observer.Noted(fmt.Sprintf("Took back the verdict by hand for %s.", text.Short(commit)))
		return nil
	})
}

func (d *driver) undoLast() error {
	probes := d.s.Probes
	end := len(probes)
	for end > 0 && (probes[end-1].Discarded || probes[end-1].Purpose == string(bisect.Explain)) {
		end--
	}
	if end == 0 {
		return errors.New("there is no verdict to take back")
	}
	start, last := end-1, probes[end-1]
	for start > 0 && last.Batch != 0 && probes[start-1].Batch == last.Batch {
		start--
	}
	what := text.Short(last.Commit)
	if end-start > 1 {
		what = text.Count(end-start, "commit")
	}
	d.s.Probes = slices.Delete(probes, start, end)
	d.Observer.Noted(fmt.Sprintf("Took back %s for %s.", last.Verdict, what))
	return nil
}

// Path puts the next commit to test into a worktree, where the result's Next says.
func (e *Engine) Path(ctx context.Context, id string) (*Result, error) {
	d, err := e.drive(id)
	if err != nil {
		return nil, err
	}
	defer d.close()
	if d.s.Standing.Status != state.Open || d.s.Standing.Next == "" {
		return nil, hint.With(fmt.Errorf("no commit of session %s waits to be tested", d.s.ID), "see how it stands with: git culprit status")
	}
	path, err := d.offer(ctx)
	if err != nil {
		return nil, err
	}
	r, err := d.describe(ctx, d.s)
	if err == nil {
		r.Next.Path = path
	}
	return r, err
}
