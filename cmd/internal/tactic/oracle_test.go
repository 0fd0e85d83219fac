package tactic_test

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
)

// leastRight is the share of worlds in which every culprit must be named. In the others, what
// hides one is more than any run can see through, or more than the tactics try.
const leastRight = 0.88

func number(t *testing.T, variable string, otherwise uint64) uint64 {
	t.Helper()
	n, err := strconv.ParseUint(cmp.Or(os.Getenv(variable), strconv.FormatUint(otherwise, 10)), 10, 64)
	if err != nil {
		t.Fatalf("%s: %v", variable, err)
	}
	return n
}

// named returns the commits that a search has blamed.
func (r *rig) named() []int {
	if r.found.Uncommitted.AreToBlame() {
		return []int{theWork}
	}
	var named []int
	for _, found := range r.found.Culprits() {
		named = append(named, numberOf(found.Case.Commits.History().Hash(found.Plan.Conclusion.Culprit.Commit)))
	}
	return named
}

// judge searches a world, and fails the test if that blames an innocent commit or does not end.
// It reports whether every culprit was named.
func judge(t *testing.T, seed uint64, logsMiss bool) (r *rig, isRight bool) {
	t.Helper()
	w := newWorld(seed)
	r, err := solve(t.Context(), w)
	named, guilty := r.named(), w.guilty()
	isInnocent := func(c int) bool { return !slices.Contains(slices.Concat(guilty...), c) }
	isMissed := func(breakers []int) bool {
		return !slices.ContainsFunc(breakers, func(c int) bool { return slices.Contains(named, c) })
	}
	// A check that stops at its first failure, or names no test, shows only one.
	showsOne := w.style == stopsEarly || w.style == namesNoTest
	switch {
	case err != nil:
		t.Errorf("seed %d: %v\n%v\n%s", seed, err, w, r.story())
	case slices.ContainsFunc(named, isInnocent):
		t.Errorf("seed %d: named %v, but %v are guilty\n%v\n%s", seed, named, guilty, w, r.story())
	case !slices.ContainsFunc(guilty, isMissed) || showsOne && len(named) > 0:
		return r, true
	case logsMiss:
		t.Logf("seed %d: named %v of %v\n%v\n%s", seed, named, guilty, w, r.story())
	}
	return r, false
}

// TestRareWorlds searches some whose like comes up once in thousands.
func TestRareWorlds(t *testing.T) {
	for what, seeds := range map[string][]uint64{
		"a test fails only among others":              {20261283},
		"a test fails alone on any commit":            {20262894},
		"a deleted test hid the one that is followed": {20262674},
		"a branch mends a test and breaks it again":   {20262258, 20265116},
		"a test has another number on the culprit":    {1798704124},
		"a retitled test was changed on purpose":      {1798706936},
		"two parts of a failure hide each other":      {1798707527},
		"a mend is hidden, and the test broken again": {1798716365, 1798717482},
		"a deleted test is added again":               {1798726106},
		"a test that hid the failure has moved":       {1798725039, 1798725272},
		"a commit that passed lacks the test":         {20261979, 20262466, 20264793, 20265094, 20265281},
	} {
		t.Run(what, func(t *testing.T) {
			for _, seed := range seeds {
				judge(t, seed, true)
			}
		})
	}
}

// TestNoInnocentCommitIsNamed searches the worlds from CULPRIT_SEED on, CULPRIT_WORLDS of them.
func TestNoInnocentCommitIsNamed(t *testing.T) {
	first, count := number(t, "CULPRIT_SEED", 0), number(t, "CULPRIT_WORLDS", 100)
	var right, runs int
	for seed := first; seed < first+count; seed++ {
		r, isRight := judge(t, seed, count == 1 || os.Getenv("CULPRIT_MISSES") != "")
		runs += len(r.session.Probes)
		if isRight {
			right++
		}
	}
	t.Logf("all culprits in %d of %d worlds, with %.1f runs each", right, count, float64(runs)/float64(count))
	if count >= 100 && float64(right) < leastRight*float64(count) {
		t.Errorf("all culprits were named in only %d of %d worlds", right, count)
	}
}

// line returns a world of so many commits after the good end. Each of the steps is made at
// its commit, to the first part.
func line(size int, tested bool, steps map[int]func(*part)) *world {
	var f files
	f[0].test.exists = tested
	w := &world{commits: []commit{{files: f}}, slots: 1}
	for i := 1; i <= size; i++ {
		if step := steps[i]; step != nil {
			step(&f[0])
		}
		w.head = w.add(commit{parents: []int{w.head}, files: f})
	}
	return w
}

func bug(p *part) { p.code.value++ }

func TestAPlainSearchHalvesItsRange(t *testing.T) {
	for culprit := 1; culprit < 16; culprit++ {
		for s := range styles {
			w := line(15, true, map[int]func(*part){culprit: bug})
			w.style = s
			r, err := solve(t.Context(), w)
			searching := r.lab.All(nil).Where(func(r ledger.Run) bool { return r.Purpose == bisect.Search })
			if err != nil || !slices.Equal(r.named(), []int{culprit}) || len(searching) > 4 {
				t.Errorf("for %d it names %v after %d probes: %v", culprit, r.named(), len(searching), err)
			}
		}
	}
}

func TestACarriedTestIsTriedOnRepairedCommits(t *testing.T) {
	for _, isSlow := range []bool{false, true} {
		w := line(30, false, map[int]func(*part){
			5:  func(p *part) { p.code.isBroken = true },
			9:  bug,
			14: func(p *part) { p.code.isBroken = false },
			25: func(p *part) { p.test.exists = true },
		})
		w.isSlow = isSlow
		if r, err := solve(t.Context(), w); err != nil || !slices.Equal(r.named(), []int{9}) {
			t.Errorf("it names %v: %v\n%s", r.named(), err, r.story())
		}
	}
}
