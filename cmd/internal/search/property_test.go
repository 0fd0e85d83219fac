package search

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/failure"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/revgraph"
	"github.com/git-culprit/git-culprit/cmd/internal/testrepo"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
)

// A world is a history whose commits are numbered, with 0 as the good end.
type world struct {
	repo   testrepo.Repo
	hashes []string
	// has[c][a] says that a is c or an ancestor of it.
	has     [][]bool
	parents [][]int
}

func newWorld(t *testing.T, random *rand.Rand, size int, merges bool) *world {
	t.Helper()
	w := &world{}
	var stream strings.Builder
	for c := range size {
		var parents []int
		switch {
		case c == 0:
		case merges && c > 3 && w.parents[c-1][0] != c-2 && w.parents[c-1][0] >= 0 && len(w.parents[c-1]) == 1:
			parents = []int{c - 2, c - 1} // The commit before is on a branch, which ends here.
		case merges && c > 2 && c < size-1 && random.IntN(4) == 0:
			parents = []int{c - 2 - random.IntN(min(c-1, 4))}
		default:
			parents = []int{c - 1}
		}
		has := make([]bool, size)
		has[c] = true
		fmt.Fprintf(&stream, "commit refs/heads/main\nmark :%d\ncommitter Dev <dev@example.com> %d +0000\ndata 0\n", c+1, 1_700_000_000+c)
		for i, parent := range parents {
			fmt.Fprintf(&stream, "%s :%d\n", []string{"from", "merge"}[i], parent+1)
			for a := range has {
				has[a] = has[a] || w.has[parent][a]
			}
		}
		w.has = append(w.has, has)
		w.parents = append(w.parents, append(parents, -1)[:max(1, len(parents))])
	}
	w.repo = testrepo.New(t, "git fast-import --quiet --export-marks=../marks <<END\n"+stream.String()+"END\n")
	marks, err := os.ReadFile(w.repo.Git.Root + "/../marks")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(marks)) {
		w.hashes = append(w.hashes, strings.Fields(line)[1])
	}
	return w
}

type kind int

const (
	unbuilt kind = iota // These hide all else,
	unnamed             // and these the tests.
	named
)

// A fault is in the commits that have its start and lack its end, which may be -1.
type fault struct {
	kind       kind
	name       string
	start, end int
}

func (w *world) isIn(f fault, commits ...int) bool {
	has := func(a int) bool {
		return a >= 0 && slices.ContainsFunc(commits, func(c int) bool { return c >= 0 && w.has[c][a] })
	}
	return has(f.start) && !has(f.end)
}

// check prints what make would, for a build, a script and go test.
func (w *world) check(faults []fault, commits ...int) (output string, code int) {
	for _, f := range faults {
		if f.kind == unbuilt && w.isIn(f, commits...) {
			return "main.c:3:1: error: '" + f.name + "' undeclared\nmake: *** [Makefile:2: test] Error 1\n", 2
		}
	}
	for _, f := range faults {
		if f.kind == unnamed && w.isIn(f, commits...) {
			return "the " + f.name + " is out of order\nmake: *** [Makefile:3: test] Error 1\n", 2
		}
	}
	for _, f := range faults {
		if f.kind == named && w.isIn(f, commits...) {
			output += "--- FAIL: Test" + f.name + " (0.00s)\n    m_test.go:5: wrong\n"
		}
	}
	if output == "" {
		return "ok  \tm\t0.01s\n", 0
	}
	return output + "FAIL\nFAIL\tm\t0.01s\nFAIL\nmake: *** [Makefile:4: test] Error 1\n", 2
}

// search plays the engine for a search, with one slot.
func (w *world) search(t *testing.T, faults []fault) *state.Session {
	t.Helper()
	s := state.NewSession()
	s.Old = []state.End{{Commit: w.hashes[0]}}
	s.New = state.End{Commit: w.hashes[len(w.hashes)-1]}
	s.Settings = state.Settings{Exec: "make test", Jobs: 1, Confirm: 1, NoRepair: true, WorktreeDir: "unused"}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	x, err := New(t.Context(), Config{Repo: w.repo.Git, Session: s, Cache: &revgraph.Cache{}, Whole: true, Note: func(string) {}})
	must(err)
	for len(s.Probes) < 200 {
		plan, err := x.Plan(t.Context(), []bisect.Slot{{ID: 1}})
		must(err)
		if plan.Conclusion != nil {
			s.Standing, err = x.Standing(t.Context())
			must(err)
			return s
		}
		if len(plan.Start) == 0 {
			t.Fatalf("a sound check is given the remedy %d: %+v", plan.Remedy, faults)
		}
		order, err := x.Order(t.Context(), plan.Start[0], 0)
		must(err)
		output, code := w.check(faults, slices.Index(w.hashes, order.Code.Commit), slices.Index(w.hashes, order.Code.Onto))
		reader := failure.NewReader()
		_, _ = reader.Write([]byte(output))
		facts := ledger.Facts(&s.Settings, worktree.Result{Outcome: worktree.Exited, ExitCode: code, Clean: true})
		facts.Commit = order.Code.Commit
		facts.Onto = order.Code.Onto
		facts.Purpose = string(plan.Start[0].Purpose)
		facts.Output = strconv.Itoa(len(s.Probes))
		facts.Alone = true
		facts.Evidence = reader.Evidence()
		facts.Evidence.Stopped = code != 0
		order.Complete(&facts)
		ledger.Add(s, facts)
	}
	t.Fatalf("the search does not end: %+v", faults)
	return nil
}

// drawFaults returns up to three faults, of which the first is the one that the bad end shows.
func (w *world) drawFaults(random *rand.Rand) []fault {
	last := len(w.hashes) - 1
	var faults []fault
	for _, name := range []string{"Alpha", "Beta", "Gamma"}[:1+random.IntN(3)] {
		f := fault{kind: kind(random.IntN(3)), name: name, start: 1 + random.IntN(last), end: -1}
		mayLast := len(faults) == 0 || f.kind == named && random.IntN(2) == 0
		for !mayLast && (f.end <= f.start || !w.has[f.end][f.start]) {
			f.start = 1 + random.IntN(last-1)
			f.end = 1 + random.IntN(last)
		}
		faults = append(faults, f)
	}
	return faults
}

// isHidden reports that another fault is in the way of seeing a fault begin.
func (w *world) isHidden(f fault, faults []fault) bool {
	return slices.ContainsFunc(faults, func(other fault) bool {
		isInTheWay := other != f && (other.kind != named || f.kind != named)
		return isInTheWay && (w.isIn(other, f.start) || w.isIn(other, w.parents[f.start]...))
	})
}

func TestOverlappingFailuresMisleadNobody(t *testing.T) {
	seed, _ := strconv.ParseUint(os.Getenv("CULPRIT_SEED"), 10, 64)
	random := rand.New(rand.NewPCG(seed, 13))
	for round := range 6 {
		hasMerges := round > 1
		w := newWorld(t, random, 16+random.IntN(48), hasMerges)
		for range 40 {
			faults := w.drawFaults(random)
			s := w.search(t, faults)
			if problem := w.judge(faults, s, hasMerges); problem != "" {
				t.Errorf("seed %d: %s\nfaults %+v\nparents %v", seed, problem, faults, w.parents)
			}
		}
	}
}

// judge is the oracle. It says what is wrong with a search's result, or "".
func (w *world) judge(faults []fault, s *state.Session, hasMerges bool) string {
	sought := faults[:1]
	if faults[0].kind == named {
		sought = slices.DeleteFunc(slices.Clone(faults), func(f fault) bool { return f.end >= 0 })
	}
	for _, f := range sought {
		i := slices.IndexFunc(s.Standing.Findings, func(found state.Finding) bool {
			return f.kind != named || slices.Contains(found.Culprit.Tests, "Test"+f.name)
		})
		if i < 0 {
			if !w.isHidden(f, faults) && (!hasMerges || len(faults) == 1) {
				return fmt.Sprintf("%s has no culprit: %s", f.name, s.Standing.Status)
			}
			continue
		}
		c := s.Standing.Findings[i].Culprit
		got := slices.Index(w.hashes, c.Commit)
		// Where one failure runs into the next, the result names the start of both.
		startsAFailure := slices.ContainsFunc(faults, func(f fault) bool { return f.start == got })
		isOwnedUp := f.kind != named && c.ChangedAt != "" && startsAFailure && (hasMerges || w.isHidden(f, faults))
		if got != f.start && !isOwnedUp {
			return fmt.Sprintf("%s is blamed on %d (changed at %d)", f.name, got, slices.Index(w.hashes, c.ChangedAt))
		}
	}
	return ""
}

func TestAPlainSearchTakesOneRunForItsFailure(t *testing.T) {
	w := newWorld(t, nil, 16, false)
	for start := 1; start < 16; start++ {
		for _, k := range []kind{unbuilt, unnamed, named} {
			s := w.search(t, []fault{{kind: k, name: "Alpha", start: start, end: -1}})
			probes := ledger.Read(s).Where(func(r ledger.Run) bool { return r.Purpose != bisect.Confirm && r.Commit != w.hashes[0] })
			if len(probes) > 5 {
				t.Errorf("finding %d of 15 commits takes %d probes", start, len(probes))
			}
		}
	}
}
