package bisect

import "slices"

// curesForRemedy is how many skips must give way to a verdict before the search
// changes how it runs. One may be a timeout that came by chance.
const curesForRemedy = 2

// retrySkip rules out our own worktrees before skips end a search: a build can trip
// over what another commit left, or over a probe beside it. One skip that had
// neither excuse stands for all.
func (r *round) retrySkip(c *Conclusion) (finding, bool) {
	if r.opt.Trusted || c == nil || c.Ending != Ambiguous && c.Ending != NoGoodCommit {
		return finding{}, false
	}
	var skipped []Target
	for _, t := range r.targets {
		_, suspect := slices.BinarySearch(c.Suspects, t.Commit)
		if !suspect && t != r.mainline.base && c.Ending == Ambiguous || r.verdict(t) != Skip || slices.ContainsFunc(r.here[t], byHand) {
			continue
		}
		if slices.ContainsFunc(r.here[t], isolated) {
			return finding{}, false
		}
		skipped = append(skipped, t)
	}
	if len(skipped) == 0 {
		return finding{}, false
	}
	// The excuses go one at a time, which tells them apart.
	t := skipped[len(skipped)/2]
	return wanting(Probe{Target: t, Purpose: Confirm, Alone: true, Clean: slices.ContainsFunc(r.here[t], alone)}), true
}

// curedSkips returns the remedy that repeats of skipped probes call for, or 0.
func (r *round) curedSkips() Remedy {
	cures := map[Remedy]int{}
	for _, t := range r.targets {
		skips := r.here[t].with(Skip)
		verdicts := r.here[t].where(func(o Observation) bool { return o.Verdict != Skip && o.Alone })
		var remedy Remedy
		switch {
		case len(skips) == 0 || len(verdicts) == 0 || slices.ContainsFunc(skips, isolated) || slices.ContainsFunc(skips, byHand):
			continue
		case !slices.ContainsFunc(skips, alone):
			remedy = RunAlone
		case slices.ContainsFunc(verdicts, isolated):
			remedy = RunClean
		default:
			continue
		}
		if cures[remedy]++; cures[remedy] == curesForRemedy {
			return remedy
		}
	}
	return 0
}

func byHand(o Observation) bool { return o.Purpose == Manual }
