package project

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/worktree"
)

// replaceWords returns a command in which each word, also of a script in it, has become
// what replace returns. That is given the word and, if it is a variable's value, its name.
func replaceWords(args []string, replace func(variable, word string) string) []string {
	args = slices.Clone(args)
	script := inlineScript(args)
	for i, arg := range args {
		name, value, isVariable := strings.Cut(arg, "=")
		switch {
		case script > 0 && i == script:
			args[i] = replaceInScript(arg, replace)
		case isVariable:
			args[i] = name + "=" + replace(name, value)
		default:
			args[i] = replace("", arg)
		}
	}
	return args
}

func replaceInScript(script string, replace func(variable, word string) string) string {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return script
	}
	type edit struct {
		start, end uint
		word       string
	}
	var edits []edit
	change := func(w *syntax.Word, from, to string) {
		if from != "" && from != to {
			edits = append(edits, edit{w.Pos().Offset(), w.End().Offset(), text.Quote(to)})
		}
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Assign:
			if n.Name != nil && n.Value != nil {
				value := plainWord(script, n.Value)
				change(n.Value, value, replace(n.Name.Value, value))
			}
		case *syntax.CallExpr:
			var words []string
			for _, arg := range n.Args {
				words = append(words, plainWord(script, arg))
			}
			for i, word := range replaceWords(words, replace) {
				change(n.Args[i], words[i], word)
			}
		}
		return true
	})
	slices.SortFunc(edits, func(a, b edit) int { return cmp.Compare(b.start, a.start) })
	for _, e := range edits {
		script = script[:e.start] + e.word + script[e.end:]
	}
	return script
}

// replaceAll is [replaceWords] for a command and its environment.
func replaceAll(c *worktree.Command, replace func(variable, word string) string) {
	c.Args = replaceWords(c.Args, replace)
	c.Env = slices.Clone(c.Env)
	for i, entry := range c.Env {
		if name, value, ok := strings.Cut(entry, "="); ok {
			c.Env[i] = name + "=" + replace(name, value)
		}
	}
}

// mapList changes each folder in a list such as PATH.
func mapList(list string, change func(dir string) string) string {
	dirs := filepath.SplitList(list)
	for i, dir := range dirs {
		dirs[i] = change(dir)
	}
	return strings.Join(dirs, string(os.PathListSeparator))
}

// inProbe returns the probe's counterpart of a path in the checkout, and any other as it is.
func inProbe(root string, site worktree.Site, abs string) string {
	name, inside := nameIn(root, abs)
	if _, already := nameIn(site.Seen, abs); !inside || already {
		return abs
	}
	return filepath.Join(site.Seen, name)
}
