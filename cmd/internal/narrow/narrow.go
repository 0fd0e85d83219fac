// Package narrow turns a check into one that runs only some of its tests.
//
// Test names come from the repository, so they are quoted in patterns, and reach a
// script only as the values of variables. The result is a guess: the caller has to see
// that it shows the same failure.
package narrow

import (
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/failure"
	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/all"
	"github.com/git-culprit/git-culprit/state"
)

// maxNames bounds the bytes of all names, as systems limit the length of a command.
const maxNames = 6000

// A Command is a check. Args is run as it is, or else Script by the shell.
type Command struct {
	Args   []string
	Script string
	// Env holds NAME=value entries.
	Env []string
}

// To returns the check for only these tests, on the commit that has the files. It reports false
// if it knows no way.
func To(tests []state.Test, check Command, files toolchain.Files) (Command, bool) {
	if len(tests) == 0 || len(strings.Join(toolchain.Each(tests, state.Test.ID), "")) > maxNames {
		return Command{}, false
	}
	return by(all.Runner(tests[0].Runner).Select, withoutPlaces(tests), check, files)
}

// placeInTable matches the end of a subtest's name that only counts rows, as in "#07".
var placeInTable = regexp.MustCompile(`(#\d+|^\d+)$`)

// withoutPlaces takes the whole table for a row that is named by its place, as another commit has
// it elsewhere.
func withoutPlaces(tests []state.Test) []state.Test {
	tests = slices.Clone(tests)
	for i, test := range tests {
		if separator := all.Runner(test.Runner).Subtests; separator != "" {
			parts := strings.Split(test.Name, separator)
			if at := slices.IndexFunc(parts[1:], placeInTable.MatchString); at >= 0 {
				tests[i].Name = strings.Join(parts[:1+at], separator)
			}
		}
	}
	return tests
}

// InOrder is [To] for tests that the commit has, and that are to run in their order.
func InOrder(tests []state.Test, check Command, files toolchain.Files) (Command, bool) {
	way := *all.Runner(tests[0].Runner).Select
	if way.InOrder != nil {
		way.Args = way.InOrder
	}
	return by(&way, tests, check, files)
}

// Listing returns the check with which the runner of some tests names every test that it runs.
func Listing(tests []state.Test, check Command, files toolchain.Files) (Command, bool) {
	way := *all.Runner(tests[0].Runner).Select
	if way.List == "" {
		return check, true
	}
	way.Args = func(args []string, _ []state.Test) []string { return append(args, way.List) }
	way.Value = func([]state.Test) string { return way.List }
	return by(&way, tests, check, files)
}

func by(way *toolchain.Select, tests []state.Test, check Command, files toolchain.Files) (Command, bool) {
	isMixed := slices.ContainsFunc(tests, func(t state.Test) bool { return t.Runner != tests[0].Runner })
	if way == nil || isMixed {
		return Command{}, false
	}
	// Naming the tests' suites saves loading the others, but this commit may have them elsewhere.
	if way.Lacks != nil && way.Lacks(tests, files) {
		tests = inAnyFile(tests)
	}
	if narrowed, ok := (narrower{way: way, tests: tests, files: files}).command(check); ok {
		return narrowed, true
	}
	if way.Variable == "" {
		return Command{}, false
	}
	value := way.Value(tests)
	if !way.Replaces {
		value = strings.TrimSpace(os.Getenv(way.Variable) + " " + value)
	}
	check.Env = []string{way.Variable + "=" + value}
	return check, true
}

func inAnyFile(tests []state.Test) []state.Test {
	tests = slices.Clone(tests)
	for i := range tests {
		if tests[i].Name != "" {
			tests[i].Suite = ""
		}
	}
	return tests
}

// Picks reports that a check picks the tests by name, and so runs little else.
func Picks(tests []state.Test, check Command) bool {
	words := check.Args
	script := check.Script
	if at := shell.InlineScript(words); at > 0 {
		script = words[at]
	}
	for _, command := range shell.Commands(script) {
		words = slices.Concat(words, command)
	}
	return !slices.ContainsFunc(tests, func(t state.Test) bool { return !isNamed(t, words) })
}

func isNamed(t state.Test, words []string) bool {
	var filters []string
	if way := all.Runner(t.Runner).Select; way != nil {
		filters = strings.Fields(way.Filters)
	}
	for i := 1; i < len(words); i++ {
		option, value, hasValue := strings.Cut(words[i], "=")
		if !hasValue {
			option = words[i-1]
			value = words[i]
		}
		isFullName := slices.ContainsFunc([]string{".", "::", "#"}, func(separator string) bool {
			return value == t.Suite+separator+t.Name
		})
		// Without its suite, which has other tests too.
		if isFullName || slices.Contains(filters, option) && failure.Matches(state.Test{Runner: t.Runner, Name: t.Name}, value) {
			return true
		}
	}
	return false
}

// maxScripts bounds how deep scripts are followed, as they may call each other in a circle.
const maxScripts = 8

// A narrower changes the words of the runner's call.
type narrower struct {
	way     *toolchain.Select
	tests   []state.Test
	files   toolchain.Files
	scripts int
}

func (n narrower) command(check Command) (Command, bool) {
	at := shell.InlineScript(check.Args)
	switch {
	case n.way.Find == nil:
		return Command{}, false
	case len(check.Args) == 0:
		edited := n.script(check.Script)
		return Command{Script: edited.Script, Env: edited.Env}, edited.Changed == 1
	case at > 0:
		edited := n.script(check.Args[at])
		return Command{Args: slices.Replace(slices.Clone(check.Args), at, at+1, edited.Script), Env: edited.Env}, edited.Changed == 1
	}
	args := n.call(check.Args)
	return Command{Args: args}, args != nil
}

func (n narrower) script(script string) shell.Edited {
	return shell.Edit(script, "CULPRIT_NARROW_", n.call)
}

// call narrows one call of a program, or returns nil.
func (n narrower) call(args []string) []string {
	for _, known := range all.Tests() {
		if known.Script == nil {
			continue
		}
		if script, passing := known.Script(args, n.files); script != "" {
			if added := n.addedTo(script); added != nil {
				return passing(added)
			}
			return nil
		}
	}
	for i := range args {
		if own := n.way.Find(args[i:]); own > 0 {
			options := n.way.Args(slices.Clone(args[i+own:]), n.tests)
			if options == nil || !passesWordsOn(args, i) && slices.ContainsFunc(n.tests, isCode) {
				return nil
			}
			return slices.Concat(args[:i+own], options)
		}
		if i == 0 && takesNames(args) {
			return nil
		}
	}
	return nil
}

// passesWordsOn reports that the words before the runner's are known to leave its arguments as
// they are. Others, such as eval or ssh, may hand them to a shell.
func passesWordsOn(args []string, runner int) bool {
	if strings.HasPrefix(args[runner], "-") {
		runner-- // It is an option that makes a runner of the program before it.
	}
	calls := all.Reader("").Unwrap(shell.InWords(args, ""))
	return slices.ContainsFunc(calls, func(c shell.Call) bool { return len(c.Words) == len(args)-runner })
}

func isCode(t state.Test) bool { return strings.ContainsAny(t.Suite+t.Name, "$`;&|<>()") }

// takesNames reports that a runner's name would only be an argument to this call.
func takesNames(args []string) bool {
	call := shell.Call{Words: args}
	if call.IsPlain() || shell.IsMake(call) || call.Name() == "just" || call.Name() == "task" {
		return true
	}
	return slices.ContainsFunc(all.Tests(), func(known *toolchain.Tests) bool { return slices.Contains(known.TakesNames, call.Name()) })
}

// addedTo returns the arguments that narrow one of the project's scripts, or nil. They go to
// the end of its last command.
func (n narrower) addedTo(script string) []string {
	commands := shell.Commands(script)
	n.scripts++
	if len(commands) == 0 || n.scripts > maxScripts {
		return nil
	}
	last := commands[len(commands)-1]
	narrowed := n.call(last)
	if len(narrowed) <= len(last) || !slices.Equal(narrowed[:len(last)], last) {
		return nil
	}
	return narrowed[len(last):]
}
