package tactic

import (
	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/failure"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
)

// OldFailures are those that HEAD has without the user's changes, under a runner that names no test.
//
// Say that 200 tests fail for lack of a library, and the user's new test makes 201. To the eye the
// two outputs are one failure. What is followed is the lines that the changes add.
type OldFailures struct {
	// Run shows them, and New is what the changes add to its output.
	Run ledger.Run
	New failure.NewLines
}

// failsMore reports that a run has all the failures of another and more, where neither names a test.
func failsMore(run, old ledger.Run) bool {
	ours, theirs := run.Facts.Evidence, old.Facts.Evidence
	bothFail := run.Verdict == bisect.Bad && old.Verdict == bisect.Bad && ours != nil && theirs != nil
	return bothFail && len(ours.Failed)+len(theirs.Failed) == 0 && failure.FailsMore(ours, theirs)
}

// oldFailures returns nil unless the changes add to HEAD's failures as they did in the reference.
func oldFailures(head, reference, changed ledger.Run) *OldFailures {
	if !failsMore(reference, head) || !failsMore(changed, head) {
		return nil
	}
	lines := failure.Beyond(head.Facts.Evidence, reference.Facts.Evidence, changed.Facts.Evidence)
	if len(lines) == 0 {
		return nil
	}
	return &OldFailures{Run: head, New: lines}
}

// newLines returns what shows the case's failure apart from the old ones, or nil if there are none.
func (c Case) newLines() []string {
	if c.Old == nil {
		return nil
	}
	return c.Checkout.Excerpt(c.Shown.Facts.Output, c.Old.New)
}
