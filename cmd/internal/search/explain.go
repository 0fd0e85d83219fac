package search

import (
	"context"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/tactic"
	"github.com/git-culprit/git-culprit/state"
)

// explain plays what the session asks for beyond its search, which must have ended.
func (x *Search) explain(ctx context.Context) error {
	s := x.session
	for i, found := range x.blamed() {
		isWanted := i == 0 && s.Settings.Explain || found.Uncommitted != nil || slices.Contains(s.Explain, found.Subject())
		if !isWanted {
			continue
		}
		explained, err := tactic.Explain(ctx, x.lab, x.edits, x.bounds.Tip(), found)
		x.explained = append(x.explained, explained)
		if err != nil {
			return err
		}
	}
	if err := x.explainOrder(ctx); err != nil || x.fix == nil {
		return err
	}
	return x.cure(ctx)
}

// explainOrder is for the tests that pass alone, where no commit is to blame.
func (x *Search) explainOrder(ctx context.Context) error {
	for _, part := range x.found.Parts {
		if !x.session.Settings.Explain || part.IsProven || !slices.ContainsFunc(part.Causes, state.RootCause.IsOrder) {
			continue
		}
		explained, err := tactic.ExplainOrder(ctx, x.lab, part)
		x.explained = append(x.explained, explained)
		if err != nil {
			return err
		}
	}
	return nil
}

// A Fix asks a search to go on to a cure for the user's checkout, and receives it.
type Fix struct {
	// Of is the one culprit to cure, or "" for all.
	Of   string
	Cure state.Cure
}

func (x *Search) cure(ctx context.Context) (err error) {
	sick := slices.DeleteFunc(slices.Clone(x.explained), func(f tactic.Finding) bool { return f.Explained == nil || x.fix.Of != "" && f.Subject() != x.fix.Of })
	if len(x.explained) == 0 && slices.ContainsFunc(x.found.AllCauses(), func(c state.RootCause) bool { return c.Patch != "" }) {
		sick = []tactic.Finding{x.found}
	}
	switch t := &x.session.Settings; {
	case t.FindFix || t.Metric != "" || t.NoCheckout:
		x.fix.Cure = state.Cure{Message: "Only a failure of the files can be cured, and this search has --find-fix, --metric or --no-checkout."}
	case len(sick) == 0:
		x.fix.Cure = state.Cure{Message: "The search has found nothing that a patch could undo."}
	default:
		x.fix.Cure, err = tactic.Fix(ctx, x.lab, x.edits, sick)
	}
	return err
}

// blamed returns the findings that can be explained, oldest first.
func (x *Search) blamed() []tactic.Finding {
	culprits := x.found.Culprits()
	switch {
	case !x.session.Settings.HasCheck():
		return nil
	case x.found.Uncommitted.AreToBlame(), len(culprits) == 0 && x.found.Is(bisect.Found):
		culprits = []tactic.Finding{x.found}
	}
	edge, _ := x.repo.ShallowCommits() // The standing tells of any trouble.
	return slices.DeleteFunc(culprits, func(f tactic.Finding) bool { return slices.Contains(edge, f.Subject()) })
}

// addExplanations gives a standing those of the last plan, and all causes.
func (x *Search) addExplanations(st *state.Standing) {
	all := x.found
	all.Parts = slices.Concat(all.Parts, x.explained)
	st.Causes = all.AllCauses()
	for _, found := range x.explained {
		if e := found.Explained; e != nil && e.Change != nil {
			st.Explanations = append(st.Explanations, &e.Explanation)
		}
	}
}

// IsExplaining reports that the last plan wants probes although the search has ended.
func (x *Search) IsExplaining() bool { return x.isExplaining }
