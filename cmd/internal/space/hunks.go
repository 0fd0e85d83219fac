package space

import (
	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/state"
)

// The commits of a [Hunks], as its strategy numbers them.
const (
	hunksBase bisect.Commit = iota + 1
	hunksCulprit
	hunksTip
)

// Reverted is the target of the tip with the change reverted.
var Reverted = bisect.Target{Commit: hunksTip, Revert: hunksCulprit}

// Part returns the target of some hunks.
func Part(hunks []int) bisect.Target {
	return bisect.Target{Commit: hunksBase, Hunks: bisect.SubsetOf(hunks)}
}

// A Change is a diff whose hunks can be applied in any choice.
type Change interface {
	// Files returns how many hunks each file has, and Ties the groups that may only build together.
	Files() []int
	Ties() [][]int
	// Part returns the edit that makes some of the hunks.
	Part(bisect.Subset) state.Edit
}

// Hunks is every choice of a change's hunks, on the code that the change was made to. It may
// also hold a later commit with the change reverted.
type Hunks struct {
	change  Change
	options bisect.ExplainOptions
	// base is without any hunk. Unless tip is nil, revert is tried there.
	base   state.Trial
	tip    *state.Trial
	revert state.Edit
}

// NewHunks returns the space of a change that turns base from good to bad, as a search with
// these options has concluded.
func NewHunks(change Change, base state.Trial, options bisect.Options, found bisect.Conclusion) Hunks {
	h := Hunks{change: change, base: base}
	h.options = bisect.ExplainOptions{Options: options, Files: change.Files(), Ties: change.Ties()}
	h.options.Found = bisect.Conclusion{Rates: found.Rates, Shift: found.Shift}
	h.options.Base = bisect.Target{Commit: hunksBase}
	h.options.New = hunksBase
	return h
}

// Reverting returns the space in which an edit that undoes the change is tried on a tip.
func (h Hunks) Reverting(revert state.Edit, tip state.Trial) Hunks {
	h.tip = &tip
	h.revert = revert
	h.options.New = hunksTip
	h.options.Found.Culprit = bisect.Target{Commit: hunksCulprit}
	return h
}

// Confirming returns the space whose proof is repeated at least so often.
func (h Hunks) Confirming(times int) Hunks {
	h.options.Confirm = max(h.options.Confirm, times)
	return h
}

// Trial implements [lab.Space].
func (h Hunks) Trial(t bisect.Target) state.Trial {
	switch {
	case t.Revert != bisect.None:
		return h.tip.First(h.revert)
	case t.Commit == hunksTip:
		return *h.tip
	case t.Hunks != "":
		return h.base.First(h.change.Part(t.Hunks))
	}
	return h.base
}

// Target implements [lab.Space].
func (h Hunks) Target(t state.Trial) (bisect.Target, bool) {
	targets := []bisect.Target{{Commit: hunksBase}}
	if len(t.Edits) > 0 {
		targets = append(targets, bisect.Target{Commit: hunksBase, Hunks: bisect.Subset(t.Edits[0].Hunks)})
	}
	if h.tip != nil {
		targets = append(targets, bisect.Target{Commit: hunksTip}, Reverted)
	}
	for _, target := range targets {
		if h.Trial(target).HasCodeOf(t) {
			return target, true
		}
	}
	return bisect.Target{}, false
}

// Counts implements [lab.Space].
func (h Hunks) Counts(t state.Trial) bool { return t.Only == nil || t.Only.Is(h.base.Only) }

// Strategy implements [lab.Space].
func (h Hunks) Strategy() bisect.Strategy { return bisect.NewExplanation(h.options) }
