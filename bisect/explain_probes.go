package bisect

import (
	"cmp"
	"maps"
	"slices"
)

// wanted lists the probes that are worth running, the most useful first. The revert
// leads, so that it is known even if runs run out.
func (q *explainRound) wanted(r *reduction) []Probe {
	var want []Probe
	var targets []Target
	if next, open := q.nextRevert(); open && q.repeats() {
		want = q.repeat(q.revert)
		for i := range want {
			want[i].Clean = next.Clean
		}
		return want
	} else if open {
		want = append(want, next)
	}
	result := q.target(r.set.name())
	switch {
	case r.refuted:
	case r.halted && (q.repeats() || q.strict):
		targets = append(targets, q.target(r.waiting))
	case r.halted:
		targets = append(targets, q.ahead(r)...)
	case len(want) > 0 || len(r.set) == 0 || !q.repeats():
	case q.verdicts[result] == "":
		targets = append(targets, result)
	case q.verdicts[q.opt.Base] == "":
		targets = append(targets, q.opt.Base)
	}
	if len(targets) > 0 && q.repeats() {
		return q.repeat(targets[0])
	}
	for _, t := range targets {
		want = append(want, Probe{Target: t, Purpose: Explain})
	}
	if q.strict {
		return want[:min(len(want), 1)]
	}
	return want
}

// nextRevert returns the run that the verdict on the revert still needs, if any. It
// starts clean, as the new end is far from all else that the worktree has built. A
// failure could be chance or a neighbour's doing, so it must show again.
func (q *explainRound) nextRevert() (Probe, bool) {
	all := q.runs[q.revert]
	next := Probe{Target: q.revert, Purpose: Explain, Clean: len(all) == 0, Alone: len(all) > 0}
	if q.verdicts[q.revert] == "" || q.repeats() || q.opt.Confirm == 0 {
		return next, q.verdicts[q.revert] == ""
	}
	return next, crowdedOut(all) || len(all.with(Bad)) == 1 && len(all) <= confirmSkips
}

// crowdedOut reports that a target never passed, and never had the machine to itself.
func crowdedOut(of runs) bool {
	return len(of) > 0 && !of.has(Good) && !of.any(func(o Observation) bool { return o.Alone })
}

// ahead lists the subset that the reduction waits for, and those that it is
// likeliest to want after that. There are more than slots, so that a probe that
// may still matter is not cancelled.
func (q *explainRound) ahead(r *reduction) []Target {
	type future struct {
		assumed map[Subset]Verdict
		chance  float64
	}
	counts := map[Verdict]float64{Good: 2, Bad: 2, Skip: 0.5}
	for _, v := range q.verdicts {
		counts[v]++
	}
	total := counts[Good] + counts[Bad] + counts[Skip]

	var targets []Target
	futures := []future{{chance: 1}}
	for tries := 0; len(futures) > 0 && len(targets) < max(1, 2*len(q.slots)-1) && tries <= 4*len(q.slots); tries++ {
		f := futures[0]
		futures = futures[1:]
		if tries > 0 {
			r = q.reduce(f.assumed)
		}
		if !r.halted || r.refuted {
			continue
		}
		if t := q.target(r.waiting); !slices.Contains(targets, t) {
			targets = append(targets, t)
		}
		for _, v := range []Verdict{Good, Bad, Skip} {
			assumed := map[Subset]Verdict{r.waiting: v}
			maps.Copy(assumed, f.assumed)
			futures = append(futures, future{assumed, f.chance * counts[v] / total})
		}
		slices.SortStableFunc(futures, func(a, b future) int { return cmp.Compare(b.chance, a.chance) })
	}
	return targets
}
