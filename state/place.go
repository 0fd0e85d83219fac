package state

// A Place is where probes run.
type Place string

// The places, in the order in which they are tried.
const (
	// InView is a worktree in the store that commands see at the checkout's own path.
	InView Place = "view"
	// InStore is that worktree as it is.
	InStore Place = "store"
	// InCache is the user's cache folder, and InHome a folder with no hidden part.
	InCache Place = "cache"
	InHome  Place = "home"
)

// Use is what a run did with the files of the user's checkout that git does not track.
type Use struct {
	// Read lists those that it read and left as they were. Untracked holds, for the reference,
	// those of them that git does not ignore.
	Read      []string `json:"read,omitempty"`
	Untracked []string `json:"untracked,omitempty"`
	// Lacked lists the files and folders that the reference read, and that this run neither had nor made.
	Lacked []string `json:"lacked,omitempty"`
	// LeftOut lists those that it was to get, and that were too large to copy.
	LeftOut []string `json:"left_out,omitempty"`
}

// The reasons for a search whose probes did not test what the user did.
const (
	// NotReproduced says that no probe of the bad end fails as the checkout does.
	NotReproduced = "not-reproduced"
	// NotTested says that the failure stays when a probe's own sources are spoiled.
	NotTested = "untested"
)
