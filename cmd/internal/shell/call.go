// Package shell is the one reader of commands. It says which programs a command calls, also
// behind wrappers and in the scripts and Makefiles that it runs, and it changes words in them.
//
// For `timeout 60 sh -c 'cd web && make test'`, [InWords] gives the calls `cd web` and
// `make test`, and [Reader.Follow] adds those in web/Makefile.
//
// Nothing is run, so the reading is a guess. What it cannot know is an empty word, and a
// caller must take a program of that name for any program.
package shell

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A Call is one simple command.
type Call struct {
	// Words begin with the program. One that depends on something unknown is empty.
	Words []string
	// Before holds what stood before the program: variables, and wrappers such as timeout.
	Before []string
	// Reads and Writes hold the files that its input and output are redirected to.
	Reads, Writes []string
	// Dir is where it runs: absolute, or else from where the caller's folders start.
	Dir string
	// ByMake says that a Makefile leads to it, and Idle that this is under a target that does not seem to be made.
	ByMake, Idle bool
}

// Name returns a program's name, without its folder and extension.
func Name(program string) string {
	name := path.Base(strings.ReplaceAll(program, `\`, "/"))
	for _, extension := range []string{".exe", ".cmd"} {
		name = strings.TrimSuffix(name, extension)
	}
	if program == "" {
		return ""
	}
	return name
}

// Name is the program's [Name].
func (c Call) Name() string { return Name(c.Words[0]) }

// Line is the call as one text, for matching.
func (c Call) Line() string { return strings.Join(append([]string{c.Name()}, c.Words[1:]...), " ") }

// Option returns the value of the first of these options that the call has, as "-C dir",
// "-Cdir" or "--dir=dir".
func (c Call) Option(names ...string) (value string, found bool) {
	for i, word := range c.Words[1:] {
		for _, name := range names {
			rest, ok := strings.CutPrefix(word, name)
			switch {
			case !ok:
			case rest == "" && i+2 < len(c.Words):
				return c.Words[i+2], true
			case strings.HasPrefix(rest, "="):
				return rest[1:], true
			case rest != "" && len(name) == 2:
				return rest, true
			}
		}
	}
	return "", false
}

// Resolve returns the path that a word stands for, if the call's folder starts at root.
func (c Call) Resolve(root, word string) string {
	for _, above := range []string{c.Dir, root} {
		if !filepath.IsAbs(word) {
			word = filepath.Join(above, word)
		}
	}
	return filepath.Clean(word)
}

// Paths returns all that the call's words would name if they were paths.
func (c Call) Paths(root string) (paths []string) {
	for _, word := range slices.Concat(c.Before, c.Words, c.Reads) {
		if _, value, ok := strings.Cut(word, "="); ok {
			word = value
		}
		if len(word) > 2 && (strings.HasPrefix(word, "-C") || strings.HasPrefix(word, "-B")) {
			word = word[2:]
		}
		if word != "" && word[0] != '-' {
			paths = append(paths, c.Resolve(root, word))
		}
	}
	return paths
}

// outputOption matches the usual names of options for where output goes.
var outputOption = regexp.MustCompile(`^(-o|-d|--?(\w+[-_])?(out|output|dest)([-_]?(dir|file|path|Dir|File))?)$`)

// Outputs returns the words that seem to name what the call writes.
func (c Call) Outputs() []string {
	outputs := slices.Clone(c.Writes)
	switch c.Name() {
	case "mkdir", "touch", "tee":
		return append(outputs, c.Words[1:]...)
	case "cp", "mv", "install", "rsync":
		return append(outputs, c.Words[len(c.Words)-1])
	}
	for i, word := range c.Words[1:] {
		option, value, hasValue := strings.Cut(word, "=")
		if !hasValue {
			option, value = c.Words[i], word
		}
		if outputOption.MatchString(option) && !c.IsPlain() {
			outputs = append(outputs, value)
		}
	}
	return outputs
}

// AbsolutePaths returns the full paths among the call's words.
func (c Call) AbsolutePaths() []string {
	return slices.DeleteFunc(Call{Words: c.Words}.Paths(""), func(name string) bool { return !filepath.IsAbs(name) })
}

var plainTools = strings.Fields(`: [ awk cat cd chmod cmp cp cut date diff echo egrep exit export false fgrep git grep head
	jq ln ls mkdir mv printf read rm sed set sleep sort tail tee test touch tr true uniq wc`)

// IsPlain reports that the program runs no code of the project.
func (c Call) IsPlain() bool { return slices.Contains(plainTools, c.Name()) }
