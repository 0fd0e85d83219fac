package toolchain

import (
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/state"
)

// A Select is how a runner is told to run only some tests. A test that a commit lacks should
// be no error. In a test with no suite, any suite is meant.
type Select struct {
	// Find, if set, returns how many words at the start of args call the runner, or 0.
	Find func(args []string) int
	// Args changes the arguments that follow those words. It returns nil if it cannot.
	Args func(args []string, tests []state.Test) []string
	// InOrder, if set, is Args for tests that the commit has, where Args would pick more than those.
	// They then run in the order given.
	InOrder func(args []string, tests []state.Test) []string
	// List, if set, is the option with which it names every test that it runs.
	List string
	// Variable, if set, is one that the runner reads, and Value is what to add to it.
	Variable string
	Value    func(tests []state.Test) string
	// Replaces says that the value takes the place of the user's.
	Replaces bool
	// Filters, with spaces between, are the words after which a command picks tests by name.
	Filters string
	// Lacks, if set, reports that a commit does not have the suites of some tests under the names that Args would give.
	Lacks func(tests []state.Test, files Files) bool
}

// Program returns a program's name, also if it is started as a script.
func Program(word string) string {
	return strings.TrimSuffix(strings.TrimSuffix(shell.Name(word), ".js"), ".mjs")
}

// Called is a [Select].Find for programs with these names.
func Called(names ...string) func(args []string) int {
	return func(args []string) int {
		if slices.Contains(names, Program(args[0])) {
			return 1
		}
		return 0
	}
}

// Subcommand is a [Select].Find for a verb of a program. One option may stand between.
func Subcommand(name, verb string) func(args []string) int {
	return func(args []string) int {
		if Program(args[0]) != name {
			return 0
		}
		return slices.Index(args[:min(len(args), 3)], verb) + 1
	}
}

// Each returns what part gives for the tests, without repeats.
func Each(tests []state.Test, part func(state.Test) string) []string {
	var parts []string
	seen := map[string]bool{}
	for _, t := range tests {
		if p := part(t); !seen[p] {
			seen[p] = true
			parts = append(parts, p)
		}
	}
	return parts
}

var plainPath = regexp.MustCompile(`^\w[\w./-]*$`)

// ArePlain reports that neither a shell nor a runner takes any of the paths for something else.
func ArePlain(paths ...string) bool {
	return !slices.ContainsFunc(paths, func(name string) bool { return !plainPath.MatchString(name) })
}

// FilesOf returns the files of tests whose suites are files, or nil if any needs quoting. A
// file may follow a project's name.
func FilesOf(tests []state.Test) []string {
	names := Each(tests, func(t state.Test) string { return t.Suite[strings.LastIndexByte(t.Suite, ' ')+1:] })
	if !ArePlain(names...) {
		return nil
	}
	return names
}

// LacksFile is a [Select].Lacks for suites that are files.
func LacksFile(tests []state.Test, files Files) bool {
	return slices.ContainsFunc(FilesOf(tests), func(name string) bool { return !files.Has(name) })
}

// ReplaceOperands puts others in the place of the arguments that isOperand picks. What
// follows an option is left alone, unless takesNoValue matches that option.
func ReplaceOperands(args, others []string, takesNoValue *regexp.Regexp, isOperand func(string) bool) ([]string, bool) {
	var result []string
	replaced := false
	previous := ""
	for _, arg := range args {
		followsOption := strings.HasPrefix(previous, "-") && !strings.Contains(previous, "=")
		mayBeValue := followsOption && !takesNoValue.MatchString(previous)
		previous = arg
		switch {
		case mayBeValue || !isOperand(arg):
			result = append(result, arg)
		case !replaced:
			result = append(result, others...)
			replaced = true
		}
	}
	return result, replaced
}
