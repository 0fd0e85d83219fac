package state

// A Guess is what a search suspected, unasked, before it began. It is made once and
// kept, so that the search picks the same probes when it is resumed.
type Guess struct {
	// From lists the kinds of clue that told commits apart. If there are none, there
	// are no suspects.
	From []Clue `json:"from,omitempty"`
	// MayBeMended says that it rests on a search from another bad end. What that one
	// found may have been fixed since, and broken again.
	MayBeMended bool `json:"may_be_mended,omitempty"`
	// Suspects come likeliest first.
	Suspects []Suspect `json:"suspects,omitempty"`
}

// A Suspect is a commit that is likelier than others to be the culprit.
type Suspect struct {
	Commit string `json:"commit"`
	// Weight says how many times likelier it is than a commit that is no suspect.
	Weight float64 `json:"weight"`
	// Reasons are in words. Suspects far down a list have none.
	Reasons []string `json:"reasons,omitempty"`
}

// A FileList holds paths in the checkout.
type FileList struct {
	Paths []string `json:"paths"`
}

// A Clue is a kind of ground for suspicion.
type Clue string

// The clues.
const (
	EarlierSession Clue = "earlier-session"
	FailureWords   Clue = "words"
	FilesNamed     Clue = "files-named"
	FilesRead      Clue = "files-read"
)
