package narrow

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

// A runner is how one test runner takes a filter.
type runner struct {
	// find returns how many words at the start of args call the runner, or 0.
	find func(args []string) int
	// narrow changes the arguments that follow those words.
	narrow func(args []string, tests []state.Test) []string
	// variable, if set, is one that the runner reads options from, and option is the
	// filter to put there.
	variable string
	option   func(tests []state.Test) string
	// inFiles says that a test's suite is a file, which the narrow check may name.
	inFiles bool
}

// runners is keyed by [state.Test.Runner].
var runners = map[string]runner{
	"go":       {find: subcommand("go", "test"), narrow: narrowGo, variable: "GOFLAGS", option: goOption},
	"pytest":   {find: findPytest, narrow: narrowPytest, variable: "PYTEST_ADDOPTS", option: pytestOption, inFiles: true},
	"unittest": {find: findUnittest, narrow: narrowUnittest},
	"jest":     {find: named("jest"), narrow: narrowByTitles, inFiles: true},
	"vitest":   {find: named("vitest"), narrow: narrowByTitles, inFiles: true},
	"mocha":    {find: named("mocha", "_mocha"), narrow: narrowMocha, variable: "MOCHA_OPTIONS", option: mochaOption},
	"node":     {find: named("--test"), narrow: narrowNode},
	"cargo":    {find: subcommand("cargo", "test"), narrow: narrowCargo},
	"ctest":    {find: named("ctest"), narrow: narrowCTest},
}

func named(names ...string) func([]string) int {
	return func(args []string) int {
		if slices.Contains(names, program(args[0])) {
			return 1
		}
		return 0
	}
}

func subcommand(name, verb string) func([]string) int {
	return func(args []string) int {
		if program(args[0]) != name {
			return 0
		}
		return slices.Index(args[:min(len(args), 3)], verb) + 1
	}
}

// each returns what part gives for the tests, without repeats.
func each(tests []state.Test, part func(state.Test) string) []string {
	var parts []string
	for _, t := range tests {
		if p := part(t); !slices.Contains(parts, p) {
			parts = append(parts, p)
		}
	}
	return parts
}

// replaceOperands puts others in the place of the arguments that isOperand picks. What
// follows an option is left alone, unless takesNoValue matches that option.
func replaceOperands(args, others []string, takesNoValue *regexp.Regexp, isOperand func(string) bool) ([]string, bool) {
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

var (
	goSwitch = regexp.MustCompile(`^--?(v|x|a|race|short|cover|json|failfast|trimpath|fullpath)$`)
	// plainPath matches paths that neither a shell nor a runner takes for anything else.
	plainPath = regexp.MustCompile(`^\w[\w./-]*$`)
)

// narrowGo also leaves out the other packages, which would be built for nothing.
func narrowGo(args []string, tests []state.Test) []string {
	own := slices.Index(args, "-args")
	if own < 0 {
		own = len(args)
	}
	options := args[:own]
	packages := each(tests, func(t state.Test) string { return t.Suite })
	if !slices.ContainsFunc(packages, func(name string) bool { return !plainPath.MatchString(name) }) {
		isWildcard := func(arg string) bool { return strings.HasSuffix(arg, "...") }
		options, _ = replaceOperands(options, packages, goSwitch, isWildcard)
	}
	return slices.Concat(options, []string{goOption(tests)}, args[own:])
}

func goOption(tests []state.Test) string {
	return "-run=" + strings.Join(each(tests, func(t state.Test) string {
		return "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name), "/", "$/^") + "$"
	}), "|")
}

var (
	pytestSwitch = regexp.MustCompile(`^(-[qvxsl]*(r\w+)?|-n\w+|--(verbose|quiet|exitfirst|no-\w+|strict-\w+))$`)
	findPytest   = named("pytest", "py.test", "pytest-3")
	pythonName   = regexp.MustCompile(`[\pL\pN_]+`)
)

// narrowPytest names one test in the place of its folder, so that no other file is imported.
// Several are picked by keywords, as pytest runs none if a commit lacks one that is named.
func narrowPytest(args []string, tests []state.Test) []string {
	file := tests[0].Suite
	ids := []string{file + "::" + tests[0].Name}
	holdsTest := func(arg string) bool {
		folder := strings.TrimSuffix(strings.TrimPrefix(arg, "./"), "/")
		return arg == "." || file == folder || strings.HasPrefix(file, folder+"/")
	}
	if len(tests) == 1 && plainPath.MatchString(file) {
		if narrowed, replaced := replaceOperands(args, ids, pytestSwitch, holdsTest); replaced {
			return narrowed
		}
		if !slices.ContainsFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") }) {
			return append(args, ids...)
		}
	}
	return append(args, pytestFilter(tests)...)
}

// pytestFilter also keeps pytest from importing other files, which takes most of a short
// run. Unlike a file that is named, one that python_files lists may be missing.
func pytestFilter(tests []state.Test) []string {
	filter := []string{"-k", pytestKeywords(tests)}
	names := each(tests, func(t state.Test) string { return path.Base(t.Suite) })
	if slices.ContainsFunc(names, func(name string) bool { return !plainPath.MatchString(name) }) {
		return filter
	}
	return append(filter, "-o", "python_files="+strings.Join(names, " "))
}

// pytestKeywords leaves out parameters, as an expression has no way to quote them.
func pytestKeywords(tests []state.Test) string {
	return strings.Join(each(tests, func(t state.Test) string {
		function, _, _ := strings.Cut(t.Name, "[")
		return "(" + strings.Join(pythonName.FindAllString(function, -1), " and ") + ")"
	}), " or ")
}

func pytestOption(tests []state.Test) string { return text.Quote(pytestFilter(tests)...) }

// findUnittest also takes a script, such as Django's manage.py or a file of tests.
func findUnittest(args []string) int {
	if args[0] == "unittest" || strings.HasSuffix(args[0], ".py") && !strings.HasSuffix(args[0], "setup.py") {
		return 1
	}
	return 0
}

// narrowUnittest filters what is discovered, as naming a test that a commit lacks is an error.
func narrowUnittest(args []string, tests []state.Test) []string {
	return append(args, each(tests, func(t state.Test) string { return "-k=*" + t.Suite + "." + t.Name })...)
}

// quoteJS quotes a title for a JavaScript pattern. It leaves no space or sign of it,
// so the pattern also survives the shell that npm runs scripts with.
func quoteJS(title string) string {
	var quoted strings.Builder
	for _, r := range title {
		if r >= 0x80 || pythonName.MatchString(string(r)) {
			quoted.WriteRune(r)
		} else {
			fmt.Fprintf(&quoted, `\x%02x`, r)
		}
	}
	return quoted.String()
}

// titlesPattern matches the tests by their full titles, which runners join with spaces.
func titlesPattern(tests []state.Test) string {
	return `^\s*(` + strings.Join(each(tests, func(t state.Test) string {
		return strings.ReplaceAll(quoteJS(t.Name), quoteJS(" > "), `(\s\x3e)?\s`)
	}), "|") + ")$"
}

// files returns the files of the tests, which may follow a project's name, or nil if
// any needs quoting.
func files(tests []state.Test) []string {
	names := each(tests, func(t state.Test) string { return t.Suite[strings.LastIndexByte(t.Suite, ' ')+1:] })
	if slices.ContainsFunc(names, func(name string) bool { return !plainPath.MatchString(name) }) {
		return nil
	}
	return names
}

// narrowByTitles is for jest and vitest.
func narrowByTitles(args []string, tests []state.Test) []string {
	return slices.Concat(args, []string{"--testNamePattern=" + titlesPattern(tests)}, files(tests))
}

func narrowMocha(args []string, tests []state.Test) []string {
	return append(args, "--grep="+titlesPattern(tests))
}

var escapeJS = regexp.MustCompile(`\\(s|x..)`)

// mochaOption lets any character pass for a sign, as some versions drop the backslashes
// in MOCHA_OPTIONS.
func mochaOption(tests []state.Test) string {
	return "--grep=" + escapeJS.ReplaceAllString(strings.Replace(titlesPattern(tests), `\s*`, "", 1), ".")
}

// narrowNode puts the filter first, as options after a file are not read.
func narrowNode(args []string, tests []state.Test) []string {
	operand := slices.IndexFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	if operand < 0 {
		return append(args, nodeOption(tests))
	}
	return slices.Insert(args, 0, nodeOption(tests))
}

// nodeOption names each title by itself, as a subtest runs only if its parent does.
func nodeOption(tests []state.Test) string {
	return "--test-name-pattern=^(" + strings.Join(each(tests, func(t state.Test) string {
		return strings.ReplaceAll(quoteJS(t.Name), quoteJS(" > "), "|")
	}), "|") + ")$"
}

// narrowCargo names a doc test by its item, as its full name holds a line number.
func narrowCargo(args []string, tests []state.Test) []string {
	if !slices.Contains(args, "--") {
		args = append(args, "--")
	}
	hasDocTest := slices.ContainsFunc(tests, func(t state.Test) bool { return strings.Contains(t.Name, " ") })
	if !hasDocTest && !slices.Contains(args, "--exact") {
		args = append(args, "--exact")
	}
	return append(args, each(tests, func(t state.Test) string {
		return strings.TrimLeft(t.Name[strings.LastIndexByte(t.Name, ' ')+1:], "-")
	})...)
}

func narrowCTest(args []string, tests []state.Test) []string {
	names := each(tests, func(t state.Test) string { return regexp.QuoteMeta(t.Name) })
	return append(args, "-R", "^("+strings.Join(names, "|")+")$")
}
