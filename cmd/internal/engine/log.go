package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/bisectlog"
	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/state"
)

// Log returns the session's verdicts in the format of `git bisect log`. Those that
// git could not follow are left out: of merged probes, of a check that contradicts
// itself, and any that go against the others.
func (e *Engine) Log(ctx context.Context, id string) (string, error) {
	s, err := e.load(id)
	if err != nil {
		return "", err
	}
	t := &s.Settings
	log := bisectlog.Log{TermOld: t.TermOld, TermNew: t.TermNew, FindFix: t.FindFix, FirstParent: t.FirstParent}
	if t.FindFix {
		log.TermOld, log.TermNew = cmp.Or(t.TermOld, "broken"), cmp.Or(t.TermNew, "fixed")
		// To git, good is always old and bad new.
		if log.TermOld == log.TermNew || log.TermOld == "bad" || log.TermNew == "good" {
			log.TermOld, log.TermNew = "broken", "fixed"
		}
	} else if t.TermOld != "" || t.TermNew != "" {
		log.TermOld, log.TermNew = cmp.Or(t.TermOld, "good"), cmp.Or(t.TermNew, "bad")
	}
	b := givenBounds(s)
	if b.assumed = b.assumed && !t.HasCheck(); !b.assumed {
		log.New = s.New.Commit
	}
	// Git gives up a replay whose start line leaves it with a merge base to test.
	for _, end := range s.Old {
		if below, err := e.repo.IsAncestor(ctx, end.Commit, s.New.Commit); err != nil {
			return "", err
		} else if below {
			log.Old = append(log.Old, end.Commit)
		} else {
			log.Entries = append(log.Entries, bisectlog.Entry{Term: cmp.Or(log.TermOld, "good"), Rev: end.Commit, Subject: end.Name})
		}
	}
	for _, p := range s.Probes {
		verdict := verdictOf(s, p)
		if !isManual(p) && (!counts(s, p) || p.Onto != "" || isStatistical(s)) {
			continue
		}
		// A branch that fails for reasons of its own would lead git astray.
		if c := s.Standing.Culprit; c != nil && !isManual(p) && verdict != string(bisect.Skip) {
			if has, err := e.repo.IsAncestor(ctx, c.Commit, p.Commit); err != nil {
				return "", err
			} else if has != isNew(s, verdict) {
				continue
			}
		}
		entry := bisectlog.Entry{Term: "skip", Rev: p.Commit, Subject: p.Subject}
		if verdict != string(bisect.Skip) {
			told, err := e.follows(ctx, &b, p.Commit, isNew(s, verdict))
			if err != nil {
				return "", err
			} else if !told {
				continue
			}
			if entry.Term = cmp.Or(log.TermOld, "good"); isNew(s, verdict) {
				entry.Term = cmp.Or(log.TermNew, "bad")
			}
		}
		log.Entries = append(log.Entries, entry)
	}
	// Git would let a skip outweigh a verdict.
	judged := map[string]bool{}
	for _, entry := range log.Entries {
		judged[entry.Rev] = judged[entry.Rev] || entry.Term != "skip"
	}
	log.Entries = slices.DeleteFunc(log.Entries, func(entry bisectlog.Entry) bool { return entry.Term == "skip" && judged[entry.Rev] })
	if c := s.Standing.Culprit; c != nil {
		log.Culprit = bisectlog.Entry{Rev: c.Commit, Subject: c.Subject}
	}
	return log.String(), nil
}

// follows narrows b by a verdict that adds to it and does not go against it.
func (e *Engine) follows(ctx context.Context, b *bounds, commit string, isNew bool) (bool, error) {
	older, newer := b.new, []string{commit}
	if isNew {
		older, newer = commit, b.old
	}
	if len(newer) > 0 && (isNew || !b.assumed) {
		if bases, err := e.repo.MergeBases(ctx, older, newer...); err != nil || slices.Contains(bases, older) {
			return false, err
		}
	}
	return e.narrow(ctx, b, commit, isNew)
}

// Replay starts a session from a log. If any line of it is wrong, none is made.
func (e *Engine) Replay(ctx context.Context, req Request, log *bisectlog.Log) (*Result, error) {
	type option struct {
		name   string
		values []string
	}
	options := []option{
		{"good", log.Old},
		{"bad", strings.Fields(log.New)},
		{"path", log.Paths},
		{"term-old", strings.Fields(log.TermOld)},
		{"term-new", strings.Fields(log.TermNew)},
	}
	if log.FindFix {
		options = append(options, option{"find-fix", []string{"true"}})
	}
	if log.FirstParent {
		options = append(options, option{"first-parent", []string{"true"}})
	}
	top := e.Place()
	top.Prefix = ""
	for _, o := range options {
		if _, given := req.Flags.Get(o.name); len(o.values) > 0 && !given {
			a, err := config.Assign(config.Find(o.name), o.values, top, "the log's "+o.name)
			if err != nil {
				return nil, err
			}
			req.Flags = append(req.Flags, a)
		}
	}
	return e.start(ctx, req, func(s *state.Session) error {
		for _, entry := range log.Entries {
			term := entry.Term
			if _, err := verdictFor(s, term); errors.Is(err, ErrUnknownTerm) {
				term = strings.ToLower(term)
			}
			if err := e.mark(ctx, s, term, []string{entry.Rev}); err != nil {
				return fmt.Errorf("line %d: %w", entry.Line, err)
			}
		}
		return nil
	})
}
