package state

// NotCommitted stands in [Culprit].TestAddedBy for the user's uncommitted changes.
const NotCommitted = "uncommitted"

// Work describes the snapshot of the user's uncommitted changes in [Store.WorkFile].
type Work struct {
	// ID is a digest of the changes, or "" if there were none.
	ID string `json:"id,omitempty"`
	// Untracked lists the files among them that git does not track.
	Untracked []string `json:"untracked,omitempty"`
	// LeftOut lists the paths that were too large to take.
	LeftOut []string `json:"left_out,omitempty"`
	// Released says that the snapshot was deleted when the search ended. If the search goes
	// on after all, it takes another.
	Released bool `json:"released,omitempty"`
}

// IsTaken reports that the session goes by this snapshot.
func (w *Work) IsTaken() bool { return w != nil && !w.Released }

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

// A SubmoduleCulprit is the commit to blame among those that a submodule's move brings in.
type SubmoduleCulprit struct {
	Path    string  `json:"path"`
	Finding Finding `json:"finding"`
	// Explanation narrows it further.
	Explanation *Explanation `json:"explanation,omitempty"`
}
