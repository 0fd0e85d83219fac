package inputs

import (
	"path"
	"regexp"

	"mvdan.cc/sh/v3/syntax"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

// A word is one that a command has as plain text, with nothing to expand.
type word struct {
	text string
	// runs says that it names a program, or the script of an interpreter.
	runs bool
	// dir is where the script has gone with cd by then, from where it began.
	dir string
	// start and end are its place in a script, or 0 in a script within that.
	start, end uint
}

var (
	interpreter = regexp.MustCompile(`^(\.|source|(ba|da|z|k)?sh|fish|python[\d.]*|perl|ruby|node|php|lua|Rscript|pwsh)$`)
	wrapper     = regexp.MustCompile(`^(env|exec|flock|nice|nohup|stdbuf|time|timeout|xvfb-run)$`)
	modifier    = regexp.MustCompile(`^(-.*|\w+=.*|[\d.]+[smh]?)$`)
	// valued matches a program with one of its options that takes the next word.
	valued = regexp.MustCompile(`^(\w*sh -\w*[oO]|timeout (-s|--signal)|env (-u|--unset)|python[\d.]* -[WX])$`)
	// inline matches a shell with the option that gives it a script.
	inline = regexp.MustCompile(`^\w*sh -[a-zA-Z]*c[a-zA-Z]*$`)
)

// markRuns finds the programs among the words of one command, and adds the words of
// a script that it gives to a shell.
func markRuns(words []word) []word {
	program, lockFile := "", false
	for i := 0; i < len(words); i++ {
		w := &words[i]
		switch name := path.Base(w.text); {
		case inline.MatchString(program+" "+w.text) && i+1 < len(words):
			for _, inner := range scriptWords(words[i+1].text) {
				words = append(words, word{text: inner.text, runs: inner.runs, dir: path.Join(w.dir, inner.dir)})
			}
			return words
		case valued.MatchString(program + " " + w.text):
			i++
		case wrapper.MatchString(w.text):
			program = name
			lockFile = name == "flock"
		case modifier.MatchString(w.text):
		case lockFile:
			lockFile = false
		default:
			w.runs = true
			program = name
			if !interpreter.MatchString(name) {
				return words
			}
		}
	}
	return words
}

func commandWords(command []string) []word {
	var words []word
	for _, arg := range command {
		words = append(words, word{text: arg})
	}
	return markRuns(words)
}

// scriptWords returns the words of a shell script's commands, and the files that
// they read by redirection. A script that does not parse has none.
func scriptWords(script string) (words []word) {
	_ = text.WalkScript(script, "", func(node syntax.Node, dir string) string {
		switch n := node.(type) {
		case *syntax.CallExpr:
			var call []word
			for _, arg := range n.Args {
				call = append(call, plainWord(arg, dir))
			}
			words = append(words, markRuns(call)...)
			if len(call) == 2 && call[0].text == "cd" && !path.IsAbs(call[1].text) {
				return path.Join(dir, call[1].text)
			}
		case *syntax.Redirect:
			if n.Op == syntax.RdrIn {
				words = append(words, plainWord(n.Word, dir))
			}
		}
		return dir
	})
	return words
}

// plainWord gives a word with anything to expand an empty text.
func plainWord(w *syntax.Word, dir string) word {
	plain, _ := text.Unquote(w)
	return word{text: plain, dir: dir, start: w.Pos().Offset(), end: w.End().Offset()}
}
