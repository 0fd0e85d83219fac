package state

// NotCommitted stands in [Culprit].TestAddedBy for the user's uncommitted changes.
const NotCommitted = "uncommitted"

// Uncommitted says that the bad end only fails with the user's uncommitted changes. The
// session's [Explanation] narrows them.
type Uncommitted struct {
	// Paths lists the files that they change.
	Paths []string `json:"paths"`
	// Tests lists those among them that hold a new test, if the bad end passes with that
	// test alone. Only the other changes are then narrowed.
	Tests []string `json:"tests,omitempty"`
	// FailsSince is set if a new test fails without the other changes too, and was seen
	// to pass on no commit. It is the oldest one on which it failed.
	FailsSince string `json:"fails_since,omitempty"`
	// NoBaseline says that the check was not seen to pass without them either.
	NoBaseline bool `json:"no_baseline,omitempty"`
}

// AreToBlame reports that there are such changes, and that they break what passes without them.
func (u *Uncommitted) AreToBlame() bool { return u != nil && u.FailsSince == "" && !u.NoBaseline }

// Inside is what a probe tested in a submodule. Its commits are the submodule's.
type Inside struct {
	Path   string `json:"path"`
	Commit string `json:"commit"`
	Onto   string `json:"onto,omitempty"`
	Revert string `json:"revert,omitempty"`
	// Explains is the commit whose hunks were being narrowed. It is empty for a probe of
	// the search, which has a Purpose instead.
	Explains string `json:"explains,omitempty"`
	Purpose  string `json:"purpose,omitempty"`
}

// A SubmoduleCulprit is the commit to blame among those that a submodule's move brings in.
type SubmoduleCulprit struct {
	Path    string  `json:"path"`
	Finding Finding `json:"finding"`
	// Explanation narrows it further.
	Explanation *Explanation `json:"explanation,omitempty"`
}
