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
