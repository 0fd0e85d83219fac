package tactic

import (
	"cmp"
	"context"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/state"
)

// A Finding is how a case stands.
type Finding struct {
	// Case is the one in which the plan holds: it has the edits and the question that it took.
	Case Case
	// Plan has the conclusion, once there is one.
	Plan bisect.Plan
	// IsLikely says that only runs to confirm the culprit are missing, and IsProven that none are.
	IsLikely, IsProven bool

	// These add to a culprit what [state.Culprit] says of them.
	ChangedAt, TestFailsSince string
	AddsTest                  bool
	// TestAddedBy is the commit that brought a test which passes nowhere, and is not blamed for it.
	TestAddedBy string

	// Causes holds those that are proven, and are no commit.
	Causes []state.RootCause
	// Leads and Borrowed are those of [state.Standing].
	Leads    *state.Leads
	Borrowed []string

	// Failure is what is looked for, once that is known.
	Failure *state.Failure
	// Parts holds, if failing tests were followed one by one, the findings that have ended.
	Parts []Finding
	// OutputChanges are set if the bad end passes. The first is about where its output began, and each other about the output before.
	OutputChanges []Finding
	// Uncommitted is set if the user's changes are to blame, or no commit passes their test.
	Uncommitted *state.Uncommitted

	// Explained is set in the findings of [Explain].
	Explained *Explained

	// isRuled says that a tactic drew the conclusion, so there is no search to prove.
	isRuled bool
	// isNewTest says that the culprit brought the failing test, and that it passes nowhere.
	isNewTest bool
}

// Is reports whether the finding has that ending.
func (f Finding) Is(e bisect.Ending) bool {
	return f.Plan.Conclusion != nil && f.Plan.Conclusion.Ending == e
}

// Sides returns which of the culprit and its parent shows the failure, and which does not.
func (f Finding) Sides() (shows, other bisect.Target) {
	c := f.Plan.Conclusion
	if f.Case.settings().FindFix {
		return c.Parent, c.Culprit
	}
	return c.Culprit, c.Parent
}

// Culprits returns a finding for each proven culprit, oldest first. Its case has all the
// tests that this culprit broke.
func (f Finding) Culprits() []Finding {
	var culprits []Finding
	for _, part := range f.all() {
		isSame := func(other Finding) bool { return other.Plan.Conclusion.Culprit == part.Plan.Conclusion.Culprit }
		if !part.IsProven {
			continue
		}
		if i := slices.IndexFunc(culprits, isSame); i >= 0 {
			culprits[i].Case.Tests = slices.Concat(culprits[i].Case.Tests, part.Case.Tests)
		} else {
			culprits = append(culprits, part)
		}
	}
	slices.SortStableFunc(culprits, func(a, b Finding) int {
		return cmp.Compare(a.Plan.Conclusion.Culprit.Commit, b.Plan.Conclusion.Culprit.Commit)
	})
	return culprits
}

// AllCauses returns the causes of the finding and of its parts, each once.
func (f Finding) AllCauses() (causes []state.RootCause) {
	for _, part := range append([]Finding{f}, f.Parts...) {
		for _, cause := range part.Causes {
			isSame := func(other state.RootCause) bool {
				return other.Kind == cause.Kind && other.Name == cause.Name && other.Bad == cause.Bad && other.Test == cause.Test
			}
			if i := slices.IndexFunc(causes, isSame); i < 0 {
				causes = append(causes, cause)
			} else if len(cause.After) > 0 {
				causes[i] = cause
			}
		}
	}
	return causes
}

// all returns the parts that have ended, or else the finding itself.
func (f Finding) all() []Finding {
	if len(f.Parts) > 0 {
		return f.Parts
	}
	return slices.DeleteFunc([]Finding{f}, func(f Finding) bool { return f.Plan.Conclusion == nil })
}

func (f Finding) culprit() string { return f.Case.hash(f.Plan.Conclusion.Culprit.Commit) }

// changedFiles lists those of the culprit.
func (f Finding) changedFiles(ctx context.Context) (names []string, err error) {
	changes, err := f.Case.Checkout.Changes(ctx, f.Case.hash(f.Plan.Conclusion.Parent.Commit), f.culprit())
	for _, change := range changes {
		names = append(names, change.Path)
	}
	return names, err
}

// unproven returns a finding that has to wait for more runs after all.
func (f Finding) unproven() Finding {
	f.IsLikely = f.Is(bisect.Found)
	f.IsProven = false
	return f
}

// NamesOf returns what people call some tests.
func NamesOf(tests []state.Test) []string {
	var names []string
	for _, test := range tests {
		names = append(names, test.String())
	}
	return names
}
