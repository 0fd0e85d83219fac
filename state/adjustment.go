package state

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

	RunOnOneMachine AdjustmentKind = "one-machine" // as -j1, with the launcher that works
)
