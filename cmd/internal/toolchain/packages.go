package toolchain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"deps.dev/util/semver"

	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/files"
	"github.com/git-culprit/git-culprit/worktree/private"
)

// Packages is what a search for a guilty package needs to know of a toolchain. The package
// manager does all resolving and installing, with the user's own settings. A [Part] installs
// the pins that [Probe.Pins] gives it.
//
// Each function is about the project in the checkout's folder dir. Installed, AsOf and Require
// are for a toolchain whose projects may be loose.
type Packages struct {
	// Versions is how they are written and ordered.
	Versions semver.System
	// Asked returns what a commit's manifests pin, or else the lowest versions that they allow.
	Asked func(m Manifests, dir string) Inventory
	// Installed returns what the user has.
	Installed func(s *Survey, dir string) []Package
	// AsOf returns what an install would have chosen at that time, or [ErrNoDates].
	AsOf func(ctx context.Context, s *Survey, m Manifests, dir string, when time.Time) ([]Package, error)
	// Releases lists a package's, within its range if it has one. None is yanked or deprecated.
	// Where times are costly, only the package's own version has one.
	Releases func(ctx context.Context, s *Survey, dir string, p Package) ([]Release, error)
	// Needs returns, by name, the packages that each one depends on.
	Needs func(ctx context.Context, s *Survey, m Manifests, dir string) map[string][]string
	// Pin returns the command with which the user can have that version.
	Pin func(s *Survey, dir string, p Package) string
	// Require returns the text of a loose project's manifest, changed to ask for just that version.
	// It is unchanged if the file has no place for that.
	Require func(file, content string, p Package) string
}

// ErrNoDates says that the index, or the package manager, cannot go back in time.
var ErrNoDates = errors.New("the index gives no dates")

// Manifests holds the text of a commit's, by their names.
type Manifests map[string]string

// In returns the names, in order, of those at or below a folder.
func (m Manifests) In(dir string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m)), func(name string) bool { return !files.Within(name, dir) })
}

// A Package is one version of a dependency.
type Package struct {
	Name, Version string
	// Direct says that the project itself asks for it, and Range which versions it allows.
	Direct bool
	Range  string
}

// An Inventory is what a project asks for.
type Inventory struct {
	Packages []Package
	// Loose says that an install may choose other versions from one day to the next.
	Loose bool
}

// A Release is a version that an index has.
type Release struct {
	Version string
	// Time is zero if the index does not tell.
	Time time.Time
}

// Moves compares two lists. A package that only one has comes and goes with those that need it.
func Moves(system semver.System, before, after []Package) (moves []state.Move) {
	olds, news := versionsOf(system, before), versionsOf(system, after)
	for _, name := range slices.Sorted(maps.Keys(news)) {
		gone := slices.DeleteFunc(slices.Clone(olds[name]), func(v string) bool { return slices.Contains(news[name], v) })
		come := slices.DeleteFunc(slices.Clone(news[name]), func(v string) bool { return slices.Contains(olds[name], v) })
		// Versions of one major line belong together, and then the newest of what is left over.
		for _, fits := range []func(a, b string) bool{SameLine, func(string, string) bool { return true }} {
			come = slices.DeleteFunc(come, func(version string) bool {
				i := slices.IndexFunc(gone, func(old string) bool { return fits(old, version) })
				if i >= 0 {
					moves = append(moves, state.Move{Name: name, Old: gone[i], New: version, HasTwin: len(news[name]) > 1})
					gone = slices.Delete(gone, i, i+1)
				}
				return i >= 0
			})
		}
	}
	return moves
}

// versionsOf returns those of each package, the newest first.
func versionsOf(system semver.System, packages []Package) map[string][]string {
	versions := map[string][]string{}
	for _, p := range packages {
		if p.Version != "" && !slices.Contains(versions[p.Name], p.Version) {
			versions[p.Name] = append(versions[p.Name], p.Version)
			slices.SortFunc(versions[p.Name], func(a, b string) int { return system.Compare(b, a) })
		}
	}
	return versions
}

var versionLine = regexp.MustCompile(`^v?(0\.)*\d+`)

// SameLine reports that two versions agree up to their first number that is not 0.
func SameLine(a, b string) bool { return versionLine.FindString(a) == versionLine.FindString(b) }

// IsFinal reports that a version is well formed, and no pre-release.
func IsFinal(system semver.System, version string) bool {
	parsed, err := system.Parse(version)
	// The library does not count PEP 440's development releases among them.
	return err == nil && !parsed.IsPrerelease() && !strings.Contains(version, ".dev")
}

// queryTimeout limits a question to a package index.
const queryTimeout = 2 * time.Minute

// A QueryError says that a package manager could not answer. The search goes on without.
type QueryError struct{ Program, Output string }

func (e *QueryError) Error() string { return e.Program + " failed: " + Complaint(e.Output) }

// Query returns what a package manager prints when it is run in the folder abs. The words may
// begin with variables. If it fails by itself, the error is a [QueryError].
func (s *Survey) Query(ctx context.Context, abs string, words ...string) (string, error) {
	limited, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	start := slices.IndexFunc(words, func(word string) bool { return !shell.IsAssignment(word) })
	cmd := exec.CommandContext(limited, words[start], words[start+1:]...)
	cmd.Dir = abs
	cmd.Env = append(s.Repo.Environ(), words[:start]...)
	cmd.WaitDelay = time.Second
	var complaints strings.Builder
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	wasEnded := cmd.ProcessState != nil && !cmd.ProcessState.Exited()
	switch {
	case err == nil:
		return string(out), nil
	case ctx.Err() != nil || wasEnded && limited.Err() == nil:
		return "", fmt.Errorf("ask %s: %w", shell.Name(words[start]), err)
	case limited.Err() != nil:
		complaints.WriteString("\nit timed out")
	}
	return "", &QueryError{Program: shell.Name(words[start]), Output: cmp.Or(complaints.String(), err.Error())}
}

const (
	complaintSize = 200
	// complaintLines is enough for an error's code and its subject.
	complaintLines = 2
)

var (
	errorLine = regexp.MustCompile(`(?im)^.*(\berror\b|ERR_|not found|could not).*$`)
	// login matches the user and the password in an address.
	login = regexp.MustCompile(`://[^/@\s]+@`)
)

// Complaint returns the first lines of an output that speak of an error, or else the last line.
func Complaint(output string) string {
	output = strings.TrimSpace(login.ReplaceAllString(output, "://"))
	line := strings.Join(errorLine.FindAllString(output, complaintLines), "; ")
	line = cmp.Or(line, output[strings.LastIndexByte(output, '\n')+1:], "no output")
	return text.Line(strings.ToValidUTF8(line[:min(len(line), complaintSize)], ""))
}

// InScratch calls f with a private folder that holds some files, and deletes it afterwards.
func InScratch[T any](content map[string]string, f func(abs string) (T, error)) (result T, err error) {
	scratch, err := private.NewTemp("packages")
	if err != nil {
		return result, err
	}
	defer scratch.Remove() //nolint:errcheck // What is left goes with gc.
	for name, data := range content {
		if err := os.WriteFile(scratch.Path(name), []byte(data), 0o600); err != nil {
			return result, err
		}
	}
	return f(scratch.Dir)
}
