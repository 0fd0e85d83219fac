package bisect

import "slices"

const (
	// exactPatience is how many controls in a row must fail before a check that is taken
	// to be sound counts as broken. outageMargin more runs than that must have failed in
	// all, so that a short streak pauses nothing.
	exactPatience = 4
	outageMargin  = 6
	// suspicionMargin is how many failures in a row beyond the patience make a search that
	// is under way run a control. A sound exact search of 1,000 commits does so once in 200.
	suspicionMargin = 4
	// A flaky check gets the patience at which chance would explain the failures once in
	// 1/outageChance times, but at most maxPatience.
	outageChance = 1e-4
	maxPatience  = 60
)

// streak returns the runs since the last pass. There is none before the first pass.
func (a *audit) streak() runs {
	if a.opt.Trusted || !a.ran.has(Good) {
		return nil
	}
	return a.ran.where(not(a.freeOf(lateness)))
}

// unvouched returns the streak if a conclusion may rest on it. An exact search learns nothing
// from runs that only repeat a verdict from before the last pass. Were those doubted, the proof
// of a later search over the same runs would reopen this one for ever.
func (a *audit) unvouched() runs {
	streak := a.streak()
	before := a.ran[:len(a.ran)-len(streak)]
	if a.isExact() && streak.every(func(o Observation) bool { return before.of(o.Target).has(o.Verdict) }) {
		return nil
	}
	return streak
}

// doubtOutage watches for signs that the environment broke in mid-search: a long row of
// runs without a pass, or the first failure of a target that has always passed.
func (a *audit) doubtOutage() finding {
	streak := a.streak()
	if len(streak) == 0 {
		return accepted()
	}
	before := a.ran[:len(a.ran)-len(streak)]
	relapsed := a.isExact() && streak.any(func(o Observation) bool {
		earlier := before.of(o.Target)
		return len(earlier) > 0 && earlier.every(passed)
	})

	// Skips that were followed by a pass show that this history has broken stretches.
	limit := max(a.patience()+suspicionMargin, 2*len(before.with(Skip)))
	// Probes that start together also fail together.
	if !relapsed && len(streak) < limit+len(streak.slots())-1 {
		return accepted()
	}
	return a.rerunWhatPassed(streak)
}

// wantPassAfter holds back a conclusion until a pass has followed the failures that it
// rests on. The proof of an exact search has one already.
func (a *audit) wantPassAfter() finding {
	restsOnPasses := a.conclusion.Ending == BadIsGood
	if a.isExact() && (a.hasCulprit() || a.opt.Confirm == 0 || restsOnPasses) {
		return accepted()
	}
	if streak := a.unvouched(); len(streak) > 0 {
		return a.rerunWhatPassed(streak)
	}
	if !a.opt.CanPause || a.opt.Trusted || !a.ran.has(Good) || len(a.streak()) > 0 {
		return accepted()
	}
	// A pass may have begun before the failures that ended ahead of it, unless it was alone.
	for _, o := range slices.Backward(a.ran) {
		if !passed(o) {
			return wanting(a.control(Target{}, lateness, neighbours, machine))
		}
		if o.Alone {
			break
		}
	}
	return a.wantSeparateFailures()
}

// wantSeparateFailures makes sure that a flaky culprit did not owe its failures to one or
// two spells of trouble.
func (a *audit) wantSeparateFailures() finding {
	if !a.hasCulprit() || a.opt.Metric {
		return accepted()
	}
	failing, _ := a.sides()
	spells := 0
	counted := false
	for _, o := range a.ran {
		if passed(o) {
			counted = false
		} else if o.Target == failing && o.Verdict == Bad && !counted {
			counted = true
			spells++
		}
	}
	if spells >= proofVerdicts {
		return accepted()
	}
	return wanting(a.control(failing))
}

// rerunWhatPassed runs controls until one passes, which ends the streak, or until so many
// have failed that the search must pause.
func (a *audit) rerunWhatPassed(streak runs) finding {
	next := a.control(Target{}, lateness, neighbours, machine)
	witness, anchor := next.Target, a.anchor()
	controls := streak.of(witness, anchor, a.passingEnd()).where(a.freeOf(machine))
	if len(controls) == 0 {
		return wanting(next)
	}
	// Stale files may be behind the failures, or behind the witness's passes.
	for _, t := range []Target{witness, anchor} {
		if !controls.of(t).any(a.freeOf(surroundings...)) {
			return wanting(a.control(t, surroundings...))
		}
	}
	if patience := a.patience(); len(controls) >= patience && len(streak) >= patience+outageMargin {
		return remedied(lateness.remedy)
	}
	next.Target = anchor
	return wanting(next)
}

// witness is the target that passed most often, and of those the one that did so last.
func (a *audit) witness() Target {
	passes := map[Target]int{}
	var best Target
	for _, o := range a.ran.with(Good) {
		passes[o.Target]++
		if passes[o.Target] >= passes[best] {
			best = o.Target
		}
	}
	return best
}

// anchor is the target that is surest to pass. The witness may be a commit that has the
// bug and only passed by luck.
func (a *audit) anchor() Target {
	end := a.passingEnd()
	tried := a.ran.of(end).where(a.freeOf(lateness))
	// An end that was only ever skipped may lack the test, and is then no sign of an outage.
	isUntestable := a.ran.of(end).has(Skip) && len(a.ran.of(end).with(Skip)) == len(a.ran.of(end))
	if end.Commit != None && !isUntestable && (len(tried) == 0 || tried.has(Good)) {
		return end
	}
	passing := gather(a.ran.with(Good)).targets
	if a.opt.seeksPass() {
		return passing[len(passing)-1]
	}
	return passing[0]
}

// patience is how many controls in a row must fail to show an outage. A flaky check is
// judged by how often it failed on all commits so far, which good ones do not exceed.
func (a *audit) patience() int {
	if a.isExact() {
		return exactPatience
	}
	before := a.ran.where(a.freeOf(lateness))
	failures := len(before) - len(before.with(Good))
	n := 0
	for chance := 1.0; n < exactPatience || chance > outageChance && n < maxPatience; n++ {
		chance *= float64(failures+n+1) / float64(len(before)+n+4)
	}
	return n
}
