package bisect

// A Strategy is one way of searching. It may keep caches, so one goroutine uses
// it at a time.
type Strategy interface {
	// Plan says what to do, given all that was seen and the slots that can run
	// probes now. With no slots it only reports how things stand.
	Plan(seen []Observation, slots []Slot) Plan
}

// A Verdict is what one run of the check said. Good always means that the check
// passed, also in a search for a fix.
type Verdict string

// The verdicts. The empty Verdict is the absence of one.
const (
	Good Verdict = "good"
	Bad  Verdict = "bad"
	Skip Verdict = "skip"
)

// A Purpose is why a probe was run.
type Purpose string

// The purposes.
const (
	Search   Purpose = "search"
	Endpoint Purpose = "endpoint"
	Confirm  Purpose = "confirm"
	Manual   Purpose = "manual"
	Explain  Purpose = "explain"
)

// A Target is the code that a probe tests.
type Target struct {
	Commit Commit
	// Onto, if set, is the commit that Commit is merged onto for the probe.
	Onto Commit
	// Revert, if set, is a commit to undo, and Hunks are those of the culprit to
	// apply. Only an explanation asks for either.
	Revert Commit
	Hunks  Subset
}

// A Probe asks for one run of the check.
type Probe struct {
	Target
	Purpose Purpose
	// Slot is the ID of the slot that must run the probe, or 0 for any.
	Slot int
	// Clean asks for a worktree without the leftovers of other probes.
	Clean bool
	// Alone asks that no other probe run meanwhile.
	Alone bool
	// Place asks for a worktree in one of the further [Options].Places, which count from 1.
	Place int
}

// An Observation is a probe that ran. Its Slot, Clean and Alone say how it did
// run, whatever was asked for.
type Observation struct {
	Probe
	Verdict Verdict
	// Named holds, for hunks that did not build, all of the culprit's hunks that
	// have what the errors name. It is a hint.
	Named Subset
	// After is the last Good or Bad that the same worktree gave before.
	After Verdict
	// Value is the measurement in a metric search, where the verdict is Good if
	// there is one and Skip if not.
	Value float64
	// Serial rises with the time at which probes ran. A statistical search needs it.
	Serial int
	// SetupCost and CheckCost are the seconds spent on checking out and building,
	// and on the check.
	SetupCost, CheckCost float64
}

// A Slot is a place that runs one probe at a time.
type Slot struct {
	// ID is positive.
	ID int
	// At is what the slot has checked out and built, if anything.
	At Target
	// Last is the last Good or Bad that its worktree gave.
	Last Verdict
	// Running is nil if the slot is idle.
	Running *Probe
}

// A Plan is a strategy's answer. It has a Conclusion, or a Remedy, or else goes
// on with the probes that are running and those in Start.
type Plan struct {
	// Start holds at most one probe for each idle slot, the most useful first.
	Start []Probe
	// Cancel holds the IDs of slots whose answer no longer matters.
	Cancel     []int
	Remedy     Remedy
	Conclusion *Conclusion
	// SoundSlot and LastPass come with a Remedy. They are the ID of the slot in which the
	// check passed most often, and the Serial of its last pass.
	SoundSlot, LastPass int
	// Place comes with RunElsewhere, and is where the check was seen to work.
	Place int

	// Base is the old end of the mainline: a good end, a merge base, or the
	// commit that the search found to stand in for one.
	Base Commit
	// Candidates counts the commits after Base, and Remaining those of them that
	// may still be the culprit.
	Candidates, Remaining int
}

// A Remedy is a change that the caller must make before a search can go on.
type Remedy int

// The remedies.
const (
	// RunClean means that stale files changed a verdict or a value. Drop the
	// observations that were not clean, and run every probe clean.
	RunClean Remedy = iota + 1
	// RunAlone means that probes disturbed each other. Drop the observations that
	// were not alone, and use one slot.
	RunAlone
	// RunElsewhere means that the check does not work in the usual place. Keep
	// only the observations from [Plan].Place, and make that the usual place.
	RunElsewhere
	// RunFlaky means that the check contradicts itself. Set [Options].Flaky.
	RunFlaky
	// LoadHistory asks for the same search on a graph without boundary commits.
	LoadHistory
	// RunOnOneMachine means that the check behaves differently from machine to machine.
	// Keep only the observations from [Plan].SoundSlot, and use that slot alone.
	RunOnOneMachine
	// Pause means that what passed before now keeps failing, so the environment broke. Drop
	// the observations after [Plan].LastPass, and go on once it is repaired.
	Pause
	// RunUnpiped means that the check loses its exit code in a pipe. Drop all
	// observations, and run it without that.
	RunUnpiped
)

// An Ending is the way that a search ended.
type Ending string

// The endings. The two that name an end do so by what the check should have said
// there, also in a search for a fix.
const (
	Found        Ending = "found"
	Ambiguous    Ending = "ambiguous"
	GoodIsBad    Ending = "good-is-bad"
	BadIsGood    Ending = "bad-is-good"
	NoGoodCommit Ending = "no-good-commit"
	NoChange     Ending = "no-change"
	Unstable     Ending = "unstable"
)

// A Conclusion is the end of a search.
type Conclusion struct {
	Ending Ending
	// Culprit and Parent are the two probes that prove a Found.
	Culprit, Parent Target
	// Repeats is how often an exact search repeated that proof.
	Repeats int
	// Clash is set if the culprit is a merge of two good sides. It holds the
	// commit on each that fail together, the good parent's side first.
	Clash []Commit
	// Suspects holds every commit that an Ambiguous could be, oldest first.
	Suspects []Commit
	// Untried reports that [Options].Thorough would probe more suspects.
	Untried bool
	// Witness is the wrong end, or the commit that was Unstable.
	Witness Commit

	// Confidence is the belief in the culprit, in the suspects together, or in
	// NoChange. Only statistical searches have one.
	Confidence float64
	// Rates comes from a flaky search, and Shift from a metric one.
	Rates *Rates
	Shift *Shift

	// Explanation comes from [NewExplanation], whatever the ending.
	Explanation *Explanation
}

// Rates counts the runs on either side of the likeliest culprit. After NoChange
// they are all in Before.
type Rates struct {
	Before Rate `json:"before"`
	After  Rate `json:"after"`
}

// A Rate counts how often the check failed.
type Rate struct {
	Failures int `json:"failures"`
	Runs     int `json:"runs"`
}

// A Shift is the change of a measured value.
type Shift struct {
	// Before and After are the levels on either side of the culprit. After
	// NoChange they are those of the ends.
	Before float64 `json:"before"`
	After  float64 `json:"after"`
	// Low and High bound After minus Before with 95% confidence.
	Low  float64 `json:"low"`
	High float64 `json:"high"`
	// Start and End are the levels at the old and the new end.
	Start float64 `json:"start"`
	End   float64 `json:"end"`
}
