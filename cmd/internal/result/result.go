// Package result describes a session for people and programs: the JSON document, the
// message and advice if there is no culprit, and the commands to paste. Every face shows
// the same [Result].
package result

import (
	"time"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// Version is that of the JSON documents.
const Version = 1

// A Result describes a session. It is the JSON document, so fields may be added
// but never renamed or removed. Good always means that the check passes.
type Result struct {
	Version int          `json:"version"`
	ID      string       `json:"id"`
	Repo    string       `json:"repo"`
	Status  state.Status `json:"status"`
	Reason  string       `json:"reason,omitempty"`
	// Message says in words why there is no culprit, and Hints what to try.
	Message string          `json:"message,omitempty"`
	Hints   []advice.Advice `json:"hints,omitempty"`
	// Notes tell what the search changed about itself.
	Notes []string `json:"notes,omitempty"`

	// Range is the ends as they were typed, and Check the command as a shell has it.
	Range    string    `json:"range"`
	Check    string    `json:"check,omitempty"`
	FindFix  bool      `json:"find_fix,omitempty"`
	Strategy string    `json:"strategy"`
	Updated  time.Time `json:"updated"`

	Good       []string `json:"good"`
	Bad        string   `json:"bad,omitempty"`
	Candidates int      `json:"candidates"`
	Remaining  int      `json:"remaining"`
	Next       *Next    `json:"next,omitempty"`

	Failure *Failure `json:"failure,omitempty"`
	// Likely is the one commit that is left, while its proof is under way. Overturned holds those
	// whose proof has failed.
	Likely     *Likely  `json:"likely,omitempty"`
	Overturned []Commit `json:"overturned,omitempty"`
	// Culprits holds those that are proven, oldest first. Culprit is the first, once the
	// search has ended.
	Culprits []*Culprit `json:"culprits,omitempty"`
	Culprit  *Culprit   `json:"culprit,omitempty"`
	// Causes holds those that are no commit, beside a culprit or in its place.
	Causes   []state.RootCause `json:"causes,omitempty"`
	Suspects []string          `json:"suspects"`
	// Confidence is that in the suspects together, or in no change.
	Confidence float64      `json:"confidence,omitempty"`
	Rates      *state.Rates `json:"rates,omitempty"`
	Metric     *Metric      `json:"metric,omitempty"`
	Excerpt    *Excerpt     `json:"excerpt,omitempty"`
	Probes     []Probe      `json:"probes"`

	Explanation *Explanation `json:"explanation,omitempty"`
	Uncommitted *Uncommitted `json:"uncommitted,omitempty"`

	// Fix is only in the answer to that command.
	Fix *state.Cure `json:"fix,omitempty"`

	OutputChanged *OutputChanged `json:"output_changed,omitempty"`

	// Bytes is the size of the session with its output and copied files. Only a list has it.
	Bytes int64 `json:"bytes,omitempty"`

	// Subjects holds, by hash, those of the commits that are worth showing.
	Subjects map[string]string `json:"-"`
	// Dir is the folder that the commands in Hints are to be run in.
	Dir string `json:"-"`
	// Settings are those in force.
	Settings state.Settings `json:"-"`
}

// BaseIsBad is the reason for a merge base that behaves like the new end. The other reasons
// are the endings of package bisect.
const BaseIsBad bisect.Ending = "base-is-bad"

// The strategies.
const (
	StrategyExact  = "exact"
	StrategyFlaky  = "flaky"
	StrategyMetric = "metric"
	StrategyManual = "manual"
)

// A List describes all sessions of a repository, the last used first.
type List struct {
	Version  int       `json:"version"`
	Current  string    `json:"current,omitempty"`
	Sessions []*Result `json:"sessions"`
	// Unreadable says which session files do not open, and why.
	Unreadable []string `json:"unreadable,omitempty"`
}

// Collected says which sessions gc has deleted files of, and how many bytes that freed.
type Collected struct {
	Version  int      `json:"version"`
	Sessions []string `json:"sessions"`
	Bytes    int64    `json:"bytes"`
	// Leftovers counts the things that belonged to no session.
	Leftovers int `json:"leftovers,omitempty"`
}

// A Commit is one with its subject.
type Commit struct {
	Commit  string `json:"commit"`
	Subject string `json:"subject"`
}

// Next is the commit to test by hand. Path is set if it was just put there.
type Next struct {
	Commit  string `json:"commit"`
	Subject string `json:"subject,omitempty"`
	Path    string `json:"path,omitempty"`
}

// A Culprit is the commit that was found, with its proof and what it changed. The stored
// part is embedded because its fields stand beside the others in JSON.
type Culprit struct {
	state.Culprit
	Confidence float64 `json:"confidence,omitempty"`
	Proof      *Proof  `json:"proof,omitempty"`
	// ReleasedIn is the tag of the first release that has it, and PullRequest the number in
	// its subject or in that of its merge.
	ReleasedIn  string `json:"released_in,omitempty"`
	PullRequest int    `json:"pull_request,omitempty"`
	// Lines show how it fails.
	Lines      []string     `json:"lines,omitempty"`
	Changes    []git.Change `json:"changes,omitempty"`
	Submodules []Submodule  `json:"submodules,omitempty"`
	// Explanation is not set for a result's first culprit, which has [Result].Explanation.
	Explanation *Explanation `json:"explanation,omitempty"`
}

// A Proof counts the check's runs on the culprit and on its parent.
type Proof struct {
	Culprit state.Rate `json:"culprit"`
	Parent  state.Rate `json:"parent"`
}

// A Submodule is one that the culprit moves.
type Submodule struct {
	Path    string   `json:"path"`
	From    string   `json:"from"`
	To      string   `json:"to"`
	Commits []Commit `json:"commits"`
	// Search is the command that searches the move.
	Search string `json:"search"`
}

// Metric is the change of the measured value: seconds, bytes or the check's number.
type Metric struct {
	state.Shift
	// Share is the culprit's part of the change between the ends.
	Share float64 `json:"share,omitempty"`
}

// An Excerpt is the part of the output that tells most.
type Excerpt struct {
	Commit string   `json:"commit"`
	Lines  []string `json:"lines"`
	// Before is set in a search for changed output. It holds the lines that only the parent
	// printed, and Lines those that only the culprit did.
	Before *Excerpt `json:"before,omitempty"`
	// Signal names the signal that ended the run, if one did.
	Signal string `json:"signal,omitempty"`
	// WithChanges says that the run had the user's uncommitted changes.
	WithChanges bool `json:"-"`
}

// A Probe is one run of the check, or one verdict by hand.
type Probe struct {
	Commit   string   `json:"commit"`
	Onto     string   `json:"onto,omitempty"`
	Hunks    string   `json:"hunks,omitempty"`
	Revert   string   `json:"revert,omitempty"`
	Subject  string   `json:"subject,omitempty"`
	Verdict  string   `json:"verdict"`
	Purpose  string   `json:"purpose"`
	Why      string   `json:"why,omitempty"`
	ExitCode *int     `json:"exit_code,omitempty"`
	Seconds  float64  `json:"seconds"`
	Value    *float64 `json:"value,omitempty"`
	Output   string   `json:"output,omitempty"`
	// Term is the user's word for the verdict.
	Term string `json:"-"`
	// Discarded probes were set aside, and prove nothing.
	Discarded bool `json:"discarded,omitempty"`
}

// What says what a probe tested, after why it gave no plain verdict.
func (p Probe) What() string {
	what := p.Subject
	if p.Onto != "" {
		what = "(on " + text.Short(p.Onto) + ") " + what
	}
	if p.Why != "" {
		what = "[" + p.Why + "] " + what
	}
	return what
}
