// Package narrow turns a check into one that runs only some of its tests.
//
// Test names come from the repository, so they are quoted in patterns, and reach a
// script only as the values of variables. The result is a guess: the caller has to see
// that it shows the same failure.
package narrow

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/failure"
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

// A Project is what a check's wrappers read.
type Project struct {
	// PackageJSON is the package.json in the check's folder, if any.
	PackageJSON []byte
	// Getenv looks up the variables that the check gets.
	Getenv func(name string) string
}

// To returns the check for only these tests, or false if it knows no way or the
// check names them already.
func To(tests []state.Test, check Command, project Project) (Command, bool) {
	if len(tests) == 0 || len(strings.Join(each(tests, state.Test.ID), "")) > maxNames || namesAll(check, tests) {
		return Command{}, false
	}
	r, isKnown := runners[tests[0].Runner]
	isMixed := slices.ContainsFunc(tests, func(t state.Test) bool { return t.Runner != tests[0].Runner })
	if !isKnown || isMixed {
		return Command{}, false
	}
	var manifest struct{ Scripts map[string]string }
	_ = json.Unmarshal(project.PackageJSON, &manifest) // Without one there are no scripts to follow.
	n := narrower{runner: r, tests: tests, scripts: manifest.Scripts}

	if len(check.Args) == 0 {
		if script, env := n.script(check.Script); script != "" {
			return Command{Script: script, Env: env}, true
		}
	} else if at := scriptIndex(check.Args); at > 0 {
		if script, env := n.script(check.Args[at]); script != "" {
			return Command{Args: slices.Replace(slices.Clone(check.Args), at, at+1, script), Env: env}, true
		}
	} else if args := n.call(check.Args); args != nil {
		return Command{Args: args}, true
	}

	if r.variable == "" {
		return Command{}, false
	}
	check.Env = []string{r.variable + "=" + strings.TrimSpace(project.Getenv(r.variable)+" "+r.option(tests))}
	return check, true
}

// Files returns those that the result of [To] may name, from the check's folder.
func Files(tests []state.Test) []string {
	if len(tests) == 0 || !runners[tests[0].Runner].inFiles {
		return nil
	}
	return files(tests)
}

// InAnyFile is [To] for a commit that lacks one of [Files], and may have its tests in another.
func InAnyFile(tests []state.Test, check Command, project Project) (Command, bool) {
	tests = slices.Clone(tests)
	for i := range tests {
		tests[i].Suite = ""
	}
	return To(tests, check, project)
}

// namesAll reports that a check picks the tests by name, and so runs little else.
func namesAll(check Command, tests []state.Test) bool {
	words := check.Args
	script := check.Script
	if len(words) > 0 && scriptIndex(words) > 0 {
		script = words[scriptIndex(words)]
	}
	for _, c := range callsIn(script) {
		words = slices.Concat(words, c.words)
	}
	return !slices.ContainsFunc(tests, func(t state.Test) bool { return !isNamed(t, words) })
}

var filterOptions = []string{"-run", "-k", "-t", "-g", "-R", "--grep", "--testNamePattern", "--test-name-pattern"}

func isNamed(t state.Test, words []string) bool {
	for i := 1; i < len(words); i++ {
		option, value, hasValue := strings.Cut(words[i], "=")
		if !hasValue {
			option = words[i-1]
			value = words[i]
		}
		isFilter := slices.Contains(filterOptions, option) || t.Runner == "cargo" && option == "test"
		isFullName := value == t.Suite+"."+t.Name || value == t.Suite+"::"+t.Name
		// Without its suite, which has other tests too.
		if isFullName || isFilter && failure.Matches(state.Test{Runner: t.Runner, Name: t.Name}, value) {
			return true
		}
	}
	return false
}

type narrower struct {
	runner  runner
	tests   []state.Test
	scripts map[string]string
}

// call narrows one call of a program, or returns nil.
func (n narrower) call(args []string) []string {
	switch program(args[0]) {
	case "make", "gmake", "just", "tox", "nox", "task", "echo", "cd", "pip", "pip3":
		return nil // A runner's name is only an argument to these.
	}
	if name, separator := packageScript(args); n.scripts[name] != "" {
		added := n.addedToScript(name)
		if added == nil {
			return nil
		}
		if at := slices.Index(args, name); program(args[0]) == "pnpm" && name == "test" && !slices.Contains(args, "run") {
			// "pnpm test" takes the options for its own, where "pnpm run test" passes them on.
			args = slices.Insert(slices.Clone(args), max(at, 1), "run")
		}
		return slices.Concat(args, separator, added)
	}
	for i := range args {
		if own := n.runner.find(args[i:]); own > 0 {
			options := n.runner.narrow(slices.Clone(args[i+own:]), n.tests)
			return slices.Concat(args[:i+own], options)
		}
	}
	return nil
}

// program returns the name of a program without its folder and extension.
func program(word string) string {
	name := path.Base(strings.ReplaceAll(word, `\`, "/"))
	for _, extension := range []string{".exe", ".cmd", ".js", ".mjs"} {
		name = strings.TrimSuffix(name, extension)
	}
	return name
}

// packageScript returns the script of package.json that a call runs, if any, and what
// must come before arguments for that script.
func packageScript(args []string) (name string, separator []string) {
	manager := program(args[0])
	if manager != "npm" && manager != "yarn" && manager != "pnpm" {
		return "", nil
	}
	if manager == "npm" && !slices.Contains(args, "--") {
		separator = []string{"--"}
	}
	for _, word := range args[1:] {
		switch {
		case word == "t":
			return "test", separator
		case word != "run" && word != "run-script" && !strings.HasPrefix(word, "-"):
			return word, separator
		}
	}
	return "", nil
}

// addedToScript returns the arguments that narrow a script of package.json, or nil.
// They go to the end of its last command.
func (n narrower) addedToScript(name string) []string {
	calls := callsIn(n.scripts[name])
	if len(calls) == 0 {
		return nil
	}
	last := calls[len(calls)-1].words
	n.scripts = maps.Clone(n.scripts)
	delete(n.scripts, name) // Scripts may call each other in a circle.
	narrowed := n.call(last)
	if len(narrowed) <= len(last) || !slices.Equal(narrowed[:len(last)], last) {
		return nil
	}
	return narrowed[len(last):]
}
