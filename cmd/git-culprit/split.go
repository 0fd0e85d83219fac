package main

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

// A commandLine is a command's words, sorted. The flag library wants flags first,
// and knows neither -j4 nor where a check's own flags begin.
type commandLine struct {
	// flags are all in the form --name=value, or are --help.
	flags []string
	// args stand before "--", and rest after it or from the start of a check.
	args, rest []string
}

// commandName takes the command out of the words. Flags may stand before it.
func commandName(words []string) (name string, others []string) {
	for i := 0; i < len(words) && words[i] != "--"; i++ {
		switch word := words[i]; {
		case word == "--version":
			return "version", slices.Delete(slices.Clone(words), i, i+1)
		case !strings.HasPrefix(word, "-") && word != "":
			return word, slices.Delete(slices.Clone(words), i, i+1)
		case !isFlag(word):
			continue
		}
		if _, n, err := readFlag(runCommand(), words[i:]); err == nil {
			i += n - 1
		}
	}
	return "", words
}

func isFlag(word string) bool { return len(word) > 1 && word[0] == '-' && word != "--" }

func split(cmd command, words []string, isRevision func(string) bool) (commandLine, error) {
	var line commandLine
	for len(words) > 0 {
		n := 1
		switch {
		case cmd.passesOn && !isOwnFlag(cmd, words):
			line.rest = words
			return line, nil
		case words[0] == "--":
			line.rest = words[1:]
			return line, nil
		case isFlag(words[0]):
			flags, used, err := readFlag(cmd, words)
			if err != nil {
				return line, err
			}
			line.flags = append(line.flags, flags...)
			n = used
		case cmd.name != "run" || len(line.args) == 0 && isEnd(cmd, line, words, isRevision):
			line.args = append(line.args, words[0])
		case len(line.args) > 0 && isSecondEnd(cmd, line, words, isRevision):
			return line, secondEnd(line.args[0], words)
		default:
			line.rest = words
			return line, nil
		}
		words = words[n:]
	}
	return line, nil
}

func isOwnFlag(cmd command, words []string) bool {
	if !isFlag(words[0]) {
		return false
	}
	_, _, err := readFlag(cmd, words)
	return err == nil
}

func (line commandLine) hasCheckFlag() bool {
	return slices.ContainsFunc(line.flags, func(f string) bool {
		return strings.HasPrefix(f, "--exec=") || strings.HasPrefix(f, "--check=")
	})
}

// lookPast returns what follows the first word and the flags after it, and whether any flag
// so far gives the check.
func lookPast(cmd command, line commandLine, words []string) (after []string, hasCheck bool) {
	after = words[1:]
	for len(after) > 0 && isFlag(after[0]) {
		more, n, err := readFlag(cmd, after)
		if err != nil {
			break
		}
		after = after[n:]
		line.flags = slices.Concat(line.flags, more)
	}
	return after, line.hasCheckFlag()
}

// isEnd tells whether the first word of run is its range, or already its check.
func isEnd(cmd command, line commandLine, words []string, isRevision func(string) bool) bool {
	word := words[0]
	after, hasCheck := lookPast(cmd, line, words)
	switch {
	case isPath(word):
		return false
	case strings.Contains(word, "..") && (!strings.ContainsAny(word, " \t\n") || strings.Contains(word, "@{")):
		return true
	case len(after) > 0 && after[0] == "--":
		return true
	case isProgram(word):
		return len(after) == 0 && hasCheck && isRevision(word)
	}
	return len(after) == 0 && hasCheck || isRevision(word)
}

// isSecondEnd tells whether the word after run's range is another revision, and not its check.
// A program may have a revision's name: one of Perl's is called HEAD.
func isSecondEnd(cmd command, line commandLine, words []string, isRevision func(string) bool) bool {
	after, hasCheck := lookPast(cmd, line, words)
	checkFollows := len(after) > 0 && after[0] == "--" || len(after) == 0 && hasCheck
	mayBeCheck := isPath(words[0]) || !checkFollows && words[0] != "HEAD" && isProgram(words[0])
	return !mayBeCheck && isRevision(words[0])
}

// secondEnd does not take the two for a range, as git bisect has them the other way round.
func secondEnd(first string, words []string) error {
	err := fmt.Errorf("run takes one range, and %q is a second revision", words[0])
	if strings.Contains(first, "..") {
		return advice.With(err, "give further good ends with --good")
	}
	return advice.With(err, fmt.Sprintf("write <good>..<bad>, as in %s..%s, or use --good and --bad", first, words[0]))
}

func isPath(word string) bool {
	return slices.ContainsFunc([]string{"./", "../", "/", "~", `.\`, `..\`}, func(start string) bool {
		return strings.HasPrefix(word, start)
	})
}

func isProgram(word string) bool {
	_, err := exec.LookPath(word)
	return err == nil
}

// readFlag reads the flag, or the bundle of short ones, that words start with. It
// returns how many words that took.
func readFlag(cmd command, words []string) (flags []string, used int, err error) {
	find := func(matches func(flag) bool) (flag, bool) {
		if i := slices.IndexFunc(cmd.flags, matches); i >= 0 {
			return cmd.flags[i], true
		}
		return flag{}, false
	}
	withValue := func(f flag, value string, attached bool) ([]string, int, error) {
		switch {
		case attached:
			return append(flags, "--"+f.name+"="+value), 1, nil
		case f.arg == "":
			return append(flags, "--"+f.name+"=true"), 1, nil
		case len(words) < 2 || words[1] == "--":
			return nil, 0, fmt.Errorf("--%s needs a value: <%s>", f.name, f.arg)
		}
		return append(flags, "--"+f.name+"="+words[1]), 2, nil
	}
	if words[0] == "-h" || words[0] == "--help" {
		return []string{"--help"}, 1, nil
	}

	if long, isLong := strings.CutPrefix(words[0], "--"); isLong {
		name, value, attached := strings.Cut(long, "=")
		// git bisect has these two under both names.
		name = strings.NewReplacer("term-good", "term-old", "term-bad", "term-new").Replace(name)
		if f, ok := find(func(f flag) bool { return f.name == name }); ok {
			return withValue(f, value, attached)
		}
		if f, ok := find(func(f flag) bool { return "no-"+f.name == name && f.arg == "" }); ok && !attached {
			return withValue(f, "false", true)
		}
		return nil, 0, unknownFlag(cmd, "--"+name)
	}
	for letters := words[0][1:]; letters != ""; letters = letters[1:] {
		f, ok := find(func(f flag) bool { return f.short == letters[:1] })
		if !ok {
			return nil, 0, unknownFlag(cmd, words[0])
		} else if f.arg != "" {
			return withValue(f, strings.TrimPrefix(letters[1:], "="), len(letters) > 1)
		}
		flags = append(flags, "--"+f.name+"=true")
	}
	return flags, 1, nil
}

func unknownFlag(cmd command, word string) error {
	err := fmt.Errorf("git culprit %s has no option %s", cmd.name, word)
	var names []string
	for _, f := range cmd.flags {
		names = append(names, "--"+f.name)
	}
	if len(names) == 0 {
		return err
	}
	return advice.With(err, fmt.Sprintf("did you mean %s? See them all with: git culprit %s -h", text.Nearest(word, names), cmd.name))
}
