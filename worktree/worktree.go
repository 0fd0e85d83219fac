// Package worktree runs probes in worktrees of their own, which stay warm from
// one probe to the next.
//
// Each command runs under a keeper process, which is the calling program started
// again, as is the one that [RemoveSoon] leaves behind. Importing this package makes
// that work; main is never reached there.
package worktree

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
	"github.com/git-culprit/git-culprit/worktree/internal/proc"
)

// ErrDisturbed means that something outside got in a probe's way. Running it
// again may well work.
var ErrDisturbed = errors.New("the probe was disturbed")

// A Check is what all probes of a session have in common.
type Check struct {
	// Session owns the worktrees.
	Session string
	// Root is the user's checkout, and Subdir the folder in it, with slashes,
	// where commands run.
	Root, Subdir string
	// Command is run as it is. If it is empty, Script is run by the shell.
	Command []string
	Script  string
	// Build, if set, is run by the shell before the check.
	Build string
	// The timeouts are 0 for none.
	Timeout, BuildTimeout time.Duration
	// Match and Capture, if set, are regular expressions for the check's output.
	Match, Capture string
	// JUnit holds globs, from Subdir, for files that the check writes its results to.
	JUnit []string
	// NoReports says that no other reports of tests are switched on or read.
	NoReports bool

	// Files is a folder that holds the paths in Copy and Supply, laid out like
	// the checkout. Copy replaces what a commit has; Supply fills in what it lacks.
	Files        string
	Copy, Supply []string
	// Link holds paths that become links to the same paths in Root.
	Link    []string
	Patches []Patch

	// FilesOf, if set, is a commit that is checked out for every probe. The probe's own
	// is then only named by BISECT_HEAD, as with git bisect --no-checkout.
	FilesOf string

	// SamePath shows commands the worktree at Root. See [SamePathError].
	SamePath bool
	// ShowIgnored gives the reference, and with SamePath every probe, the ignored files in Root.
	ShowIgnored bool
	// Beside holds paths that lead out of Root, as "../lib". With SamePath, what commands write
	// there stays the probe's.
	Beside []string
	// Watched holds untracked files of Root, for [Result].Use.
	Watched []string
	// Stale holds globs for the files that a tool takes for up to date if their source has the same
	// size and the same second as before.
	Stale []string
	// Owned holds the untracked paths of Root that the [Project] sees to.
	Owned []string
	// Objects is for [files.IsBuildOutput].
	Objects []string
	// Nest, if set, is a path with slashes. The worktree then lies that deep in its
	// slot's folder, which leaves room for neighbours of its own.
	Nest string
}

// A Patch is applied to every probe that lacks it.
type Patch struct {
	// Name is for messages.
	Name string
	// Commit, if set, is where the patch is from. Its descendants have it.
	Commit string
	Diff   []byte
}

// A Probe is the code to test.
type Probe struct {
	Commit string
	// Onto, if set, is a commit to merge Commit onto.
	Onto string
	// Diff is a patch to apply, before the check's own.
	Diff []byte
	// Unfit, if set, says why the code could not be put together. The probe then runs nothing.
	Unfit string
	// Patches are applied after the check's own.
	Patches []Patch
	// Pins are installed in place of the versions that the commit would get.
	Pins []Version
	// Unlent asks for no packages, in place of the user's, if the commit's cannot be installed.
	Unlent bool
	// Subdir, if set, is where this commit has the check's folder.
	Subdir string
	// Clean deletes ignored files too.
	Clean bool

	// Reference makes the probe a copy of the user's checkout, with nothing left of earlier
	// probes. Uncommitted gives it their edits and untracked files too, so Commit must be their HEAD.
	Reference, Uncommitted bool
	// Inputs holds untracked paths of the user's that it gets if it lacks them.
	Inputs []string
	// Lacks holds files that the commit does not have. It gets no copy of a file of the user's that names one.
	Lacks []string
	// NoBuild runs the check without the build.
	NoBuild bool
	// Spoiled holds tracked files that are overwritten with nonsense.
	Spoiled []string

	// Command or Script, if set, is run in place of the check's.
	Command []string
	Script  string
	// Env holds NAME=value entries that the check gets, and the build does not.
	Env []string
	// NoteReads asks for [Result].Read.
	NoteReads bool
	// ListsTests asks whoever reads its output to keep the names of all tests.
	ListsTests bool
	// Timeout, if set, replaces the check's. With MayOutlast, the check goes on past it while it prints.
	Timeout    time.Duration
	MayOutlast bool
	// MaxIdle, if set, ends the check sooner once it neither prints nor computes for so long.
	MaxIdle time.Duration
}

// codeKey is the same for probes that build the same code.
func (p Probe) codeKey() string {
	p.Clean = false
	p.Command = nil
	p.Script = ""
	p.Env = nil
	p.NoteReads = false
	p.Timeout = 0
	p.MayOutlast = false
	p.MaxIdle = 0
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%#v", p)))
}

// An Outcome is how far a probe got.
type Outcome string

// The outcomes.
const (
	// Exited means that the check ran to its end.
	Exited Outcome = "exited"
	// TimedOut means that the check ran into its time limit.
	TimedOut Outcome = "timed-out"
	// BuildFailed and BuildTimedOut mean that the check did not run.
	BuildFailed   Outcome = "build-failed"
	BuildTimedOut Outcome = "build-timed-out"
	// Unfit means that the code could not be put together, as after a conflict.
	Unfit Outcome = "unfit"
)

// A Result is what a probe showed. It is no verdict yet.
type Result struct {
	Outcome Outcome
	// Why explains an Unfit, and a BuildFailed that came before the build.
	Why string
	// ExitCode is that of the check, or of the build that failed.
	ExitCode int
	// Signal names the signal that ExitCode stands for, if any, as in "SIGSEGV".
	Signal string
	// Setup is the time for checking out and building, and Elapsed for the check.
	Setup, Elapsed time.Duration
	// PeakMemory is that of the check's largest process, in bytes.
	PeakMemory int64
	// Matched says whether the output matched Check.Match, and Captured is the
	// first group in the last match of Check.Capture.
	Matched  bool
	Captured string
	// Cached says that the output shows a test result taken from a cache. Whoever reads it sets this.
	Cached bool
	// Clean says that the worktree held nothing from earlier probes.
	Clean bool
	// Borrowed, if set, says why the commit ran with dependencies other than its own.
	Borrowed string
	// Differs then lists the commit's files that ask for others.
	Differs []string
	// Read lists the tracked files that were read since they were checked out, which is exact for the
	// first probe in a worktree. It is nil unless the probe asked for it, and it tells something.
	Read *state.FileList
	// Use covers, for the reference, all of the user's files but those of a known [Kind]. For other
	// probes it covers [Check].Watched.
	Use state.Use
}

// A Worktree is one slot's folder. One goroutine uses it at a time.
type Worktree struct {
	repo  *git.Repo
	check Check
	slot  int
	dir   string
	store store
	claim *os.File
	tree  *git.Tree // nil until git knows the folder

	runner proc.Runner

	offering   bool      // a person works in it
	isNew      bool      // the last probe was the first in the folder
	isUnbuilt  bool      // no probe but the reference came before it
	leftovers  bool      // earlier probes left ignored files
	checkedOut time.Time // when the files last changed
	built      string    // the codeKey of what the build's output is from

	project   Project   // nil for none
	provision Provision // what it gave the last probe
	loans     loans
	watch     watch
	// hasReference says that the last probe was that, and hasHalfBuild that it went on from the user's build.
	hasReference, hasHalfBuild bool

	hadStale   bool // a look for [Check].Stale found some
	staleLooks int
}

// Dir returns the worktree's folder.
func (w *Worktree) Dir() string { return w.dir }

// Check returns what the worktree runs.
func (w *Worktree) Check() Check { return w.check }

// Close lets go of the worktree, which stays warm for its session.
func (w *Worktree) Close() error {
	w.runner.Close()
	return errors.Join(w.endReference(context.Background()), proc.Release(w.claim))
}
