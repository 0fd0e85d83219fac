package suspects

import (
	"strings"
	"unicode"
)

// commonWords say nothing about a failure's subject: they are in every test report,
// or in every sentence.
var commonWords = func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(`a an and are as at be but by can do does for from has have if in into is it
		its no not of on or should so than that the then this to was we were when which will with
		actual assert assertion bad error exit expect expected fail failed failure false good got ok pass passed
		status test traceback true want wanted wrong`) {
		set[stem(word)] = true
	}
	return set
}()

// eachWord calls visit for the words of a text, with the form in which words are
// compared and the form in which this one is written. An identifier counts as a whole
// and by its parts, so "parseURL" gives "parseurl", "parse" and "url", and matches
// "parse_url" in all three.
func eachWord(text string, visit func(term, written string)) {
	emit := func(term, written string) {
		if len(term) > 1 && !commonWords[term] && strings.ContainsFunc(term, unicode.IsLetter) {
			visit(term, written)
		}
	}
	var parts []string
	for identifier := range strings.FieldsFuncSeq(text, separatesIdentifiers) {
		parts = appendParts(parts[:0], identifier)
		for _, part := range parts {
			emit(stem(strings.ToLower(part)), part)
		}
		// TestParseURL is about parseURL.
		if len(parts) > 0 && strings.EqualFold(parts[0], "test") {
			parts = parts[1:]
		}
		if len(parts) > 1 {
			emit(stem(strings.ToLower(strings.Join(parts, ""))), strings.Trim(identifier, "-_"))
		}
	}
}

func separatesIdentifiers(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-'
}

// appendParts splits at dashes and underscores, and where a capital begins a word.
func appendParts(parts []string, identifier string) []string {
	for piece := range strings.FieldsFuncSeq(identifier, func(r rune) bool { return r == '_' || r == '-' }) {
		start := 0
		for i := 1; i < len(piece); i++ {
			afterSmall := isLower(piece[i-1]) || unicode.IsDigit(rune(piece[i-1]))
			beforeSmall := i+1 < len(piece) && isLower(piece[i+1]) && piece[i+1:] != "s"
			if isUpper(piece[i]) && (afterSmall || beforeSmall) {
				parts = append(parts, piece[start:i])
				start = i
			}
		}
		parts = append(parts, piece[start:])
	}
	return parts
}

func isUpper(b byte) bool { return 'A' <= b && b <= 'Z' }
func isLower(b byte) bool { return 'a' <= b && b <= 'z' }

// stem cuts off the commonest English endings, so that "parse", "parses", "parsed" and
// "parsing" are one word.
func stem(word string) string {
	for _, ending := range []string{"ing", "ed", "es", "s", "e"} {
		base, ok := strings.CutSuffix(word, ending)
		if ok && len(base) >= 3 && !strings.HasSuffix(word, "ss") {
			return base
		}
	}
	return word
}
