// Package config declares each option once, and works out its value from flags,
// the environment, git config and TOML files.
package config

import (
	"strings"
	"time"

	"github.com/git-culprit/git-culprit/cmd/internal/failure"
	"github.com/git-culprit/git-culprit/state"
)

// Config is the value of every option.
type Config struct {
	state.Settings
	Good           []string
	Bad, Since     string
	Color          string
	Quiet, Verbose bool
}

// A Kind is the type of an option's value.
type Kind int

// The kinds.
const (
	Text Kind = iota
	Switch
	Integer
	Number
	Duration
	List
)

// A Group is a set of options that commands take together.
type Group int

// The groups.
const (
	Search Group = iota
	Ends
	Display
)

// Voids says which verdicts no longer hold once an option has changed.
type Voids int

// The ways in which a change voids verdicts.
const (
	VoidsNothing Voids = iota
	VoidsTimeouts
	VoidsAll
)

// An Option is a flag, a TOML key, a git config key and an MCP argument.
type Option struct {
	// Heading, in help, stands above this option and those that follow it.
	Heading     string
	Name, Short string
	// Arg names the value in help and tells completion what to offer.
	Arg     string
	Usage   string
	Default string
	// Choices lists the values, if there are only a few.
	Choices []string
	Group   Group
	Voids   Voids
	// Powerful options run something, or move files into or out of probes.
	Powerful bool
	// Personal options come from the user only, never from a repository or an agent.
	Personal bool
	// Local options say where probes run. A command for other people leaves them out.
	Local bool

	value
	// locate turns a path as it was written into what a session stores.
	locate func(at Place, path string) (string, error)
}

// Limits, far above real use.
const (
	maxJobs    = 1024
	maxConfirm = 1000
	maxRuns    = 100_000
)

// Options lists every option.
var Options = []*Option{
	{
		Heading: "The ends", Name: "good", Arg: "rev", Group: Ends, Usage: "a commit where the check passes; found by stepping back if none is given",
		value: list(func(c *Config) *[]string { return &c.Good }),
	},
	{
		Name: "bad", Arg: "rev", Group: Ends, Usage: "a commit where the check fails; HEAD if none is given",
		value: str(func(c *Config) *string { return &c.Bad }, nil),
	},
	{
		Name: "since", Arg: "date", Group: Ends, Usage: "take the last commit before this date as the good end: 2024-01-31, 2.weeks.ago",
		value: str(func(c *Config) *string { return &c.Since }, nil),
	},
	{
		Heading: "The check", Name: "exec", Short: "x", Arg: "string", Powerful: true, Usage: "the check, as a shell command",
		value: str(func(c *Config) *string { return &c.Exec }, nil),
	},
	{
		Name: "check", Arg: "name", Usage: "a named check from the configuration",
		value: str(func(c *Config) *string { return &c.Check }, nil),
	},
	{
		Name: "build", Arg: "string", Powerful: true, Voids: VoidsAll, Usage: "a shell command to run before the check; if it fails, the commit is skipped",
		value: str(func(c *Config) *string { return &c.Build }, nil),
	},
	{
		Name: "setup", Arg: "string", Powerful: true, Voids: VoidsAll,
		Usage: "a shell command that installs dependencies; run again when a lockfile differs",
		value: str(func(c *Config) *string { return &c.Setup }, nil),
	},
	{
		Name: "setup-if", Arg: "pathspec", Voids: VoidsAll, locate: Place.pathspec,
		Usage: "run the set-up again when these files differ, in place of the lockfiles",
		value: list(func(c *Config) *[]string { return &c.SetupIf }),
	},
	{
		Name: "no-setup", Default: "false", Voids: VoidsAll, Usage: "lend, install and build nothing unasked",
		value: toggle(func(c *Config) *bool { return &c.NoSetup }),
	},
	{
		Name: "same-path", Voids: VoidsAll, Usage: "show each probe at your checkout's own path, with your ignored files (Linux)",
		value: tristate(func(c *Config) *bool { return &c.SamePath }, func(c *Config) *bool { return &c.NeverSamePath }),
	},
	{
		Name: "timeout", Arg: "duration", Default: "300s", Voids: VoidsTimeouts, Usage: "limit for one run of the check, such as 90, 90s or 5m; 0 for none",
		value: noting(duration(func(c *Config) *time.Duration { return &c.Timeout }), func(c *Config) *bool { return &c.TimeoutGiven }),
	},
	{
		Name: "build-timeout", Arg: "duration", Default: "0", Voids: VoidsTimeouts, Usage: "limit for one build; 0 for none",
		value: duration(func(c *Config) *time.Duration { return &c.BuildTimeout }),
	},
	{
		Name: "on-timeout", Arg: "verdict", Choices: []string{"skip", "bad"}, Voids: VoidsTimeouts, Usage: "skip or bad; unless given, a hang of the bad end is the bug",
		value: str(func(c *Config) *string { return &c.OnTimeout }, nil),
	},
	{
		Name: "test", Arg: "test", Usage: "follow only this failing test",
		value: str(func(c *Config) *string { return &c.Test }, nil),
	},
	{
		Name: "junit", Arg: "glob", Voids: VoidsAll, Usage: "read test results from the JUnit XML files that the check writes",
		locate: func(_ Place, glob string) (string, error) { return glob, failure.CheckGlob(glob) },
		value:  list(func(c *Config) *[]string { return &c.JUnit }),
	},
	{
		Name: "reports", Default: "true", Usage: "switch on and read the test runners' own reports",
		value: toggleOff(func(c *Config) *bool { return &c.NoReports }),
	},
	{
		Name: "any-failure", Default: "false", Usage: "count every failure as bad, not only the bad end's",
		value: toggle(func(c *Config) *bool { return &c.AnyFailure }),
	},
	{
		Name: "output-changes", Voids: VoidsAll, Usage: "output like the bad end's is bad, whatever the exit code",
		value: tristate(func(c *Config) *bool { return &c.OutputChanges }, func(c *Config) *bool { return &c.NeverOutputChanges }),
	},
	{
		Name: "narrow", Default: "true", Usage: "search a slow check with only its failing tests",
		value: toggleOff(func(c *Config) *bool { return &c.NoNarrow }),
	},
	{
		Name: "repair", Default: "true", Usage: "patch commits that do not build with the commit that repaired them",
		value: toggleOff(func(c *Config) *bool { return &c.NoRepair }),
	},
	{
		Name: "bad-if", Arg: "regex", Voids: VoidsAll, Usage: "a failure is bad only if its output matches; any other is a skip",
		value: str(func(c *Config) *string { return &c.BadIf }, checkRegex),
	},
	{
		Name: "expect", Arg: "text", Voids: VoidsAll, Usage: "a run is good if its output has this text, whatever the exit code",
		value: str(func(c *Config) *string { return &c.Expect }, nil),
	},
	{
		Name: "abort-on", Arg: "codes", Usage: "exit codes that pause the session without a verdict, such as 3,128-255",
		value: scalar(Text, func(c *Config) *[]int { return &c.AbortOn }, parseCodes, formatCodes),
	},
	{
		Heading: "Where to look", Name: "find-fix", Default: "false", Usage: "look for a fix: the old end fails and the new one passes",
		value: toggle(func(c *Config) *bool { return &c.FindFix }),
	},
	{
		Name: "first-parent", Default: "false", Usage: "stop at the mainline, and do not enter merges",
		value: toggle(func(c *Config) *bool { return &c.FirstParent }),
	},
	{
		Name: "path", Arg: "pathspec", locate: Place.pathspec, Usage: "look first at commits that touch it; a hint, never a filter",
		value: list(func(c *Config) *[]string { return &c.Paths }),
	},
	{
		Name: "suspect", Arg: "rev", Usage: "a commit, merge or range to look at first; a hint, never a verdict",
		value: list(func(c *Config) *[]string { return &c.Suspects }),
	},
	{
		Name: "guess", Default: "true", Usage: "probe first the commits that the failure points at",
		value: toggleOff(func(c *Config) *bool { return &c.NoGuess }),
	},
	{
		Heading: "Files", Name: "copy", Arg: "path", Powerful: true, Voids: VoidsAll, locate: Place.inCheckout, Usage: "copy a file or folder from your checkout into each probe",
		value: list(func(c *Config) *[]string { return &c.Copy }),
	},
	{
		Name: "link", Arg: "path", Powerful: true, Voids: VoidsAll, locate: Place.inCheckout, Usage: "link a file or folder of your checkout into each probe",
		value: list(func(c *Config) *[]string { return &c.Link }),
	},
	{
		Name: "patch", Arg: "rev|file", Powerful: true, Voids: VoidsAll, locate: Place.fileOrRevision, Usage: "apply an unrelated fix to each probe that lacks it",
		value: list(func(c *Config) *[]string { return &c.Patch }),
	},
	{
		Name: "uncommitted", Default: "true", Usage: "try your uncommitted changes if HEAD passes",
		value: toggleOff(func(c *Config) *bool { return &c.NoUncommitted }),
	},
	{
		Name: "carry-tests", Default: "true", Usage: "carry a new failing test back to older commits",
		value: toggleOff(func(c *Config) *bool { return &c.NoCarryTests }),
	},
	{
		Name: "rebase", Default: "true", Usage: "after a rebase, test upstream with the branch on top",
		value: toggleOff(func(c *Config) *bool { return &c.NoRebase }),
	},
	{
		Name: "fresh", Default: "false", Usage: "delete ignored files, such as build output, before each probe",
		value: toggle(func(c *Config) *bool { return &c.Fresh }),
	},
	{
		Name: "checkout", Default: "true", Voids: VoidsAll, Usage: "check each commit out; if off, only BISECT_HEAD names it",
		value: toggleOff(func(c *Config) *bool { return &c.NoCheckout }),
	},
	{
		Heading: "The search", Name: "confirm", Arg: "n", Default: "1", Usage: "how often to repeat the proof; unless given, it has 5 runs, and up to 8 if they are quick",
		value: repeats(),
	},
	{
		Name: "jobs", Short: "j", Arg: "n", Default: "1", Local: true, Usage: "how many probes to run at once",
		value: integer(func(c *Config) *int { return &c.Jobs }, 1, maxJobs),
	},
	{
		Name: "flaky", Usage: "search statistically, for a check that fails only sometimes",
		value: tristate(func(c *Config) *bool { return &c.Flaky }, func(c *Config) *bool { return &c.NeverFlaky }),
	},
	{
		Name: "metric", Arg: "what", Voids: VoidsAll, Usage: "search for a change in a number: time, memory, or a regex with one group",
		value: str(func(c *Config) *string { return &c.Metric }, checkMetric),
	},
	{
		Name: "confidence", Arg: "p", Default: "0.99", Usage: "how sure a statistical search must be",
		value: scalar(Number, func(c *Config) *float64 { return &c.Confidence }, parseConfidence, formatNumber),
	},
	{
		Name: "max-runs", Arg: "n", Default: "1000", Usage: "the most runs for a statistical search, and for explain",
		value: integer(func(c *Config) *int { return &c.MaxRuns }, 1, maxRuns),
	},
	{
		Name: "explain", Default: "false", Usage: "narrow the culprit to hunks once it is found",
		value: toggle(func(c *Config) *bool { return &c.Explain }),
	},
	{
		Name: "term-old", Arg: "word", Usage: "your own word for the state before the change",
		value: str(func(c *Config) *string { return &c.TermOld }, checkTerm),
	},
	{
		Name: "term-new", Arg: "word", Usage: "your own word for the state after the change",
		value: str(func(c *Config) *string { return &c.TermNew }, checkTerm),
	},
	{
		Heading: "Where probes run", Name: "launcher", Arg: "command", Powerful: true, Personal: true, Local: true, Usage: "run probes on another machine, through a command such as ssh or srun",
		value: list(func(c *Config) *[]string { return &c.Launchers }),
	},
	{
		Name: "worker-path", Arg: "path", Powerful: true, Personal: true, Local: true, Usage: "where git-culprit is on the other machines",
		value: str(func(c *Config) *string { return &c.WorkerPath }, nil),
	},
	{
		Name: "worktree-dir", Arg: "dir", Powerful: true, locate: Place.Abs, Local: true, Usage: "where probe worktrees live, if not in .git/culprit/wt",
		value: str(func(c *Config) *string { return &c.WorktreeDir }, nil),
	},
	{
		Name: "detach", Default: "true", Local: true, Usage: "delete a large worktree in the background",
		value: toggleOff(func(c *Config) *bool { return &c.NoDetach }),
	},
	{
		Heading: "Output", Name: "quiet", Short: "q", Default: "false", Group: Display, Usage: "print no progress",
		value: toggle(func(c *Config) *bool { return &c.Quiet }),
	},
	{
		Name: "verbose", Short: "v", Default: "false", Group: Display, Usage: "show the check's output as it runs",
		value: toggle(func(c *Config) *bool { return &c.Verbose }),
	},
	{
		Name: "color", Arg: "when", Default: "auto", Choices: []string{"auto", "always", "never"}, Group: Display, Usage: "auto, always or never",
		value: str(func(c *Config) *string { return &c.Color }, nil),
	},
}

var separators = strings.NewReplacer("-", "", "_", "")

// Find returns the option with that name, in any letter case and with or without
// dashes, or nil.
func Find(name string) *Option {
	for _, o := range Options {
		if strings.EqualFold(separators.Replace(o.Name), separators.Replace(name)) {
			return o
		}
	}
	return nil
}

// gitKey is the option's name in git config.
func (o *Option) gitKey() string {
	words := strings.Split(o.Name, "-")
	for i, word := range words[1:] {
		words[i+1] = strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.Join(words, "")
}
