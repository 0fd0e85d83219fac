package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/cmd/internal/hint"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

// ErrNoCheck is returned when probes are to run and nothing says what.
var ErrNoCheck = errors.New("no check was given")

func errNoCheck() error {
	return hint.With(ErrNoCheck,
		"put the command after --: git culprit run <good>..<bad> -- make test",
		"or search by hand: git culprit start <bad> <good>")
}

// Run searches to the end, or for at most limit probes if that is above 0. It goes
// on with an unfinished session that fits the request, or else starts one.
func (e *Engine) Run(ctx context.Context, req Request, limit int) (*Result, error) {
	resolved, err := e.settings(ctx, req, true)
	if err != nil {
		return nil, err
	}
	id, draft, err := e.choose(ctx, req, resolved)
	if err != nil {
		return nil, err
	}
	var d *driver
	if id == "" {
		d, err = e.create(ctx, draft)
	} else {
		d, err = e.drive(id)
	}
	if err != nil {
		return nil, err
	}
	defer d.close()
	if id != "" {
		if err := d.resume(ctx, req, resolved); err != nil {
			return nil, err
		}
	}
	return d.run(ctx, limit)
}

// Step runs one probe of a session that exists.
func (e *Engine) Step(ctx context.Context, req Request) (*Result, error) {
	var err error
	if req.Session, err = e.sessionID(req.Session); err != nil {
		return nil, err
	}
	return e.Run(ctx, req, 1)
}

// choose returns the id of the session to go on with, or else a new one's draft.
func (e *Engine) choose(ctx context.Context, req Request, r *config.Resolved) (string, *state.Session, error) {
	if req.Session != "" {
		return e.chooseNamed(ctx, req, r)
	}
	if !req.namesEnds() {
		s, err := e.load("")
		switch {
		case err == nil && e.goesOn(s) && (!req.NamesCheck() || e.fitsCheck(s, r)), err == nil && !r.HasCheck():
			return s.ID, nil, nil
		case err != nil && !errors.Is(err, ErrNoSession) && !req.NamesCheck():
			return "", nil, err
		}
	}
	draft, err := e.draft(ctx, r)
	if err != nil {
		return "", nil, err
	}
	sessions, _, err := e.sessions()
	if err != nil {
		return "", nil, err
	}
	for _, s := range sessions {
		if r.HasCheck() && !e.fitsCheck(s, r) || !e.goesOn(s) {
			continue
		}
		if sameEnds(s, draft, func(end state.End) string { return end.Commit }) && s.Settings.FindFix == draft.Settings.FindFix {
			return s.ID, nil, nil
		}
		if s.Standing.Status == state.Open && sameEnds(s, draft, func(end state.End) string { return end.Name }) && r.HasCheck() {
			e.Observer.Noted(fmt.Sprintf("Session %s is unfinished, but its ends have moved since; to go on with it: %s", s.ID, again(s)))
		}
	}
	if !r.HasCheck() {
		return "", nil, errNoCheck()
	}
	return "", draft, nil
}

func (e *Engine) chooseNamed(ctx context.Context, req Request, r *config.Resolved) (string, *state.Session, error) {
	s, err := e.load(req.Session)
	if err != nil {
		return "", nil, err
	}
	const advice = "leave out --session to start a new one"
	if req.namesEnds() {
		draft, err := e.draft(ctx, r)
		if err != nil {
			return "", nil, err
		}
		if !sameEnds(s, draft, func(end state.End) string { return end.Commit }) {
			return "", nil, hint.With(fmt.Errorf("session %s has other ends: %s", s.ID, rangeOf(s)), advice)
		}
	}
	if req.NamesCheck() && !e.fitsCheck(s, r) {
		return "", nil, hint.With(errOtherCheck(s), advice)
	}
	return s.ID, nil, nil
}

// unfinished reports whether running a session again would do anything, if only
// to clean up after a run that was killed at its very end. Ends that are neighbours
// leave nothing to do by hand, but a check has yet to try them.
func unfinished(s *state.Session) bool {
	return s.Standing.Status == state.Open || s.Standing.Untried || len(s.Places) > 0 || !s.Settings.HasCheck() && len(s.Probes) == 0
}

// goesOn reports whether the same command goes on with a session. Who edits the
// check's files after a search has ended wants them tried.
func (e *Engine) goesOn(s *state.Session) bool {
	return unfinished(s) && (s.Standing.Status == state.Open || e.editedSince(s) == "")
}

func sameEnds(a, b *state.Session, key func(state.End) string) bool {
	keys := func(s *state.Session) []string {
		var list []string
		for _, end := range s.Old {
			list = append(list, key(end))
		}
		slices.Sort(list)
		return append(list, key(s.New))
	}
	return slices.Equal(keys(a), keys(b))
}

// fitsCheck reports that a session has no check yet, or the one that was resolved.
// Named checks can share a command and differ in all else.
func (e *Engine) fitsCheck(s *state.Session, r *config.Resolved) bool {
	t := &s.Settings
	return !t.HasCheck() || s.Subdir == e.repo.Prefix && strings.EqualFold(t.Check, r.Check) &&
		t.Exec == r.Exec && slices.Equal(t.Command, r.Command)
}

func errOtherCheck(s *state.Session) error {
	return fmt.Errorf("session %s has another check: %s", s.ID, cmp.Or(s.Settings.Check, checkOf(&s.Settings)))
}

// resume gets a stored session ready to run, with the flags that were given now.
func (d *driver) resume(ctx context.Context, req Request, r *config.Resolved) error {
	s, before := d.s, d.s.Settings
	c, changes := config.Config{Settings: before}, req.Flags
	if !before.HasCheck() {
		if !r.HasCheck() {
			return errNoCheck()
		}
		changes = slices.DeleteFunc(slices.Clone(r.OfCheck), func(a config.Assignment) bool {
			_, givenNow := req.Flags.Get(a.Option.Name)
			return !givenNow && slices.Contains(s.Flags, a.Option.Name)
		})
		s.Subdir = d.repo.Prefix
	}
	voids := config.VoidsNothing
	for _, a := range changes {
		was := c.Settings
		if (config.Layer{a}).Apply(&c); !reflect.DeepEqual(was, c.Settings) {
			voids = max(voids, a.Option.Voids)
		}
	}
	s.Settings = c.Settings
	if s.Settings.Command, s.Settings.Exec = before.Command, before.Exec; !before.HasCheck() {
		s.Settings.Command, s.Settings.Exec = r.Command, r.Exec
	}
	if s.Settings.FindFix != before.FindFix {
		turnVerdictsByHand(s)
	}
	if err := d.admit(s); err != nil {
		return err
	}
	if err := d.checkRemote(ctx, s); err != nil {
		return err
	}

	if voids == config.VoidsAll || !before.HasCheck() {
		load, err := d.cargo(ctx, s)
		if err == nil {
			err = d.stow(load)
		}
		if err == nil && before.HasCheck() && d.owner != s.ID {
			// They hold the links, copies and build output of the old options.
			err = d.removeWorktreesOf(ctx, s.ID, d.placeDirs(s))
		}
		if err != nil {
			return err
		}
	}
	if name := d.editedSince(s); name != "" {
		d.Observer.Noted(fmt.Sprintf("%s has changed, but this session keeps the copy that it started with. To start over: git culprit reset --session %s", name, s.ID))
	}
	if voids == config.VoidsTimeouts && isStatistical(s) && slices.ContainsFunc(s.Probes, func(p state.Probe) bool {
		return counts(s, p) && timedOutOtherwise(p, &s.Settings)
	}) {
		voids = config.VoidsAll // The runs that ended in time are no fair sample.
	}
	voided := d.discard(func(p state.Probe) bool {
		return voids == config.VoidsAll || voids == config.VoidsTimeouts && timedOutOtherwise(p, &s.Settings) ||
			s.Settings.Fresh && !before.Fresh && !p.Clean
	})
	if voided > 0 {
		d.note("The new options set aside %s.", text.Count(voided, "verdict"))
	}
	s.Thorough = voided == 0 && (s.Thorough || s.Standing.Untried)
	if s.Standing.Status == state.Ambiguous && onlySkips(s) {
		// What was wrong then, such as a missing tool, may have been put right since.
		d.discard(func(state.Probe) bool { return true })
		d.Observer.Noted("Every probe was skipped last time, so those commits get another try.")
	}
	d.makeCurrent(s.ID)
	return d.pin(ctx)
}

// onlySkips reports that the check has run, and never gave a verdict.
func onlySkips(s *state.Session) bool {
	ran := func(p state.Probe) bool { return counts(s, p) }
	tested := func(p state.Probe) bool { return ran(p) && verdictOf(s, p) != string(bisect.Skip) }
	return slices.ContainsFunc(s.Probes, ran) && !slices.ContainsFunc(s.Probes, tested)
}

// timedOutOtherwise reports that a probe might end differently under new limits.
func timedOutOtherwise(p state.Probe, t *state.Settings) bool {
	return p.Cause == state.Timeout || p.Cause == state.BuildTimeout || t.Timeout > 0 && p.Seconds > t.Timeout.Seconds()
}
