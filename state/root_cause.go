package state

// A RootCause is a cause that is no commit, with the same proof: the check fails with it, and
// passes without. Which fields are set depends on its kind.
type RootCause struct {
	Kind RootCauseKind `json:"kind"`

	// Name is a package, Good and Bad its neighbouring releases, and Published the day of Bad.
	Name      string `json:"name,omitempty"`
	Good      string `json:"good,omitempty"`
	Bad       string `json:"bad,omitempty"`
	Published string `json:"published,omitempty"`
	// Untested lists the releases between the two that could not be tried.
	Untested []string `json:"untested,omitempty"`
	// Via is the direct dependency through which it comes, if it is none itself.
	Via string `json:"via,omitempty"`
	// With lists the other packages without whose moves it breaks nothing.
	With []string `json:"with,omitempty"`
	// Pin is the command that goes back to Good.
	Pin string `json:"pin,omitempty"`
	// Patch does the same to the manifest, if there is no lockfile.
	Patch string `json:"patch,omitempty"`
	// Search is the command that searches the package's own commits, if the two are commits.
	Search string `json:"search,omitempty"`

	// Test fails only After those others have run.
	Test  string   `json:"test,omitempty"`
	After []string `json:"after,omitempty"`

	// Since is the first day on which the check fails.
	Since string `json:"since,omitempty"`

	// Commit is the one that the proof ran on.
	Commit string     `json:"commit"`
	Proof  CauseProof `json:"proof"`
}

// A RootCauseKind says what a [RootCause] is.
type RootCauseKind string

// The kinds.
const (
	PackageCause   RootCauseKind = "package"
	TestOrderCause RootCauseKind = "test-order"
	ClockCause     RootCauseKind = "clock"
)

// A CauseProof counts the check's runs with a cause and without it.
type CauseProof struct {
	With    Rate `json:"with"`
	Without Rate `json:"without"`
}

// Leads says where else to look, when no commit passes and no other cause was proven.
type Leads struct {
	// Clock says what came of an earlier date, and Packages that older ones were tried.
	Clock    ClockTrial `json:"clock"`
	Packages bool       `json:"packages,omitempty"`
	// Toolchains lists those that the repository pins to another version than the one in use.
	Toolchains []PinnedToolchain `json:"toolchains,omitempty"`
}

// A ClockTrial is what came of setting the check's clock back.
type ClockTrial string

// The outcomes. A check that still fails may be one whose clock faketime cannot move.
const (
	ClockUntried    ClockTrial = "untried"
	ClockNeedsTool  ClockTrial = "needs-faketime"
	ClockStillFails ClockTrial = "still-fails"
)

// A PinnedToolchain is the version that a file asks for, beside the one that the check gets.
type PinnedToolchain struct {
	File   string `json:"file"`
	Pinned string `json:"pinned"`
	InUse  string `json:"in_use"`
}

// IsOrder reports that the cause is the order of tests.
func (c RootCause) IsOrder() bool { return c.Kind == TestOrderCause }
