package tactic

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/edits"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

// Fix looks for the smallest patch that cures the user's checkout of some findings, which come
// from [Explain] or have causes that are no commit.
//
// Say that one commit broke a test, and that two of its ten hunks are guilty. The whole check is run
// on the checkout as it stands, to see that the test fails there today. It is then run with the two
// hunks reverted, and if the test still fails, with all ten. With a second culprit, the same is done
// on top of the first one's cure.
func Fix(ctx context.Context, l *lab.Lab, maker *edits.Maker, findings []Finding) (state.Cure, error) {
	l.Explain(state.Fixing)
	sick, err := maker.AsItStands(ctx)
	if err != nil {
		return state.Cure{}, err
	}
	for _, lent := range findings[0].Case.Commits.Edits(state.InputsEdit) {
		sick = sick.Then(lent)
	}

	cured := sick
	var treated []Case
	var labels []string
	for _, found := range slices.Backward(findings) {
		shows, err := found.Case.failsOn(l, sick)
		if err != nil {
			return state.Cure{}, err
		}
		if !shows {
			continue
		}
		treated = append(treated, found.Case)
		cure, whyNot, err := cureFor(ctx, l, maker, found, cured, treated)
		if err != nil || whyNot != "" {
			return state.Cure{Message: whyNot}, err
		}
		cured = cured.Then(cure)
		labels = append(labels, cure.Label)
	}
	before, err := l.Try(sick, nil, bisect.Explain)
	switch {
	case err != nil:
		return state.Cure{}, err
	case len(treated) == 0 && before.Verdict == bisect.Good:
		return state.Cure{Message: "Your checkout passes the check as it stands.", Passes: true}, nil
	case len(treated) == 0:
		return state.Cure{Message: "Your checkout does not show the failure: " + cmp.Or(before.Why, "it fails in another way") + "."}, nil
	}

	after, err := l.Try(cured, nil, bisect.Explain)
	if err != nil {
		return state.Cure{}, err
	}
	cure, err := maker.KeepCure(ctx, sick, cured)
	cure.Passes = after.Verdict == bisect.Good
	cure.Message = "The failure is gone from your checkout " + strings.Join(labels, ", and ") + "."
	for _, test := range failedIn(after) {
		if slices.ContainsFunc(failedIn(before), func(old state.Test) bool { return old.ID() == test.ID() }) {
			cure.StillFailing = append(cure.StillFailing, test.String())
		} else {
			cure.Breaks = append(cure.Breaks, test.String())
		}
	}
	return cure, err
}

func failedIn(r ledger.Run) []state.Test {
	if r.Verdict == bisect.Good || r.Facts.Evidence == nil {
		return nil
	}
	return r.Facts.Evidence.Failed
}

// cureFor returns the first of a finding's cures that rids a trial of the failures of some cases,
// or else says why none does.
func cureFor(ctx context.Context, l *lab.Lab, maker *edits.Maker, found Finding, sick state.Trial, cases []Case) (state.Edit, string, error) {
	cures, err := curesOf(ctx, maker, found, sick)
	if err != nil {
		return state.Edit{}, "", err
	}
	whyNot := "No patch is known that could cure this."
	for _, cure := range cures {
		symptom, err := symptomOn(ctx, l, sick.Then(cure), cases)
		if err != nil || symptom == "" {
			return cure, "", err
		}
		whyNot = fmt.Sprintf("Your checkout is not cured %s: %s.", cure.Label, symptom)
	}
	return state.Edit{}, whyNot, nil
}

// curesOf returns what may cure a finding, the smallest first.
func curesOf(ctx context.Context, maker *edits.Maker, found Finding, sick state.Trial) (cures []state.Edit, err error) {
	for _, cause := range found.AllCauses() {
		if cause.Patch == "" {
			continue
		}
		pin, err := maker.Patching(ctx, cause.Commit, []byte(cause.Patch))
		if err != nil {
			return nil, fmt.Errorf("pin %s: %w", cause.Name, err)
		}
		cures = append(cures, pin.Redo("with "+cause.Name+" pinned to "+cause.Good))
	}
	x := found.Explained
	if x == nil || len(x.Withheld) > 0 { // A patch would show those files.
		return cures, nil
	}
	for _, hunks := range [][]int{slices.DeleteFunc(slices.Clone(x.Guilty), among(x.Supporting)), x.Guilty} {
		if len(hunks) == 0 {
			continue
		}
		revert := x.Change.Revert(hunks...)
		if found.Uncommitted != nil {
			revert.Label = "with " + text.Count(len(hunks), "hunk") + " of your changes reverted"
		}
		cures = append(cures, revert)
	}
	for _, part := range found.Case.Commits.Edits(state.PartEdit) {
		rest, err := maker.RevertRest(ctx, part)
		if err != nil {
			return nil, err
		}
		cures = append(cures, rest)
	}
	if found.Uncommitted != nil {
		return cures, nil
	}
	cures = append(cures, x.Change.Revert())
	forced, err := maker.Overwriting(ctx, sick, x.Change.Revert(x.Guilty...))
	if forced != nil {
		cures = append(cures, *forced)
	}
	return cures, err
}

// apart returns a case for each test, so that the pass of one cannot stand for another's.
func (c Case) apart() []Case {
	if len(c.Tests) == 0 || len(c.namedTests()) == 0 {
		return []Case{c}
	}
	var cases []Case
	for _, test := range c.Tests {
		cases = append(cases, c.about(test))
	}
	return cases
}

// failsOn reports that a trial has some of the case's failure.
func (c Case) failsOn(l *lab.Lab, t state.Trial) (bool, error) {
	for _, one := range c.apart() {
		if run, err := l.Try(t, one.Question, bisect.Explain); err != nil || run.Verdict == bisect.Bad {
			return err == nil, err
		}
	}
	return false, nil
}

// symptomOn returns "" if a trial was seen to be free of the failures of some cases, and else what
// was seen instead. To take a test away is no cure.
func symptomOn(ctx context.Context, l *lab.Lab, whole state.Trial, cases []Case) (string, error) {
	for _, c := range cases {
		for _, one := range c.apart() {
			run, err := l.Try(whole, one.Question, bisect.Explain)
			if err == nil && run.Sighting == ledger.Inferred {
				alone := whole
				if alone.Only, err = c.Source.Select(ctx, c.Tests); alone.Only != nil {
					run, err = l.Try(alone, one.Question, bisect.Explain)
				}
			}
			switch {
			case err != nil:
				return "", err
			case run.Sighting == ledger.Inferred:
				return "other tests fail, and the failing one was not seen to pass", nil
			case run.Sighting == ledger.Absent:
				return "that only takes the test away", nil
			case run.Sighting != ledger.Clear:
				return cmp.Or(run.Why, "it still fails"), nil
			}
		}
	}
	return "", nil
}
