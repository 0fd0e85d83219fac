package text

import (
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

var (
	plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)
	// A backslash escapes anything outside quotes, and little inside double ones.
	bareEscape   = regexp.MustCompile(`\\(.)`)
	quotedEscape = regexp.MustCompile("\\\\([\"$`\\\\])")
)

// Quote joins words so that a POSIX shell reads them back as they are.
func Quote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// WalkScript visits the nodes of a shell script in order, each with the folder that it runs
// in. The visitor returns the folder for what follows, which lasts to the end of a subshell.
func WalkScript(script, dir string, visit func(node syntax.Node, dir string) string) error {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return err
	}
	var step func(syntax.Node) bool
	step = func(node syntax.Node) bool {
		subshell, ok := node.(*syntax.Subshell)
		if !ok {
			dir = visit(node, dir)
			return true
		}
		outer := dir
		for _, statement := range subshell.Stmts {
			syntax.Walk(statement, step)
		}
		dir = outer
		return false
	}
	syntax.Walk(file, step)
	return nil
}

// Unquote returns the text of a shell word. It reports false, with no text, for one
// that has a variable or a command in it.
func Unquote(w *syntax.Word) (string, bool) { return unquote(w.Parts, bareEscape) }

func unquote(parts []syntax.WordPart, escape *regexp.Regexp) (string, bool) {
	var out strings.Builder
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			out.WriteString(escape.ReplaceAllString(p.Value, "$1"))
		case *syntax.SglQuoted:
			out.WriteString(p.Value)
		case *syntax.DblQuoted:
			inner, plain := unquote(p.Parts, quotedEscape)
			if !plain {
				return "", false
			}
			out.WriteString(inner)
		default:
			return "", false
		}
	}
	return out.String(), true
}
