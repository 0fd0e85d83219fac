package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

// A claim is a verdict with who gave it.
type claim struct{ commit, verdict, source string }

// The sources of claims, beside the ends.
const (
	byHand  = "by hand"
	byCheck = "by the check"
)

// retraction says how to be rid of a claim.
func (c claim) retraction() string {
	switch c.source {
	case byHand:
		return "take that one back with: git culprit undo " + text.Short(c.commit)
	case byCheck:
		return "take the last one back with: git culprit undo"
	}
	return "if that end is wrong, start a new session"
}

// claims lists the verdicts that a new one must agree with, the latest first.
func claims(s *state.Session) []claim {
	oldVerdict, _ := verdictFor(s, "old")
	newVerdict, _ := verdictFor(s, "new")
	var all []claim
	for _, end := range s.Old {
		all = append(all, claim{end.Commit, oldVerdict, "as the end " + end.Name})
	}
	if !s.NewAssumed || s.Settings.HasCheck() {
		all = append(all, claim{s.New.Commit, newVerdict, "as the end " + s.New.Name})
	}
	for _, p := range s.Probes {
		switch {
		case p.Verdict == string(bisect.Skip):
		case isManual(p):
			all = append(all, claim{p.Commit, p.Verdict, byHand})
		case counts(s, p) && p.Onto == "" && !isStatistical(s):
			all = append(all, claim{p.Commit, p.Verdict, byCheck})
		}
	}
	slices.Reverse(all)
	return all
}

// contradiction returns an error if a verdict would put an old commit after a new
// one.
func (e *Engine) contradiction(ctx context.Context, s *state.Session, commit, verdict string) error {
	for _, c := range claims(s) {
		if c.verdict == verdict {
			continue
		}
		older, newer, relation := c.commit, commit, "its ancestor "+text.Short(c.commit)
		if isNew(s, verdict) {
			older, newer, relation = commit, c.commit, "its descendant "+text.Short(c.commit)
		}
		if c.commit == commit {
			relation = "it"
		}
		if yes, err := e.repo.IsAncestor(ctx, older, newer); err != nil {
			return err
		} else if !yes {
			continue
		}
		if isNew(s, verdict) && c.commit != commit {
			// That the merge base is new is a finding, which ends the search.
			if yes, err := e.isUntestedBase(ctx, s, commit); yes || err != nil {
				return err
			}
		}
		return &contradictionError{commit: commit, verdict: verdict, relation: relation, with: c}
	}
	return nil
}

type contradictionError struct {
	commit, verdict, relation string
	with                      claim
}

func (e *contradictionError) Error() string {
	return fmt.Sprintf("cannot mark %s %s: %s is %s, %s", text.Short(e.commit), e.verdict, e.relation, e.with.verdict, e.with.source)
}

// isUntestedBase reports that a commit is where the old commits part from the new
// end, and has no verdict of its own.
func (e *Engine) isUntestedBase(ctx context.Context, s *state.Session, commit string) (bool, error) {
	var old []string
	for _, c := range claims(s) {
		if c.commit == commit {
			return false, nil
		} else if !isNew(s, c.verdict) {
			old = append(old, c.commit)
		}
	}
	b, err := e.boundsOf(ctx, s)
	if err != nil || b.assumed {
		return false, err
	}
	bases, err := e.repo.MergeBases(ctx, b.tip(), old...)
	return slices.Contains(bases, commit), err
}
