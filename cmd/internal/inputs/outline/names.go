package outline

import (
	"slices"
	"strings"
)

const namePattern = `[\p{L}_$][\p{L}\p{N}_$]*`

var (
	word        = expression(namePattern)
	placeholder = expression(`\{[^{}\n]*\}`)
	literal     = expression("\x01+")
	assignment  = expression(`(` + namePattern + `)\s*(:[^:=\n]*)?=[^=>]`)
)

// uses lists the names in some code, and in the placeholders of its strings.
func uses(text, code string) []string {
	names := append(namesIn(code), Anything)
	for _, at := range literal().FindAllStringIndex(code, -1) {
		for _, inner := range placeholder().FindAllString(text[at[0]:at[1]], -1) {
			names = append(names, namesIn(inner)...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func namesIn(code string) []string {
	var names []string
	for _, at := range word().FindAllStringIndex(code, -1) {
		before := strings.TrimRight(code[:at[0]], " \t\n")
		after := code[at[1]:]
		selected := strings.HasSuffix(before, ".") && !strings.HasSuffix(before, "..") || strings.HasSuffix(before, "::")
		listed := strings.HasSuffix(before, "(") || strings.HasSuffix(before, ",")
		keyword := listed && strings.HasPrefix(after, "=") && !strings.HasPrefix(after, "==")
		if selected || keyword {
			names = append(names, "."+code[at[0]:at[1]])
		} else {
			names = append(names, code[at[0]:at[1]])
		}
	}
	return names
}

// assigned lists the variables and members that some code sets.
func assigned(code string) []string {
	var names []string
	for _, match := range assignment().FindAllStringSubmatchIndex(code, -1) {
		name := code[match[2]:match[3]]
		if strings.HasSuffix(code[:match[2]], ".") {
			name = "." + name
		}
		names = append(names, name)
	}
	return names
}

// Words lists the words of a piece of source that are in no string and no comment.
func Words(language Language, text string) []string {
	return word().FindAllString(mask(language, text), -1)
}

// Strings lists what a piece of source has between quotes.
func Strings(language Language, text string) []string {
	var found []string
	for _, at := range literal().FindAllStringIndex(mask(language, text), -1) {
		found = append(found, text[at[0]:at[1]])
	}
	return found
}

// Reindent moves a declaration from one group's indentation to another's. It leaves
// the lines inside strings as they are.
func Reindent(language Language, text, from, to string) string {
	if from == to {
		return text
	}
	var moved strings.Builder
	offset := 0
	for line := range strings.Lines(mask(language, text)) {
		rest, indented := strings.CutPrefix(text[offset:offset+len(line)], from)
		if indented && rest != "\n" {
			moved.WriteString(to)
		}
		moved.WriteString(rest)
		offset += len(line)
	}
	return moved.String()
}

// parameters returns what is in the first pair of parentheses, without white space.
func parameters(code string) string {
	_, rest, _ := strings.Cut(code, "(")
	depth := 1
	for i := range len(rest) {
		depth += depthChange(rest[i : i+1])
		if depth == 0 {
			return strings.TrimSuffix(squeeze(rest[:i]), ",")
		}
	}
	return ""
}
