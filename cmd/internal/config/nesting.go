package config

import (
	"fmt"
	"regexp"
	"strings"
)

// The TOML parser's memory explodes with nesting: 20 kB of nested tables take it 2 GB,
// and a megabyte of shallow ones takes half of that.
const (
	// maxNesting is how deep brackets may go, and how many parts a key may have. No
	// setting needs more than three.
	maxNesting = 8
	// maxKeys is how many keys and tables a file may have.
	maxKeys = 10_000
)

// nestingToken matches the punctuation of TOML, and the strings and comments in which
// that does not count. A string that lacks its end is left for the parser to refuse.
var nestingToken = regexp.MustCompile(`(?s)` +
	`"""(?:\\.|[^\\])*?(?:"{3,5}|\\?$)` +
	`|'''.*?(?:'{3,5}|$)` +
	`|"(?:\\[^\n]|[^"\\\n])*"?` +
	`|'[^'\n]*'?` +
	`|#[^\n]*` +
	`|[][{}.,=]`)

// checkNesting refuses a document that is past those limits.
func checkNesting(document string) error {
	keys := 0
	brackets := 0
	keyParts := 1
	for offset := 0; ; {
		span := nestingToken.FindStringIndex(document[offset:])
		if span == nil {
			return nil
		}
		first := document[offset+span[0]]
		offset += span[1]
		switch first {
		case '[', '{':
			brackets++
			keys++
			keyParts = 1
		case ']', '}':
			brackets = max(brackets-1, 0)
			keyParts = 1
		case '.':
			keyParts++
			keys++
		case '=':
			keyParts = 1
			keys++
		case ',':
			keyParts = 1
		}
		if keys > maxKeys {
			return fmt.Errorf("it has more than %d keys and tables", maxKeys)
		}
		if max(brackets, keyParts) > maxNesting {
			line := 1 + strings.Count(document[:offset], "\n")
			return fmt.Errorf("line %d: tables or lists are nested more than %d deep", line, maxNesting)
		}
	}
}
