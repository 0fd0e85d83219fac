package state

// Fixing is what the runs that try a cure on the user's checkout explain.
const Fixing = "fix"

// An Explanation is what follows from the probes that narrow a culprit to hunks.
type Explanation struct {
	// Subject is the culprit, or [NotCommitted]. Inside a submodule it is empty.
	Subject string `json:"subject,omitempty"`
	// Culprit was taken apart against Parent, its first, and reverted on Tip.
	Culprit string `json:"culprit"`
	Parent  string `json:"parent"`
	Tip     string `json:"tip"`
	// Digest identifies the diff, without which the numbers of hunks mean nothing.
	Digest string `json:"digest"`
	// Runs counts the probes that it follows from.
	Runs int `json:"runs"`
	// Question is what makes one of them bad, and Output is the run of the hunks that are left.
	Question *Question `json:"question,omitempty"`
	Output   string    `json:"output,omitempty"`

	Status Narrowing `json:"status"`
	// Hunks are left Of all, and Props of them are needed only to get a verdict.
	Hunks int      `json:"hunks"`
	Of    int      `json:"of"`
	Props int      `json:"props,omitempty"`
	Paths []string `json:"paths,omitempty"`
	// Withheld lists those of Paths that Patch lacks: untracked files that are not proven guilty.
	Withheld []string `json:"withheld,omitempty"`
	// Patch holds the hunks, and Undo reverts the culprit. They are names of files in
	// [Store.OutputDir].
	Patch string `json:"patch,omitempty"`
	Undo  string `json:"undo,omitempty"`
	// UndoCommit reverts the culprit too, and is used in place of Undo if it is set.
	UndoCommit string `json:"undo_commit,omitempty"`

	// Submodule is set if the hunks move one, and one of its commits is to blame.
	Submodule *SubmoduleCulprit `json:"submodule,omitempty"`

	// Revert is empty until it is known, and RevertWhy adds to it in words.
	Revert    Revert `json:"revert,omitempty"`
	RevertWhy string `json:"revert_why,omitempty"`
}

// Narrowing is how far an explanation is.
type Narrowing string

// The stages of narrowing.
const (
	// Unfinished has probes still to run, and Partial ran into the limit of runs.
	Unfinished Narrowing = "open"
	Partial    Narrowing = "partial"
	// Minimal means that no one hunk can be dropped.
	Minimal Narrowing = "minimal"
	// Unproven means that the parent with hunks did not behave as the search saw.
	Unproven Narrowing = "unproven"
)

// Revert is what undoing the culprit does to the new end.
type Revert string

// The outcomes of a revert.
const (
	// Cures means that it behaves like the old end again, and StillBad that it does
	// not, also in a search for a fix.
	Cures    Revert = "cures"
	StillBad Revert = "still-bad"
	// Conflicts covers code that does not build without the culprit, and Untested
	// any other skip.
	Conflicts Revert = "conflicts"
	Untested  Revert = "untested"
)

// A Cure is what came of trying patches on the user's checkout. It holds only for the checkout as
// it was then, so no session keeps it.
type Cure struct {
	// Patch is empty if there is no cure. JSON cannot hold bytes that are not UTF-8, so PatchFile
	// has it too.
	Patch     string `json:"patch,omitempty"`
	PatchFile string `json:"patch_file,omitempty"`
	// Message says what the patch does, or why there is none.
	Message string `json:"message"`
	// Passes says that the whole check does so with the patch. If not, Breaks names the tests that
	// fail only with it, and StillFailing those that fail either way.
	Passes       bool     `json:"passes"`
	Breaks       []string `json:"breaks,omitempty"`
	StillFailing []string `json:"still_failing,omitempty"`
}
