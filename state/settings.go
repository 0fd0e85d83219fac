package state

import "time"

// Settings are the options that a session keeps. Each is named after its flag.
type Settings struct {
	// Command is run as it is, and Exec by the shell. At most one is set.
	Command []string `json:"command,omitempty"`
	Exec    string   `json:"exec,omitempty"`
	Check   string   `json:"check,omitempty"`
	Build   string   `json:"build,omitempty"`

	Setup    string   `json:"setup,omitempty"`
	SetupIf  []string `json:"setup_if,omitempty"`
	NoSetup  bool     `json:"no_setup,omitempty"`
	SamePath bool     `json:"same_path,omitempty"`
	// NeverSamePath says that the user turned SamePath off, so nothing may turn it on.
	NeverSamePath bool `json:"never_same_path,omitempty"`

	Timeout time.Duration `json:"timeout_ns,omitempty"`
	// TimeoutGiven says that the user chose Timeout. Otherwise it gives way to a slow check.
	TimeoutGiven bool          `json:"timeout_given,omitempty"`
	BuildTimeout time.Duration `json:"build_timeout_ns,omitempty"`
	OnTimeout    string        `json:"on_timeout,omitempty"`
	BadIf        string        `json:"bad_if,omitempty"`
	Expect       string        `json:"expect,omitempty"`
	AbortOn      []int         `json:"abort_on,omitempty"`

	AnyFailure    bool     `json:"any_failure,omitempty"`
	Test          string   `json:"test,omitempty"`
	JUnit         []string `json:"junit,omitempty"`
	OutputChanges bool     `json:"output_changes,omitempty"`
	NoReports     bool     `json:"no_reports,omitempty"`
	// NeverOutputChanges says that the user turned OutputChanges off, also for a check that passes.
	NeverOutputChanges bool `json:"never_output_changes,omitempty"`
	NoNarrow           bool `json:"no_narrow,omitempty"`
	NoRepair           bool `json:"no_repair,omitempty"`

	FindFix     bool     `json:"find_fix,omitempty"`
	FirstParent bool     `json:"first_parent,omitempty"`
	Paths       []string `json:"paths,omitempty"`
	// Suspects holds hashes, and ranges of two.
	Suspects []string `json:"suspects,omitempty"`
	NoGuess  bool     `json:"no_guess,omitempty"`
	TermOld  string   `json:"term_old,omitempty"`
	TermNew  string   `json:"term_new,omitempty"`

	Copy    []string `json:"copy,omitempty"`
	Link    []string `json:"link,omitempty"`
	Patch   []string `json:"patch,omitempty"`
	Fresh   bool     `json:"fresh,omitempty"`
	Confirm int      `json:"confirm"`
	Jobs    int      `json:"jobs"`
	// ConfirmGiven says that the user chose Confirm. Otherwise a proof may grow beyond it.
	ConfirmGiven bool `json:"confirm_given,omitempty"`

	// NoCheckout gives every probe the new end's files, and its commit as BISECT_HEAD.
	NoCheckout bool `json:"no_checkout,omitempty"`

	NoUncommitted bool `json:"no_uncommitted,omitempty"`
	NoCarryTests  bool `json:"no_carry_tests,omitempty"`
	NoRebase      bool `json:"no_rebase,omitempty"`

	Flaky bool `json:"flaky,omitempty"`
	// NeverFlaky says that the user turned Flaky off, so the search must not
	// turn it on.
	NeverFlaky bool    `json:"never_flaky,omitempty"`
	Confidence float64 `json:"confidence"`
	MaxRuns    int     `json:"max_runs"`
	Metric     string  `json:"metric,omitempty"`
	Explain    bool    `json:"explain,omitempty"`

	Launchers   []string `json:"launchers,omitempty"`
	WorkerPath  string   `json:"worker_path,omitempty"`
	WorktreeDir string   `json:"worktree_dir,omitempty"`
	NoDetach    bool     `json:"no_detach,omitempty"`
}

// HasCheck reports whether there is a command to run.
func (s *Settings) HasCheck() bool { return len(s.Command) > 0 || s.Exec != "" }

// An Adjustment is something that a search has learned about its check, and that
// changes how it probes. It overrides the [Settings], which stay as they were asked for.
type Adjustment struct {
	Kind AdjustmentKind `json:"kind"`
	// Slot is one that is known to work, for [RunAlone] and [RunOnOneMachine].
	Slot int `json:"slot,omitempty"`
}

// An AdjustmentKind says what an [Adjustment] changes.
type AdjustmentKind string

// The kinds of adjustment.
const (
	RunClean AdjustmentKind = "clean" // as --fresh
	RunAlone AdjustmentKind = "alone" // as -j1
	RunFlaky AdjustmentKind = "flaky" // as --flaky

	RunUnpiped      AdjustmentKind = "unpiped"     // without the pipe at the check's end
	RunOnOneMachine AdjustmentKind = "one-machine" // as -j1, with the launcher that works
)
