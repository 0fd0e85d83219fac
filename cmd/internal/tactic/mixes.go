package tactic

import (
	"context"
	"fmt"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/edits"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/cmd/internal/space"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/state"
)

// maxBlamed bounds how many packages are named for one failure, and how many beside each.
const maxBlamed = 3

// mixes finds the package to blame, of some that have moved.
//
// Say that a trial fails, and passes with the old versions of a, b, c and d. Moving ever more of
// them makes a line to search: it passes with a and b moved, and fails with c too. Two controls
// follow. If moving only c passes, it breaks together with a or b, and those are searched. If
// holding back only c still fails, d has a fault of its own. Last come the releases of c.
type mixes struct {
	lab *lab.Lab
	c   Case
	// base fails as it is. It has the packages of commit, which may be [state.NotCommitted].
	base   state.Trial
	commit string
	moves  []state.Move
}

// holding returns the trial in which some packages have their old versions. The others are pinned
// to their new ones, or a package manager would take them back too where that suits it.
func (m mixes) holding(held ...[]state.Move) state.Trial {
	old := slices.Concat(held...)
	if len(old) == 0 {
		return m.base
	}
	mix := edits.Pinning(m.pins(m.moves, old))
	if len(m.moves) > 1 {
		mix.Label = fmt.Sprintf("with %d of %d packages held back", len(old), len(m.moves))
	}
	return m.base.Then(mix)
}

func (mixes) pins(moves, old []state.Move) (pins []state.Pin) {
	for _, move := range moves {
		pin := move.At(move.Old)
		if !slices.Contains(old, move) {
			pin.Version = move.New
			// An old release seldom works with the next major line of what it needs.
			pin.MayFollow = move.HasTwin || !toolchain.SameLine(move.Old, move.New)
		}
		pins = append(pins, pin)
	}
	return pins
}

func (m mixes) verdict(t state.Trial) (bisect.Verdict, error) {
	run, err := m.lab.Try(t, m.c.Question, bisect.Search)
	return run.Verdict, err
}

// blame returns the causes, given that the base passes with all packages held back. cure is the
// edit that holds back just the guilty ones.
func (m mixes) blame(ctx context.Context) (causes []state.RootCause, cure state.Edit, err error) {
	var guilty []state.Move
	verdict := bisect.Bad
	for rest := m.moves; verdict == bisect.Bad && len(rest) > 0 && len(causes) < maxBlamed; {
		before, group, after, err := m.split(rest, guilty)
		if len(group) == 0 {
			return causes, cure, err
		}
		others := slices.Concat(guilty, after)
		partners, err := m.partners(before, others)
		if err != nil {
			return nil, cure, err
		}
		guilty = slices.Concat(guilty, group)
		cure = edits.Pinning(m.pins(guilty, guilty))
		if verdict, err = m.verdict(m.base.Then(cure)); err != nil {
			return nil, cure, err
		}
		// Where the user's own pin would cure it, the releases are tried in that way.
		moved := m.moves
		if verdict == bisect.Good {
			moved = guilty
		}
		cause, err := m.release(ctx, group, moved, others)
		if cause == nil {
			return causes, cure, err
		}
		for _, partner := range slices.Concat(group[1:], partners) {
			cause.With = append(cause.With, partner.Name+" "+partner.New)
		}
		causes = append(causes, *cause)
		rest = after
	}
	for i := range causes {
		if verdict != bisect.Good {
			causes[i].Pin, causes[i].Patch = "", ""
		}
	}
	return causes, cure, nil
}

// split finds where the failure begins as ever more of some packages move, with others held back.
// group holds several if they cannot be moved one by one, and none if no such place is found.
func (m mixes) split(moves, others []state.Move) (before, group, after []state.Move, err error) {
	var trials []state.Trial
	for i := range len(moves) + 1 {
		trials = append(trials, m.holding(others, moves[i:]))
	}
	line := space.NewLine(trials, m.c.Commits)
	plan, err := m.lab.Search(line, m.c.Question)
	good, bad, isFound := line.Sides(plan)
	if err != nil || !isFound {
		return nil, nil, nil, err
	}
	group, after = moves[good:bad], moves[bad:]
	for _, move := range moves[good:bad] {
		fewer := slices.DeleteFunc(slices.Clone(group), func(other state.Move) bool { return other == move })
		if len(fewer) == 0 {
			break
		}
		verdict, err := m.verdict(m.holding(others, after, []state.Move{move}))
		if err != nil {
			return nil, nil, nil, err
		}
		switch verdict {
		case bisect.Bad:
			group, after = fewer, append([]state.Move{move}, after...)
		case bisect.Good:
			return slices.Concat(moves[:good], fewer), []state.Move{move}, after, nil
		default:
		}
	}
	return moves[:good], group, after, nil
}

// partners returns those of some packages without whose moves a mix does not fail. others are held
// back throughout.
func (m mixes) partners(moves, others []state.Move) (found []state.Move, err error) {
	for len(moves) > 0 && len(found) < maxBlamed {
		if verdict, err := m.verdict(m.holding(others, moves)); verdict != bisect.Good {
			return found, err
		}
		before, group, after, err := m.split(moves, others)
		if err != nil {
			return nil, err
		}
		found = append(found, group...)
		moves, others = before, slices.Concat(others, after)
	}
	return found, nil
}

// release searches the releases of a group's first package, and proves the one that it finds. The
// trials pin all of moved, and of those, others to their old versions. It returns nil without a proof.
func (m mixes) release(ctx context.Context, group, moved, others []state.Move) (*state.RootCause, error) {
	move := group[0]
	between, err := m.c.Outside.Between(ctx, m.commit, move)
	if err != nil {
		return nil, err
	}
	versions := slices.Concat([]string{move.Old}, between, []string{move.New})
	trials := []state.Trial{m.base.Then(edits.Pinning(m.pins(moved, slices.Concat(others, group))))}
	for _, version := range versions[1:] {
		pins := m.pins(moved, others)
		pins[slices.Index(moved, move)] = move.At(version)
		mix := edits.Pinning(pins)
		mix.Label = text.Line("with " + move.Name + " " + version)
		trials = append(trials, m.base.Then(mix))
	}
	good, bad, proof, err := proveLine(m.lab, m.c, trials)
	if proof == nil {
		return nil, err
	}
	move.Old, move.New = versions[good], versions[bad]
	cause, err := m.c.Outside.Cause(ctx, m.commit, move)
	cause.Untested = versions[good+1 : bad]
	cause.Commit = m.commit
	cause.Proof = *proof
	if err != nil {
		return nil, err
	}
	return &cause, nil
}

// proveLine returns the last of some trials that passes and the first that fails. proof is nil if
// there are no such two.
func proveLine(l *lab.Lab, c Case, trials []state.Trial) (good, bad int, proof *state.CauseProof, err error) {
	line := space.NewLine(trials, c.Commits)
	plan, err := l.Search(line, c.Question)
	good, bad, isFound := line.Sides(plan)
	if err != nil || !isFound {
		return 0, 0, nil, err
	}
	// Trials between the two that could not be tested would keep the audit from proving anything.
	pair := space.NewLine([]state.Trial{trials[good], trials[bad]}, c.Commits)
	if plan, err = l.Prove(pair, c.Question); err != nil || plan.Conclusion.Ending != bisect.Found {
		return 0, 0, nil, err
	}
	rate := func(place bisect.Commit) state.Rate {
		return l.RunsAt(pair, bisect.Target{Commit: place}, c.Question).Rate()
	}
	return good, bad, &state.CauseProof{Without: rate(1), With: rate(2)}, nil
}
