package narrow

import (
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A call is one simple command in a script.
type call struct {
	// words lack their quotes, and sources are the same words as they were written.
	words, sources []string
	start, end     uint
}

// callsIn returns a script's commands, but not those whose output is substituted.
func callsIn(script string) []call {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil
	}
	var calls []call
	syntax.Walk(file, func(node syntax.Node) bool {
		expr, isCall := node.(*syntax.CallExpr)
		if !isCall || len(expr.Args) == 0 {
			return !isCall
		}
		c := call{start: expr.Args[0].Pos().Offset(), end: expr.End().Offset()}
		for _, word := range expr.Args {
			source := script[word.Pos().Offset():word.End().Offset()]
			c.sources = append(c.sources, source)
			c.words = append(c.words, strings.Trim(source, `'"`))
		}
		calls = append(calls, c)
		return false
	})
	return calls
}

// scriptIndex returns where the script is in "sh -c <script>", or 0.
func scriptIndex(args []string) int {
	isShell := slices.Contains([]string{"sh", "bash", "dash", "zsh"}, program(args[0]))
	if isShell && len(args) >= 3 && strings.HasPrefix(args[1], "-") && strings.HasSuffix(args[1], "c") {
		return 2
	}
	return 0
}

// script narrows a script that calls the runner in one place, or returns "". Each new
// word is the value of a variable.
func (n narrower) script(script string) (narrowed string, env []string) {
	for _, c := range callsIn(script) {
		words := n.call(c.words)
		if words == nil {
			continue
		}
		if narrowed != "" {
			return "", nil
		}
		for i, word := range words {
			if at := slices.Index(c.words, word); at >= 0 {
				words[i] = c.sources[at]
				continue
			}
			variable := fmt.Sprintf("CULPRIT_NARROW_%d", len(env)+1)
			env = append(env, variable+"="+word)
			words[i] = `"$` + variable + `"`
		}
		narrowed = script[:c.start] + strings.Join(words, " ") + script[c.end:]
	}
	return narrowed, env
}
