package state

import "time"

// Settings are the options that a session keeps. Each is named after its flag.
type Settings struct {
	// Command is run as it is, and Exec by the shell. At most one is set.
	Command []string `json:"command,omitempty"`
	Exec    string   `json:"exec,omitempty"`
	Check   string   `json:"check,omitempty"`
	Build   string   `json:"build,omitempty"`

	Setup    string   `json:"setup,omitempty" since:"2"`
	SetupIf  []string `json:"setup_if,omitempty" since:"2"`
	NoSetup  bool     `json:"no_setup,omitempty" since:"2"`
	SamePath bool     `json:"same_path,omitempty" since:"2"`
	// NeverSamePath says that the user turned SamePath off, so nothing may turn it on.
	NeverSamePath bool `json:"never_same_path,omitempty" since:"2"`

	Timeout      time.Duration `json:"timeout_ns,omitempty"`
	BuildTimeout time.Duration `json:"build_timeout_ns,omitempty"`
	OnTimeout    string        `json:"on_timeout,omitempty"`
	BadIf        string        `json:"bad_if,omitempty"`
	AbortOn      []int         `json:"abort_on,omitempty"`

	AnyFailure    bool     `json:"any_failure,omitempty" since:"2"`
	Test          string   `json:"test,omitempty" since:"2"`
	JUnit         []string `json:"junit,omitempty" since:"2"`
	OutputChanges bool     `json:"output_changes,omitempty" since:"2"`
	NoNarrow      bool     `json:"no_narrow,omitempty" since:"2"`
	NoRepair      bool     `json:"no_repair,omitempty" since:"2"`

	FindFix     bool     `json:"find_fix,omitempty"`
	FirstParent bool     `json:"first_parent,omitempty"`
	Paths       []string `json:"paths,omitempty"`
	// Suspects holds hashes, and ranges of two.
	Suspects []string `json:"suspects,omitempty" since:"2"`
	NoGuess  bool     `json:"no_guess,omitempty" since:"2"`
	TermOld  string   `json:"term_old,omitempty"`
	TermNew  string   `json:"term_new,omitempty"`

	Copy    []string `json:"copy,omitempty"`
	Link    []string `json:"link,omitempty"`
	Patch   []string `json:"patch,omitempty"`
	Fresh   bool     `json:"fresh,omitempty"`
	Confirm int      `json:"confirm"`
	Jobs    int      `json:"jobs"`
	// ConfirmGiven says that the user chose Confirm. Otherwise a proof may grow beyond it.
	ConfirmGiven bool `json:"confirm_given,omitempty" since:"2"`

	// NoCheckout gives every probe the new end's files, and its commit as BISECT_HEAD.
	NoCheckout bool `json:"no_checkout,omitempty" since:"2"`

	NoUncommitted bool `json:"no_uncommitted,omitempty" since:"2"`
	NoCarryTests  bool `json:"no_carry_tests,omitempty" since:"2"`
	NoRebase      bool `json:"no_rebase,omitempty" since:"2"`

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
	NoDetach    bool     `json:"no_detach,omitempty" since:"2"`
}

// HasCheck reports whether there is a command to run.
func (s *Settings) HasCheck() bool { return len(s.Command) > 0 || s.Exec != "" }
