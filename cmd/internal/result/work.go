package result

import (
	"os"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// Uncommitted is the part of the user's uncommitted changes that makes the bad end fail.
// Until Status is minimal or partial, it has the paths of them all and no patch.
type Uncommitted struct {
	Status state.Narrowing `json:"status"`
	Hunks  int             `json:"hunks,omitempty"`
	Of     int             `json:"of,omitempty"`
	Paths  []string        `json:"paths"`
	// Withheld lists the untracked files among Paths that are not proven guilty. The patch lacks them.
	Withheld []string `json:"withheld,omitempty"`
	// JSON cannot hold bytes that are not UTF-8, so PatchFile has the patch too.
	Patch     string `json:"patch,omitempty"`
	PatchFile string `json:"patch_file"`
	// FailsSince is the oldest commit on which a new test among them was seen to fail, if
	// it passed on none.
	FailsSince string `json:"test_fails_since,omitempty"`
	// NoBaseline says that the bad end does not pass without them either.
	NoBaseline bool `json:"no_baseline,omitempty"`
}

// AreToBlame reports that there are such changes, and that they break what passes without them.
func (u *Uncommitted) AreToBlame() bool { return u != nil && u.FailsSince == "" && !u.NoBaseline }

func uncommittedOf(repo *git.Repo, s *state.Session) *Uncommitted {
	stored := s.Standing.Uncommitted
	if stored == nil {
		return nil
	}
	u := &Uncommitted{
		Status: state.Unfinished, Paths: stored.Paths,
		FailsSince: stored.FailsSince, NoBaseline: stored.NoBaseline,
	}
	x := s.Standing.Explanation(state.NotCommitted)
	if x == nil {
		return u
	}
	u.Status = x.Status
	u.Of = x.Of
	u.Hunks = x.Of
	if x.Patch != "" {
		u.Hunks = x.Hunks
		u.Paths = x.Paths
		u.Withheld = x.Withheld
		u.PatchFile = outputFile(repo, s, x.Patch)
	}
	return u
}

// blameUncommitted covers the ending in which the user's changes are to blame.
func (d description) blameUncommitted() {
	u := d.result.Uncommitted
	patch, _ := os.ReadFile(u.PatchFile) // If it was deleted, the paths are left to go by.
	u.Patch = string(patch)
	head := d.nameWithHash(d.session.New.Commit)
	switch {
	case u.FailsSince != "":
		d.message("Your uncommitted test passes on no commit that was tried, and fails as far back as %s.", d.nameWithHash(u.FailsSince))
		if f := d.session.Standing.Failure; f != nil && f.BeginsAt != "" {
			d.advise(advice.TryShell("it fails as it does today from "+text.Short(f.BeginsAt)+" on; see that commit with", "git show "+text.Short(f.BeginsAt)))
		}
		d.lookFurtherBack(u.FailsSince)
	case u.NoBaseline:
		d.message("The check fails with your uncommitted changes, but that may not be their fault: "+
			"on %s without them, it does not build or fails in another way.", head)
		d.try("see how it goes there with", advice.At(d.session.ID, "output", text.Short(d.session.New.Commit)))
	case u.Status == state.Unproven:
		d.message("The check passed on %s and failed with your uncommitted changes, but not every time.", head)
		d.try("if it fails only sometimes", d.resume(advice.Switch("flaky")))
	default:
		d.message("Your uncommitted changes to %s make the check fail. It passes on %s without them.",
			text.List(u.Paths), head)
	}
	if u.Status == state.Unfinished && u.AreToBlame() {
		d.try("narrow them to hunks with", advice.On(d.session.ID, "explain"))
	}
}

// lookFurtherBack is for a carried test that passes nowhere: it fails on the good end too,
// or cannot be judged below some commit.
func (d description) lookFurtherBack(failsSince string) {
	s := d.session
	if failsSince == "" {
		return
	}
	if len(s.Old) == 0 || failsSince != s.Old[0].Commit {
		couldNotRun := d.runs.Any(func(r ledger.Run) bool { return r.Facts.ChangesCode() && r.Verdict == bisect.Skip })
		if couldNotRun {
			d.try("older commits cannot run the test or fail it in another way, so the bug came with that commit or before; "+
				"see how with", advice.At(s.ID, "output", text.Short(failsSince)+"~1"))
		}
		return
	}
	bad := ""
	if s.Standing.Uncommitted == nil {
		bad = text.Short(s.Standing.Culprit.Commit)
	}
	d.try("the bug may be older than the good end; to look further back", d.rerunHere(bad))
}
