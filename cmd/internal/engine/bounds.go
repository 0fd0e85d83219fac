package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/state"
)

// bounds are the ends as verdicts by hand have moved them. As in git bisect, each
// old verdict adds an end and each new one replaces that end. If the session has a
// check, it then doubts these ends like any others.
type bounds struct {
	old []string
	new string
	// top is the newest end that new was narrowed from, if any.
	top string
	// assumed says that the search is by hand, and nobody has named a new end.
	assumed bool
	moved   bool
}

// tip is the new end as it was first named.
func (b bounds) tip() string { return cmp.Or(b.top, b.new) }

func givenBounds(s *state.Session) bounds {
	return bounds{old: commitsOf(s.Old), new: s.New.Commit, assumed: s.NewAssumed}
}

func (e *Engine) boundsOf(ctx context.Context, s *state.Session) (bounds, error) {
	b := givenBounds(s)
	for _, p := range s.Probes {
		if isManual(p) && p.Verdict != string(bisect.Skip) {
			if _, err := e.narrow(ctx, &b, p.Commit, isNew(s, p.Verdict)); err != nil {
				return b, err
			}
		}
	}
	b.assumed = b.assumed && !s.Settings.HasCheck()
	return b, nil
}

// isNew reports whether a good or bad verdict is that of the new end.
func isNew(s *state.Session, verdict string) bool {
	return (verdict == string(bisect.Bad)) != s.Settings.FindFix
}

// turnVerdictsByHand keeps each on its side of the change, as the ends stay, when
// the search turns from a bug to a fix or back.
func turnVerdictsByHand(s *state.Session) {
	for i := range s.Probes {
		switch p := &s.Probes[i]; {
		case !isManual(*p):
		case p.Verdict == string(bisect.Good):
			p.Verdict = string(bisect.Bad)
		case p.Verdict == string(bisect.Bad):
			p.Verdict = string(bisect.Good)
		}
	}
}

// narrow moves the bounds by one verdict, and reports whether that told anything.
func (e *Engine) narrow(ctx context.Context, b *bounds, commit string, isNew bool) (bool, error) {
	if !isNew {
		known := slices.Contains(b.old, commit)
		if !known {
			b.old, b.moved = append(b.old, commit), true
		}
		return !known, nil
	}
	if b.assumed {
		b.new, b.assumed, b.moved = commit, false, true
		return true, nil
	}
	bases, err := e.repo.MergeBases(ctx, b.new, commit)
	switch {
	case err != nil || slices.Contains(bases, b.new):
		return false, err
	case !slices.Contains(bases, commit):
		b.top = ""
	case b.top == "":
		b.top = b.new
	}
	b.new, b.moved = commit, true
	return true, nil
}
