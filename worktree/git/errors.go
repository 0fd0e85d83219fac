package git

import (
	"errors"
	"fmt"
	"regexp"
)

// Causes of an [*Error] that the user can mend. Test for them with [errors.Is].
var (
	// ErrPromisor means that the remote of a partial clone did not give the objects
	// that the clone lacks.
	ErrPromisor = errors.New("the remote of a partial clone did not give missing objects")
	// ErrLFSFilter means that the Git LFS filter failed, or is not installed.
	ErrLFSFilter = errors.New("the Git LFS filter failed")
	// ErrImplicitBare means that safe.bareRepository keeps git from finding a bare
	// repository by its folder. [OpenGitDir] names it outright.
	ErrImplicitBare = errors.New("a bare repository must be named explicitly")
)

// causes has the lines by which git reports each cause. Every pattern starts with
// the line, because git's other messages quote paths, and a path can say anything.
var causes = map[error]*regexp.Regexp{
	ErrImplicitBare: regexp.MustCompile(`(?m)^fatal: cannot use bare repository '`),
	ErrPromisor: regexp.MustCompile(`(?m)^(?:` +
		`fatal: could not fetch [0-9a-f]+ from promisor remote` +
		`|fatal: promisor-remote: .*` +
		// Older gits only pass on what their fetch says.
		`|fatal: (?:Could not read from remote repository\.|unable to access '\w+://.*)` +
		`)\r?$`),
	ErrLFSFilter: regexp.MustCompile(`(?m)^(?:` +
		`fatal: .*: (?:smudge filter lfs|clean filter 'lfs') failed` +
		`|error: (?:external filter|initialization for subprocess) '(?:\S*/)?git[- ]lfs .*' failed(?: -?\d+)?` +
		// The shell that git starts says this, and older gits add nothing to it.
		`|(?:\S*/)?git-lfs filter-process(?: --skip)?: .*(?:not found|No such file or directory)` +
		`)\r?$`),
}

// An Error is a git command that failed.
type Error struct {
	// Command is the subcommand, such as "checkout".
	Command  string
	ExitCode int
	Stderr   string
}

func (e *Error) Error() string {
	if e.Stderr == "" {
		return fmt.Sprintf("git %s: exit code %d", e.Command, e.ExitCode)
	}
	return fmt.Sprintf("git %s: %s", e.Command, e.Stderr)
}

// Is reports whether git named target, such as [ErrPromisor], as the cause.
func (e *Error) Is(target error) bool {
	if e.Command == "fetch" && errors.Is(target, ErrPromisor) {
		return false // We asked that remote ourselves.
	}
	for cause, pattern := range causes {
		if errors.Is(cause, target) {
			return pattern.MatchString(e.Stderr)
		}
	}
	return false
}

// exitedWith reports whether err is git giving that exit code as an answer.
func exitedWith(err error, code int) bool {
	var failed *Error
	return errors.As(err, &failed) && failed.ExitCode == code
}
