package revgraph

import (
	"errors"
	"slices"
	"testing"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/testrepo"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// forked has a, b, c and d on main, and side branching off b.
const forked = `commit a; commit b; git checkout -qb topic; commit side; git checkout -q main; commit c; commit d`

func TestAHistoryTranslatesBothWays(t *testing.T) {
	repo := testrepo.New(t, forked)
	h, err := Read(t.Context(), repo.Git, git.Range{Tips: []string{repo.Hash("d")}, Hidden: []string{repo.Hash("b")}})
	if err != nil {
		t.Fatal(err)
	}
	want := []string{repo.Hash("b"), repo.Hash("c"), repo.Hash("d")}
	commits := h.Commits(append([]string{repo.Hash("a")}, want...))
	if got := h.Hashes(commits); !slices.Equal(got, want) || !slices.IsSorted(commits) {
		t.Errorf("got %v as %v, want %v", got, commits, want)
	}
	if _, ok := h.Target(repo.Hash("c"), repo.Hash("side")); ok {
		t.Error("a merge onto an unknown commit is a target")
	}
	if got := h.Hash(h.Boundary(repo.Hash("side"))); got != repo.Hash("side") {
		t.Errorf("the added commit is %s", got)
	}
}

func TestVerdictsByHandMoveTheEnds(t *testing.T) {
	repo := testrepo.New(t, forked)
	s := repo.Session("a", "d", state.Settings{})
	ledger.AddByHand(s, repo.Hash("c"), "", bisect.Bad, 1)
	ledger.AddByHand(s, repo.Hash("d"), "", bisect.Bad, 2)
	ledger.AddByHand(s, repo.Hash("b"), "", bisect.Good, 3)
	b, err := BoundsOf(t.Context(), repo.Git, s)
	wantOld := []string{repo.Hash("a"), repo.Hash("b")}
	if err != nil || b.New != repo.Hash("c") || b.Tip() != repo.Hash("d") || !slices.Equal(b.Old, wantOld) {
		t.Errorf("got %+v: %v", b, err)
	}
}

func TestAVerdictMustFitTheOthers(t *testing.T) {
	repo := testrepo.New(t, forked)
	s := repo.Session("side", "d", state.Settings{})
	for _, c := range []struct {
		rev     string
		verdict bisect.Verdict
		refused bool
	}{
		{"c", bisect.Bad, false},
		{"b", bisect.Bad, false}, // The merge base may be bad.
		{"a", bisect.Bad, true},
		{"d", bisect.Good, true},
	} {
		err := CheckVerdict(t.Context(), repo.Git, s, repo.Hash(c.rev), c.verdict)
		if errors.As(err, new(*ContradictionError)) != c.refused {
			t.Errorf("%s %s: %v", c.verdict, c.rev, err)
		}
	}
}

func TestAGoodEndAfterTheBadOneAsksForAFix(t *testing.T) {
	repo := testrepo.New(t, forked)
	s := state.NewSession()
	err := SetEnds(t.Context(), repo.Git, &Cache{}, s, []string{"d"}, "b")
	if err != nil || !s.Settings.FindFix || s.Old[0].Name != "b" || s.New.Name != "d" {
		t.Errorf("got %+v: %v", s, err)
	}
}
