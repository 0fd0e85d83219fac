package shell

import (
	"regexp"
	"slices"
	"strings"
)

// A Wrapper is a program that runs what its arguments name: a command, as timeout does, or a
// script, as an interpreter does.
type Wrapper struct {
	// Program matches its name, and Verb, if set, is the subcommand that runs something.
	Program *regexp.Regexp
	Verb    string
	// Valued lists, with spaces between, the options whose value is the next word.
	Valued string
	// Inline likewise lists those after which it runs nothing that has a name.
	Inline string
	// Chdir likewise lists those whose value is the folder to run in.
	Chdir string
	// Operands is how many other words come before what it runs.
	Operands int
}

// Named returns a pattern for just these programs, each of which may be a pattern.
func Named(programs ...string) *regexp.Regexp {
	return regexp.MustCompile("^(" + strings.Join(programs, "|") + ")$")
}

// transparent are the wrappers that matter to no one, so that a call starts after them.
var transparent = []Wrapper{
	{Program: Named("env"), Valued: "-u --unset", Chdir: "-C --chdir"},
	{Program: Named("exec", "command", "nohup", "setsid"), Inline: "-v -V"},
	{Program: Named("nice", "ionice"), Valued: "-n -c"},
	{Program: Named("stdbuf"), Valued: "-i -o -e"},
	{Program: Named("time"), Valued: "-f -o --format --output"},
	{Program: Named("g?timeout"), Valued: "-s --signal -k --kill-after", Operands: 1},
	{Program: Named("flock"), Valued: "-w --wait --timeout -E", Operands: 1},
	{Program: Named("taskset", "faketime"), Operands: 1},
	{Program: Named("xvfb-run"), Valued: "-n -s -e -f -p -w --server-args --server-num"},
}

var (
	shells = Wrapper{Program: Named(`\.`, "source", "(ba|da|z|k)?sh"), Valued: "--rcfile"}
	// general are the other wrappers that belong to no toolchain.
	general = []Wrapper{
		shells,
		{Program: Named("sudo", "doas"), Valued: "-u -g --user --group", Chdir: "-D"},
		{Program: Named("valgrind", "strace", "xargs"), Valued: "-o -e -n -I -P"},
		{Program: Named("fish", "pwsh"), Inline: "-c -e"},
	}

	// A shell's options come in clusters, as in `bash -euo pipefail -c`.
	shellValued = regexp.MustCompile(`^[-+][a-zA-Z]*[oO]$`)
	shellInline = regexp.MustCompile(`^-[a-zA-Z]*c[a-zA-Z]*$`)
)

// IsAssignment reports that a word before a program sets a variable for it.
var IsAssignment = regexp.MustCompile(`^[A-Za-z_]\w*=`).MatchString

// Start returns the index in words of what the wrapper runs, and the folder that it names.
// The index is 0 if the words are no call of it, or run nothing.
func (w Wrapper) Start(words []string) (index int, dir string) {
	if !w.Program.MatchString(Name(words[0])) {
		return 0, ""
	}
	isShell := w.Program == shells.Program
	verb := w.Verb
	operands := w.Operands
	for i := 1; i < len(words); i++ {
		word := words[i]
		among := func(options string) bool { return slices.Contains(strings.Fields(options), word) }
		switch {
		case among(w.Inline):
			return 0, ""
		case among(w.Chdir) && i+1 < len(words):
			i++
			dir = words[i]
		case among(w.Valued) || isShell && shellValued.MatchString(word):
			i++
		case strings.HasPrefix(word, "-") || !isShell && IsAssignment(word):
		case verb != "" && word != verb:
			return 0, ""
		case verb != "":
			verb = ""
		case operands > 0:
			operands--
		default:
			return i, dir
		}
	}
	return 0, ""
}

// inner returns the call that c makes through one of the wrappers.
func (c Call) inner(wrappers []Wrapper) (Call, bool) {
	for _, w := range wrappers {
		if start, dir := w.Start(c.Words); start > 0 {
			c.Before = slices.Concat(c.Before, c.Words[:start])
			c.Words = c.Words[start:]
			if dir != "" {
				c.Dir = c.Resolve("", dir)
			}
			return c, true
		}
	}
	return c, false
}

// bare returns the call without the variables and the transparent wrappers before it.
func (c Call) bare() Call {
	for len(c.Words) > 1 && IsAssignment(c.Words[0]) {
		c.Before = append(slices.Clip(c.Before), c.Words[0])
		c.Words = c.Words[1:]
	}
	if inner, ok := c.inner(transparent); ok {
		return inner.bare()
	}
	return c
}

// InlineScript returns the index of the script in a command like `sh -c <script>`, or 0.
func InlineScript(words []string) int {
	if len(words) == 0 {
		return 0
	}
	c := Call{Words: words}.bare()
	start, _ := shells.Start(c.Words)
	if !slices.ContainsFunc(c.Words[:start], shellInline.MatchString) {
		return 0
	}
	return len(c.Before) + start
}

// InWords returns the call that the words make, or those of the script in them.
func InWords(words []string, dir string) []Call { return Call{Words: words, Dir: dir}.open() }

func (c Call) open() []Call {
	if len(c.Words) == 0 {
		return nil
	}
	c = c.bare()
	i := InlineScript(c.Words)
	if i == 0 {
		return []Call{c}
	}
	calls := InScript(c.Words[i], c.Dir)
	for j := range calls {
		calls[j].Before = slices.Concat(c.Before, calls[j].Before)
	}
	return calls
}
