package outline

import (
	"strings"
)

// filler stands for each byte inside a string, line breaks included.
const filler = '\x01'

var (
	rustRawString = expression(`^r(#*)"`)
	rustCharacter = expression(`^'(\\[^\n][^'\n]*|[^'\\\n])'`)
	// A slash after one of these starts a regular expression, and is no division.
	beforePattern = expression(`(^|[(,=:\[!&|?{;]|=>|\breturn)\s*$`)
	scriptPattern = expression(`^/(\\.|\[(\\.|[^\]\\\n])*\]|[^/\\\[\n])+/`)
)

// mask returns a text as long as source, with spaces for comments and with [filler]
// for what is between quotes. What remains of brackets and words is code.
func mask(language Language, source string) string {
	code := []byte(source)
	for i := 0; i < len(source); {
		if length := commentLength(language, source[i:]); length > 0 {
			for j := i; j < i+length; j++ {
				if code[j] != '\n' {
					code[j] = ' '
				}
			}
			i += length
			continue
		}
		length := literalLength(language, code[:i], source[i:])
		for j := i + 1; j < i+length-1; j++ {
			code[j] = filler
		}
		if length > 1 {
			code[i] = '"'
			code[i+length-1] = '"'
		}
		i += max(length, 1)
	}
	return string(code)
}

func commentLength(language Language, rest string) int {
	toLineEnd := func() int {
		line, _, _ := strings.Cut(rest, "\n")
		return len(line)
	}
	switch {
	case language == Python && rest[0] == '#':
		return toLineEnd()
	case language == Python:
		return 0
	case strings.HasPrefix(rest, "//"):
		return toLineEnd()
	case !strings.HasPrefix(rest, "/*"):
		return 0
	}
	depth := 1
	for i := 2; i+1 < len(rest); i++ {
		if pair := rest[i : i+2]; pair == "*/" {
			depth--
			i++
		} else if pair == "/*" && language == Rust {
			depth++
			i++
		}
		if depth == 0 {
			return i + 1
		}
	}
	return 0
}

// literalLength returns the length of the string, character or pattern that rest
// starts with, or 0. The code so far is in before.
func literalLength(language Language, before []byte, rest string) int {
	switch first := rest[0]; {
	case language == Python && (strings.HasPrefix(rest, `"""`) || strings.HasPrefix(rest, `'''`)):
		return quotedLength(rest, rest[:3], true)
	case language == Rust && first == 'r':
		return rawStringLength(rest)
	case language == Rust && first == '\'':
		return len(rustCharacter().FindString(rest)) // Otherwise it is a lifetime.
	case first == '"' || first == '\'':
		return quotedLength(rest, rest[:1], language == Rust)
	case language == Go && first == '`':
		return strings.IndexByte(rest[1:], '`') + 2
	case language == JavaScript && first == '`':
		return templateLength(rest)
	case language == JavaScript && first == '/' && beforePattern().Match(before[max(0, len(before)-200):]):
		return len(scriptPattern().FindString(rest))
	}
	return 0
}

// quotedLength is 0 for a quote that is not closed, such as an apostrophe in JSX.
func quotedLength(rest, quote string, multiline bool) int {
	for i := len(quote); i < len(rest); i++ {
		switch {
		case rest[i] == '\\':
			i++
		case rest[i] == '\n' && !multiline:
			return 0
		case strings.HasPrefix(rest[i:], quote):
			return i + len(quote)
		}
	}
	return 0
}

func rawStringLength(rest string) int {
	if !strings.HasPrefix(rest, `r"`) && !strings.HasPrefix(rest, "r#") {
		return 0
	}
	opening := rustRawString().FindStringSubmatch(rest)
	if opening == nil {
		return 0
	}
	closing := `"` + opening[1]
	content, _, found := strings.Cut(rest[len(opening[0]):], closing)
	if !found {
		return 0
	}
	return len(opening[0]) + len(content) + len(closing)
}

// templateLength measures a template string, which may hold code with more of them.
func templateLength(rest string) int {
	depth := 0
	for i := 1; i < len(rest); i++ {
		switch c := rest[i]; {
		case c == '\\':
			i++
		case c == '`' && depth == 0:
			return i + 1
		case c == '{' && (depth > 0 || rest[i-1] == '$'):
			depth++
		case c == '}' && depth > 0:
			depth--
		case depth > 0 && c == '`':
			inner := templateLength(rest[i:])
			if inner == 0 {
				return 0
			}
			i += inner - 1
		case depth > 0 && (c == '"' || c == '\''):
			i += max(quotedLength(rest[i:], string(c), false)-1, 0)
		}
	}
	return 0
}
