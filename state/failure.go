package state

// A Question says what a run must show to be bad. Runs are named by their Output.
type Question struct {
	// Failures are runs that show the failure. If Tests is set, the failure is that one
	// of those fails. Otherwise it is how these runs ended and what they printed.
	Failures []string `json:"failures"`
	Tests    []Test   `json:"tests,omitempty"`
	// Titles, with no Tests, are what the runner may call those that are carried. A run that fails
	// with the lines which name them shows the failure, whatever the values.
	Titles []string `json:"titles,omitempty"`
	// ByOutput makes the whole output the question. It is then compared with that of
	// Failures, and with that of the run Passing if there is one.
	ByOutput bool   `json:"by_output,omitempty"`
	Passing  string `json:"passing,omitempty"`
	// LastLines, if set, limits that to so many lines at the end.
	LastLines int `json:"last_lines,omitempty"`
	// Alarms limits it to the lines of Failures that announce a failure.
	Alarms bool `json:"alarms,omitempty"`

	// Beside is a run with an old failure that Failures have too. Its lines tell nothing.
	Beside string `json:"beside,omitempty"`
	// OnlyNew says that the failure is no more than the lines which all Failures have beyond those.
	OnlyNew bool `json:"only_new,omitempty"`

	// ByMatch makes --bad-if the question, also of runs that pass.
	ByMatch bool `json:"by_match,omitempty"`

	// Others says what a run is that neither shows the failure nor passes.
	Others Others `json:"others,omitempty"`
	// SameKind says that a test which fails quite differently from Tests is another failure.
	SameKind bool `json:"same_kind,omitempty"`
	// SameWords says so of any difference in a test's message, other than in file positions.
	SameWords bool `json:"same_words,omitempty"`
	// SeenOnly says that a test which is merely missing among the failures has not passed, nor
	// has a check that names no test and fails.
	SeenOnly bool `json:"seen_only,omitempty"`
	// AbsentPasses says that a commit which lacks the test is good.
	AbsentPasses bool `json:"absent_passes,omitempty"`
}

// Others is how a [Question] takes failures that are not its own. The zero value skips them.
type Others string

// The other ways to take them.
const (
	// OthersPass looks for where the failure first shows, whatever came before it.
	OthersPass Others = "pass"
	// OthersAndSkipsPass does so across commits that cannot be tested too.
	OthersAndSkipsPass Others = "pass-all"
	// OthersFail looks for where passing ends.
	OthersFail Others = "fail"
)

// A Failure is what a search looks for.
type Failure struct {
	// Run is the Output of the run that showed it on the end that fails.
	Run string `json:"run"`
	// Tests names the failing tests that are followed.
	Tests []string `json:"tests,omitempty"`
	// Lines shows it, if the run also has an old failure that no test's name sets apart.
	Lines []string `json:"lines,omitempty"`
	// BeginsAt is where it takes this form, if another failure comes just before.
	BeginsAt string `json:"begins_at,omitempty"`
	// AddedBy is the commit that brought the failing test, if that passes on no commit today.
	AddedBy string `json:"added_by,omitempty"`
	// These name the tests that were set aside: because they fail on the other end too,
	// because they come and go, or because their search gave no culprit.
	AlreadyFailing []string `json:"already_failing,omitempty"`
	Flaky          []string `json:"flaky,omitempty"`
	Unresolved     []string `json:"unresolved,omitempty"`
}

// A Finding is a culprit with the runs that prove it.
type Finding struct {
	Culprit Culprit `json:"culprit"`
	// OnCulprit and OnParent count the runs that show its failure.
	OnCulprit Rate `json:"on_culprit"`
	OnParent  Rate `json:"on_parent"`
	// Run is the Output of the last of those.
	Run string `json:"run,omitempty"`
	// Question is what made them bad.
	Question *Question `json:"question,omitempty"`
}

// An OutputChange is where the output of a check that passes became what it is today.
type OutputChange struct {
	Commit  string `json:"commit"`
	Subject string `json:"subject"`
	// Before and After are the Output of a run on its parent, and of one on the commit.
	Before string `json:"before"`
	After  string `json:"after"`
	// Earlier, if set, is where the output from before it began.
	Earlier *OutputChange `json:"earlier,omitempty"`
}

// Causes that only a [Question] gives.
const (
	// Different is a failure other than the one that is looked for.
	Different Cause = "different"
	// NotRun is a run in which the test that is looked for was absent, or had no turn.
	NotRun Cause = "not-run"
)
