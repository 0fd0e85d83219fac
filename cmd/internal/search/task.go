package search

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/failure"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/probe"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/golang"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
)

// untrimmedRuns is how many runs may keep their lists of passing tests while it is not
// known which tests matter.
const untrimmedRuns = 64

// Plan implements [probe.Task].
func (x *Search) Plan(ctx context.Context, slots []bisect.Slot) (bisect.Plan, error) {
	if x.baseIsNew() {
		return bisect.Plan{}, nil
	}
	x.slots = slots
	last, err := x.play(ctx)
	if err != nil {
		return bisect.Plan{}, err
	}
	plan := &last.current.plan
	// A strategy takes every running probe for one of its own.
	for _, s := range slots {
		if p := s.Running; p != nil && x.running[s.ID] != last.current.inquiry.nameFor(x.history.Hash(p.Commit), p.Purpose) {
			plan.Cancel = append(plan.Cancel, s.ID)
		}
	}
	x.last = last
	return *plan, nil
}

// Order implements [probe.Task].
func (x *Search) Order(ctx context.Context, p bisect.Probe, slot int) (probe.Order, error) {
	code := worktree.Probe{Commit: x.history.Hash(p.Commit), Onto: x.history.Hash(p.Onto)}
	code.NoteReads = x.notesReads(code.Commit)
	name, err := x.Alter(ctx, &code, p.Purpose)
	if !p.Elsewhere {
		x.running[slot+1] = name
	}
	isRepeat := x.options.Flaky || x.options.Metric || p.Purpose == bisect.Confirm
	isUncached := x.watchesGoCache() && x.mayBeCached(code, name)
	if isUncached {
		x.note("Repeated runs get -count=1, or go test would answer from its cache (--no-setup).")
		code.Env = append(slices.Clip(code.Env), golang.UncachedGoTests(code.Env))
	}
	variant := x.last.current.inquiry.variant
	complete := func(facts *state.Probe) {
		facts.Variant = name
		if name != "" && variant != nil && variant.subject != "" {
			facts.Subject = variant.subject
		}
		x.slim(facts)
		// Once a cached result has been seen, later repeats are kept from the cache.
		if facts.Cached && isRepeat && (isUncached || !x.watchesGoCache()) {
			x.note("The output shows a cached test result, so repeated runs prove nothing. " +
				"Turn the cache off, as with go test -count=1.")
		}
	}
	return probe.Order{Code: code, Complete: complete}, err
}

// watchesGoCache reports that the check runs go test, and that it is ours to keep repeated
// runs from its cache.
func (x *Search) watchesGoCache() bool {
	t := &x.session.Settings
	saysCount := strings.Contains(strings.Join(t.Command, " ")+t.Exec+os.Getenv("GOFLAGS"), "-count")
	if t.NoSetup || saysCount {
		return false
	}
	return ledger.Ask(x.session, ledger.Plain).Any(func(r ledger.Run) bool {
		e := r.Facts.Evidence
		return r.Facts.Cached || e != nil && len(e.Failed) > 0 && e.Failed[0].Runner == "go"
	})
}

// mayBeCached reports that go test could answer a probe with an earlier pass, where a new
// run is what counts. Elsewhere the cache is welcome, as it saves time.
func (x *Search) mayBeCached(code worktree.Probe, variant string) bool {
	// Go keeps no failure, so only a commit that has passed needs this.
	hasPassed := x.runsOf(x.last.current.inquiry).Of(code.Commit, code.Onto).With(bisect.Good).Any(func(r ledger.Run) bool {
		return r.Facts.Variant == variant
	})
	return hasPassed || x.options.Flaky || x.options.Metric
}

// Alter changes a probe as the variant of the last plan asks, and returns the name for its
// run. After a search has ended, that is the variant with which the first culprit was proven.
func (x *Search) Alter(ctx context.Context, code *worktree.Probe, purpose bisect.Purpose) (string, error) {
	q := x.last.current.inquiry
	for _, v := range q.variantsFor(code.Commit, purpose) {
		if err := v.alter(ctx, code); err != nil {
			return "", err
		}
	}
	return q.nameFor(code.Commit, purpose), nil
}

// slim drops what no question will ask of a run, as every save writes all runs.
func (x *Search) slim(facts *state.Probe) {
	e := facts.Evidence
	if e == nil || !x.followsFailure() {
		facts.Evidence = nil
		return
	}
	runs := ledger.Ask(x.session, ledger.Plain)
	if !x.session.Settings.OutputChanges {
		e.Sketch = state.Sketch{}
		if ledger.Plain.Answer(facts).Verdict == bisect.Good {
			e.Lines = nil
			if len(runs) > untrimmedRuns {
				e.Signature = state.Signature{}
			}
		}
	}
	if x.last.failure == nil && len(runs) < untrimmedRuns && facts.Commit != x.failingEnd() {
		return
	}
	var failing []state.Test
	seen := map[string]bool{}
	for _, r := range runs.Where(func(r ledger.Run) bool { return r.Facts.Evidence != nil }) {
		for _, test := range r.Facts.Evidence.Failed {
			if !seen[test.ID()] {
				seen[test.ID()] = true
				failing = append(failing, test)
			}
		}
	}
	if facts.Commit == x.failingEnd() {
		failing = append(failing, e.Failed...) // Other runs are compared with how these fail.
	}
	failure.Trim(e, failing)
}
