// Package state keeps sessions, their locks and their probes' output in a
// repository's git folder. One process drives a session at a time, and any number
// may read it.
package state

import "time"

// A Session is one search. Commits are full hashes, and paths in the checkout
// start at its top and have slashes.
type Session struct {
	// Version is the file's format.
	Version int       `json:"version"`
	ID      string    `json:"id"`
	Created time.Time `json:"created"`
	Updated time.Time `json:"updated"`
	// Root is the checkout that it was started from, and Subdir the folder there
	// in which the check runs.
	Root   string `json:"root,omitempty"`
	Subdir string `json:"subdir,omitempty"`

	// Old and New are the ends as they were given. Verdicts by hand narrow them.
	Old []End `json:"old"`
	New End   `json:"new"`
	// NewAssumed says that nobody named New, and that HEAD stands in for it.
	NewAssumed bool `json:"new_assumed,omitempty"`

	// Settings are what was asked for, and Adjustments what the search has learned since.
	Settings    Settings     `json:"settings"`
	Adjustments []Adjustment `json:"adjustments,omitempty"`
	// Flags names the options that were given as flags to a session with no check.
	// They beat those of a named check that it gets later.
	Flags   []string `json:"flags,omitempty"`
	Carried Carried  `json:"carried,omitzero"`
	// Work is nil until a probe has needed the user's uncommitted changes.
	Work *Work `json:"work,omitempty"`
	// Thorough says that every suspect is to be tried.
	Thorough bool `json:"thorough,omitempty"`
	// Place is where probes run. It is empty until the first is set up.
	Place Place `json:"place,omitempty"`
	// Notes record what the search changed about itself, and why.
	Notes []string `json:"notes,omitempty"`
	// Places lists the folders that may hold worktrees of the session.
	Places []string `json:"places,omitempty"`

	// Explain lists the culprits that were picked to be explained, beside the one of [Settings].Explain.
	Explain []string `json:"explain,omitempty"`

	// Guess steers the search, and proves nothing. It is nil until it has been made.
	Guess *Guess `json:"guess,omitempty"`

	Lookups Lookups `json:"lookups,omitzero"`

	Probes   []Probe  `json:"probes"`
	Standing Standing `json:"standing"`
}

// An End is a commit, and what the user called it.
type End struct {
	Name   string `json:"name"`
	Commit string `json:"commit"`
	// Since is the date as it was typed, if that chose the commit.
	Since string `json:"since,omitempty"`
}

// Carried lists what was taken from the checkout into [Store.FilesDir].
type Carried struct {
	// Copy replaces a commit's own files, and Supply fills in for missing ones.
	Copy    []string `json:"copy,omitempty"`
	Supply  []string `json:"supply,omitempty"`
	Patches []Patch  `json:"patches,omitempty"`
	// Dir is the folder in FilesDir that holds the files.
	Dir string `json:"dir,omitempty"`
}

// A Patch is a fix for the probes that lack it.
type Patch struct {
	Name string `json:"name"`
	// Commit is set if the patch is from one.
	Commit string `json:"commit,omitempty"`
	// File is the patch's name in FilesDir.
	File string `json:"file"`
}

// A Probe is one run of the check, or one verdict by hand.
type Probe struct {
	Trial
	// Explains is set if it ran after the search had ended. It is the [Explanation].Subject, or [Fixing].
	Explains string `json:"explains,omitempty"`
	Subject  string `json:"subject,omitempty"`
	Verdict  string `json:"verdict"`
	Purpose  string `json:"purpose"`
	// Cause names the kind of a skip or a timeout, and Why puts it in words.
	Cause Cause  `json:"cause,omitempty"`
	Why   string `json:"why,omitempty"`
	// ExitCode is nil unless the check, or a build that failed, ran to its end.
	ExitCode *int `json:"exit_code,omitempty"`
	// Expected says whether the output has the text of --expect, if that was given. Matched
	// says that it matches --bad-if although the check passed.
	Expected *bool `json:"expected,omitempty"`
	Matched  bool  `json:"matched,omitempty"`
	// Seconds is the time for the check, and SetupSeconds for all before it.
	Seconds      float64 `json:"seconds,omitempty"`
	SetupSeconds float64 `json:"setup_seconds,omitempty"`
	// Value is what a metric search measured.
	Value *float64 `json:"value,omitempty"`
	// Named holds the hunks that the errors point to, if some hunks did not build.
	Named string `json:"named,omitempty"`
	// Output is a file's name in [Store.OutputDir].
	Output string `json:"output,omitempty"`
	// Read lists the tracked files that the run read, if that was asked and is of use.
	Read *FileList `json:"read,omitempty"`
	// IsReference marks the run in a copy of the user's checkout. If that was no different from
	// a probe, it has no edit and counts as one.
	IsReference bool `json:"is_reference,omitempty"`
	Use         Use  `json:"use,omitzero"`
	// Evidence is what the output showed.
	Evidence *Evidence `json:"evidence,omitempty"`
	// Cached says that the output shows a test result from a cache.
	Cached bool `json:"cached,omitempty"`
	// Borrowed says why the commit ran with dependencies other than its own, if it did.
	Borrowed string `json:"borrowed,omitempty"`
	// Differs then lists the commit's files that ask for others.
	Differs []string `json:"differs,omitempty"`

	// Slot counts from 0, and After is its worktree's last good or bad before.
	Slot  int    `json:"slot,omitempty"`
	After string `json:"after,omitempty"`
	// Clean says that the worktree held no leftovers, and Alone that no other probe ran meanwhile.
	Clean bool `json:"clean,omitempty"`
	Alone bool `json:"alone,omitempty"`
	// Elsewhere is set if it ran in another place than the session's.
	Elsewhere Place `json:"elsewhere,omitempty"`
	// Discarded probes are kept for the record, and count for nothing.
	Discarded bool `json:"discarded,omitempty"`
	// Batch is shared by verdicts that one command gave by hand.
	Batch int `json:"batch,omitempty"`
}

// A Cause is why a probe did not end in a plain pass or failure.
type Cause string

// The causes.
const (
	Asked        Cause = "asked" // exit code 125
	Unrunnable   Cause = "unrunnable"
	Timeout      Cause = "timeout"
	BuildFailed  Cause = "build-failed"
	BuildTimeout Cause = "build-timeout"
	Conflict     Cause = "conflict"
	OtherFailure Cause = "other-failure"
	NoValue      Cause = "no-value"
)
