package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/cmd/internal/inputs"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/revgraph"
	"github.com/git-culprit/git-culprit/state"
)

// choose returns the id of the session to go on with, or else a new one's draft.
func (in intent) choose(ctx context.Context) (string, *state.Session, error) {
	if in.Session != "" {
		return in.Session, nil, in.checkNamed(ctx)
	}
	if !in.namesEnds() {
		current, err := in.engine.load("")
		switch {
		case err == nil && !in.resolved.HasCheck():
			return current.ID, nil, nil
		case err == nil && in.goesOn(current) && (!in.NamesCheck() || in.fitsCheck(current)):
			return current.ID, nil, nil
		case err != nil && !errors.Is(err, ErrNoSession) && !in.NamesCheck():
			return "", nil, err
		}
	}
	draft, err := in.draft(ctx)
	if err != nil {
		return "", nil, err
	}
	sessions, _, err := in.engine.sessions()
	if err != nil {
		return "", nil, err
	}
	for _, s := range sessions {
		if in.resolved.HasCheck() && !in.fitsCheck(s) || !in.goesOn(s) {
			continue
		}
		if isSameSearch(s, draft) {
			return s.ID, nil, nil
		}
		if s.Standing.Status == state.Open && revgraph.SameEnds(s, draft, revgraph.ByName) && in.resolved.HasCheck() {
			in.engine.Observer.Noted(fmt.Sprintf("Session %s is unfinished, but its ends have moved since; to go on with it: %s",
				s.ID, advice.Resume(s.ID)))
		}
	}
	if !in.resolved.HasCheck() {
		return "", nil, errNoCheck()
	}
	return "", draft, nil
}

func isSameSearch(a, b *state.Session) bool {
	return revgraph.SameEnds(a, b, revgraph.ByCommit) && a.Settings.FindFix == b.Settings.FindFix
}

// startedSince returns a session like the draft that another process has started while
// this one was choosing, or "".
func (in intent) startedSince(draft *state.Session) string {
	sessions, _, _ := in.engine.sessions() // The draft is stored next, which tells of any trouble.
	for _, s := range sessions {
		isRecent := s.Updated.After(draft.Created) || in.engine.store.Busy(s.ID) && s.Standing.Status == state.Open
		if isRecent && isSameSearch(s, draft) && in.fitsCheck(s) {
			return s.ID
		}
	}
	return ""
}

// checkNamed refuses a request whose ends or check are not those of the session that it names.
func (in intent) checkNamed(ctx context.Context) error {
	s, err := in.engine.load(in.Session)
	if err != nil {
		return err
	}
	const startOver = "leave out --session to start a new one"
	if in.namesEnds() {
		draft, err := in.draft(ctx)
		if err != nil {
			return err
		}
		if !revgraph.SameEnds(s, draft, revgraph.ByCommit) {
			return advice.With(fmt.Errorf("session %s has other ends: %s", s.ID, result.RangeOf(s)), startOver)
		}
	}
	if in.NamesCheck() && !in.fitsCheck(s) {
		return advice.With(errOtherCheck(s), startOver)
	}
	return nil
}

// goesOn reports whether the same command goes on with a session.
func (in intent) goesOn(s *state.Session) bool {
	if s.Standing.Status == state.Open {
		return true
	}
	// A run that was killed at its very end has yet to clean up.
	isUntidy := len(s.Places) > 0
	// Ends that are neighbours leave nothing to do by hand, but a check has yet to try them.
	isUnchecked := !s.Settings.HasCheck() && len(s.Probes) == 0
	// Who edits the check's files after a search has ended wants them tried.
	return (s.Standing.Untried || isUntidy || isUnchecked || asksForMore(s, in.resolved)) && inputs.Edited(in.engine.repo, s) == ""
}

// asksForMore reports that a command repeats a finished session's options, and either
// wants a stronger proof or can try the skips again that hid the answer.
func asksForMore(s *state.Session, r *config.Resolved) bool {
	differs := func(o *config.Option) bool {
		return o.Name != "confirm" && !slices.Equal(o.Values(&s.Settings), o.Values(&r.Settings))
	}
	if slices.ContainsFunc(config.Options, differs) {
		return false
	}
	if c := s.Standing.Culprit; c != nil {
		return c.Repeats > 0 && r.Confirm > c.Repeats
	}
	return len(ledger.HidingSkips(s)) > 0
}

// fitsCheck reports that a session has no check yet, or the one that was resolved. Named
// checks can share a command and differ in all else, so their names must agree too.
func (in intent) fitsCheck(s *state.Session) bool {
	t := &s.Settings
	sameCommand := t.Exec == in.resolved.Exec && slices.Equal(t.Command, in.resolved.Command)
	return !t.HasCheck() || sameCommand && s.Subdir == in.engine.repo.Prefix && strings.EqualFold(t.Check, in.resolved.Check)
}

func errOtherCheck(s *state.Session) error {
	return fmt.Errorf("session %s has another check: %s", s.ID, cmp.Or(s.Settings.Check, result.CheckOf(&s.Settings)))
}
