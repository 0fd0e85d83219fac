package shell

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

// A splice puts a text in the place of a part of a script.
type splice struct {
	start, end uint
	text       string
}

func spliced(script string, splices []splice) string {
	slices.SortFunc(splices, func(a, b splice) int { return cmp.Compare(b.start, a.start) })
	for _, s := range splices {
		script = script[:s.start] + s.text + script[s.end:]
	}
	return script
}

// A Replacer is given a word and, if it is the value of a variable or an option, its name.
type Replacer func(name, word string) string

// Replace returns a command in which each word, also of a script in it, has become what
// replace returns.
func Replace(words []string, replace Replacer) []string {
	words = slices.Clone(words)
	script := InlineScript(words)
	for i, word := range words {
		name, value, isNamed := strings.Cut(word, "=")
		switch {
		case script > 0 && i == script:
			words[i] = ReplaceInScript(word, replace)
		case isNamed:
			words[i] = name + "=" + replace(name, value)
		default:
			words[i] = replace("", word)
		}
	}
	return words
}

// ReplaceInScript is [Replace] for a script. It leaves alone the words that are not known.
func ReplaceInScript(script string, replace Replacer) string {
	file, err := parse(script)
	if err != nil {
		return script
	}
	known := atStart()
	var splices []splice
	change := func(w *syntax.Word, from, to string) {
		if from != "" && from != to && !strings.Contains(source(script, w), ":-") {
			splices = append(splices, splice{w.Pos().Offset(), w.End().Offset(), text.Quote(to)})
		}
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Assign:
			if n.Name != nil && n.Value != nil {
				value := known.word(n.Value)
				change(n.Value, value, replace(n.Name.Value, value))
			}
		case *syntax.CallExpr:
			var words []string
			for _, arg := range n.Args {
				words = append(words, known.word(arg))
			}
			for i, word := range Replace(words, replace) {
				change(n.Args[i], words[i], word)
			}
		}
		return true
	})
	return spliced(script, splices)
}

func source(script string, node syntax.Node) string {
	return script[node.Pos().Offset():node.End().Offset()]
}

// written calls visit for each command of a script, but those whose output is substituted.
func written(script string, visit func(args []*syntax.Word, words []string)) {
	file, err := parse(script)
	if err != nil {
		return
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		call, isCall := node.(*syntax.CallExpr)
		if !isCall || len(call.Args) == 0 {
			return !isCall
		}
		var words []string
		for _, arg := range call.Args {
			plain, isPlain := text.Unquote(arg)
			if !isPlain {
				plain = strings.Trim(source(script, arg), `"`)
			}
			words = append(words, plain)
		}
		visit(call.Args, words)
		return false
	})
}

// Commands returns a script's commands as they are written, wrappers and all, but without
// quotes. A word with a variable in it stays as it is.
func Commands(script string) (commands [][]string) {
	written(script, func(_ []*syntax.Word, words []string) { commands = append(commands, words) })
	return commands
}

// An Edited is a script with some of its commands changed.
type Edited struct {
	Script string
	// Env holds the NAME=value entries that it needs.
	Env []string
	// Changed counts those commands.
	Changed int
}

// Edit gives each of [Commands] to edit, which returns other words for it, or nil. The words
// that it keeps stay as they were written. New ones may come from anywhere, so they reach the
// script only as the values of variables, whose names begin with prefix.
func Edit(script, prefix string, edit func(words []string) []string) (e Edited) {
	var splices []splice
	written(script, func(args []*syntax.Word, words []string) {
		edited := slices.Clone(edit(slices.Clone(words)))
		if edited == nil {
			return
		}
		for i, word := range edited {
			if at := slices.Index(words, word); at >= 0 {
				edited[i] = source(script, args[at])
				continue
			}
			variable := fmt.Sprint(prefix, len(e.Env)+1)
			e.Env = append(e.Env, variable+"="+word)
			edited[i] = `"$` + variable + `"`
		}
		splices = append(splices, splice{args[0].Pos().Offset(), args[len(args)-1].End().Offset(), strings.Join(edited, " ")})
	})
	e.Script = spliced(script, splices)
	e.Changed = len(splices)
	return e
}
