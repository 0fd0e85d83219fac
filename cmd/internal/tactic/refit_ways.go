package tactic

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/inputs/newtest"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

const (
	// maxTrims is how often one commit is run to find what it cannot take. A runner stops at the first
	// assertion that fails, and a compiler after some errors.
	maxTrims = 8
	// maxOneAtATime is how many tests or rows are tried without the others.
	maxOneAtATime = 4
	// shownOfLine is how much of a part a note has.
	shownOfLine = 60
)

// A fit is one way to carry tests.
type fit struct {
	edit state.Edit
	// what says how an old commit is then tested.
	what string
	// lacksStep says that a statement is left out which the failure may depend on.
	lacksStep bool
	// isSingle says that it has one test or row of several.
	isSingle bool
	// aliases are the failing tests as the old commit then calls them.
	aliases []state.Test
}

// fitsFor returns the ways to try. Each obstacle that is cleared lies below the last, or costs the
// tests a part, so this ends.
func fitsFor(ctx context.Context, l *lab.Lab, c Case, old obstacle) ([]fit, error) {
	isAbove := c.fitting != nil && c.number(old.Commit) >= c.number(c.fitting.cleared)
	if len(c.Commits.Edits(state.RepairEdit)) > 0 || (isAbove || c.isSideline) && old.Verdict != bisect.Bad {
		return nil, nil
	}
	fits, err := trimmed(ctx, l, c, old)
	if err != nil || old.Verdict == bisect.Bad {
		return fits, err
	}
	former, err := inFormerFiles(ctx, c, old.Commit)
	if err != nil {
		return nil, err
	}
	singles, err := oneAtATime(ctx, c, old.today)
	if err != nil {
		return nil, err
	}
	fits = slices.Concat(former, fits, singles)
	tests := c.carried()
	for _, reach := range []state.Reach{state.FileHunks, state.WholeFiles} {
		change, err := c.Source.Tests(ctx, tests.From, tests.To, tests.Tests, reach)
		if err != nil {
			return nil, fmt.Errorf("look for a new test: %w", err)
		}
		if change != nil && !change.Edit.Is(tests) {
			fits = append(fits, fit{edit: change.Edit, what: "with more of " + text.List(change.Paths)})
		}
	}
	return fits, nil
}

// trimmed leaves out the parts that an old commit's output points at, and runs it again, until it
// points at none but today's. It returns no fit if it never pointed at any. If a step had to go, and the commit
// had come to a verdict before, that earlier fit is a second one: the step may just be where the bug shows there.
func trimmed(ctx context.Context, l *lab.Lab, c Case, old obstacle) (fits []fit, err error) {
	f, run := fit{edit: c.carried()}, old.Run
	var left []newtest.Part
	var withSteps []fit
	for range maxTrims {
		parts, _, err := partsInTheWay(ctx, c, f.edit, old.today, run)
		if len(parts) == 0 {
			return fits, err
		}
		if old.Verdict == bisect.Skip && run.Verdict == bisect.Bad && !f.lacksStep && slices.ContainsFunc(parts, isStep) {
			withSteps = fits
		}
		left = append(left, parts...)
		f.edit = leavingOut(f.edit, parts)
		f.lacksStep = slices.ContainsFunc(left, isStep)
		f.what = fmt.Sprintf("without %s of the test, such as %s", text.Count(len(left), "part"), quoted(left[0]))
		fits = append([]fit{f}, withSteps...)
		if run, err = c.in(c.Commits.With(f.edit)).try(l, run.Commit, bisect.Search); err != nil {
			return nil, err
		}
	}
	return fits, nil
}

// partsInTheWay returns those that a failing run points at and today's does not, and whether it
// points at one of today's. Where today's code does not compile the test, any of its errors will do.
func partsInTheWay(
	ctx context.Context, c Case, tests state.Edit, today, run ledger.Run,
) (others []newtest.Part, hasTodays bool, err error) {
	if run.Verdict == bisect.Good || run.Commit == today.Commit {
		return nil, false, nil
	}
	todays, err := c.Source.Parts(ctx, c.carried(), today.Facts)
	if err != nil {
		return nil, false, err
	}
	parts, err := c.Source.Parts(ctx, tests, run.Facts)
	mayDropTodays := today.Facts.Evidence != nil && today.Facts.Evidence.Unbuilt && run.Sighting != ledger.Shows
	for _, part := range parts {
		isTodays := slices.ContainsFunc(todays, func(other newtest.Part) bool { return other.IsNamed && other.ID == part.ID })
		switch {
		case !part.IsNamed:
		case isTodays && !mayDropTodays:
			hasTodays = true
		default:
			others = append(others, part)
		}
	}
	return others, hasTodays, err
}

// inFormerFiles returns a fit if a commit has a file of the tests under another name. What that file imports,
// and where it lies, suit the code of its day.
func inFormerFiles(ctx context.Context, c Case, commit string) ([]fit, error) {
	tests := c.carried()
	if c.Checkout == nil || tests.Reach != state.TestHunks {
		return nil, nil
	}
	changes, err := c.Checkout.Changes(ctx, commit, tests.From)
	if err != nil {
		return nil, fmt.Errorf("look for renamed tests: %w", err)
	}
	var names []string
	var aliases []state.Test
	for _, change := range changes {
		if change.From == "" || !slices.Contains(tests.Paths, change.Path) {
			continue
		}
		names = append(names, change.From)
		for _, test := range c.namedTests() {
			if above, isInFile := strings.CutSuffix(change.Path, test.Suite); isInFile && test.Suite != "" {
				test.Suite = strings.TrimPrefix(change.From, above)
				aliases = append(aliases, test)
			}
		}
	}
	if len(names) == 0 {
		return nil, nil
	}
	change, err := c.Source.Tests(ctx, tests.From, tests.To, tests.Tests, state.FormerFiles)
	if change == nil {
		return nil, err
	}
	return []fit{{edit: change.Edit, what: "in " + text.List(names), aliases: aliases}}, nil
}

// oneAtATime returns a fit for each test or row, if they are several. Those that today's output
// speaks of come first.
func oneAtATime(ctx context.Context, c Case, today ledger.Run) (fits []fit, err error) {
	parts, err := c.Source.Parts(ctx, c.carried(), today.Facts)
	cases := slices.DeleteFunc(slices.Clone(parts), func(part newtest.Part) bool { return !part.IsCase })
	if len(cases) < 2 {
		return nil, err
	}
	slices.SortStableFunc(cases, func(a, b newtest.Part) int { return cmp.Compare(b.Echo, a.Echo) })
	for i, one := range cases[:min(len(cases), maxOneAtATime)] {
		others := slices.Delete(slices.Clone(cases), i, i+1)
		fits = append(fits, fit{edit: leavingOut(c.carried(), others), what: "with only " + quoted(one), isSingle: true})
	}
	return fits, nil
}

func leavingOut(tests state.Edit, parts []newtest.Part) state.Edit {
	for _, part := range parts {
		tests = tests.LeavingOut(part.ID)
	}
	return tests
}

func isStep(part newtest.Part) bool { return part.IsStep }

func quoted(part newtest.Part) string {
	return "`" + text.Clip(text.Line(part.Line), shownOfLine) + "`"
}
