package outline

import (
	"slices"
	"strings"
)

// A source is a file's text, and its code as [mask] leaves it.
type source struct {
	language   Language
	text, code string
}

// A statement is whole lines of a source. It begins at start with any comments, and
// its code begins at from.
type statement struct {
	file             *source
	start, from, end int
	gap              string
}

func (s statement) code() string { return s.file.code[s.from:s.end] }
func (s statement) text() string { return s.file.text[s.from:s.end] }

// A classifier says what a statement in a group declares.
type classifier func(s statement, group *Decl) []*Decl

func parseStatements(file *File, text string, classify classifier) error {
	src := &source{language: file.Language, text: text, code: mask(file.Language, text)}
	if depthChange(src.code) != 0 {
		return ErrUnreadable
	}
	src.fill(file.Root, 0, len(text), classify)
	return nil
}

// fill gives a group the statements between two line starts as its children.
func (src *source) fill(group *Decl, from, to int, classify classifier) {
	group.Head = src.text[group.Start:from]
	group.Tail = src.text[to:group.End]
	for i, s := range src.statements(from, to) {
		if i == 0 {
			group.Indent = indentOf(src.text[s.from-len(indentBefore(src.code, s.from)):])
		}
		group.Children = append(group.Children, classify(s, group)...)
	}
}

var (
	continuation = expression(`^([.,?:)\]}{+*&|=>]|(else|elif|except|finally|catch|where)\b)`)
	annotation   = expression(`^(@|#\[)`)
)

// statements cuts the lines between two offsets. A statement starts with a line that is
// outside all brackets, does not go on with the line before, and follows no decorator.
func (src *source) statements(from, to int) []statement {
	var all []statement
	var last string // the line of code before
	depth := 0
	blockIndent := -1
	annotated := false
	lastEnd := from
	offset := from
	for line := range strings.Lines(src.code[from:to]) {
		lineStart := offset
		offset += len(line)
		code := strings.TrimSpace(line)
		if code == "" {
			continue
		}
		indent := len(indentOf(src.text[lineStart:]))
		if blockIndent < 0 {
			blockIndent = indent
		}
		lastIsClosed := src.language != Python && (strings.HasSuffix(last, ";") || strings.HasSuffix(last, "})"))
		outermost := depth == 0 && (indent <= blockIndent || lastIsClosed) && !continuation().MatchString(code)
		if len(all) == 0 || outermost && !annotated {
			start := src.commentsAbove(lastEnd, lineStart)
			all = append(all, statement{
				file: src, start: start, from: lineStart + len(indentOf(line)), gap: blankLinesAtEnd(src.text[lastEnd:start]),
			})
		}
		depth += depthChange(code)
		if outermost {
			annotated = annotation().MatchString(code) && !endsItem(src.language, code, depth)
		}
		all[len(all)-1].end = offset
		lastEnd = offset
		last = code
	}
	return all
}

// endsItem reports that a line has a whole Rust item after its attribute.
func endsItem(language Language, code string, depth int) bool {
	return language == Rust && !strings.HasSuffix(code, "]") && (depth == 0 || strings.HasSuffix(code, "{"))
}

// commentsAbove returns where the comments right above a line begin. Only comments and
// blank lines are between from and that line.
func (src *source) commentsAbove(from, line int) int {
	between := src.text[from:line]
	if strings.Contains(between, "/*") {
		// It may have blank lines of its own, and may have begun beside earlier code.
		if strings.Index(between, "*/") < strings.Index(between, "/*") {
			return line
		}
		return from + len(between) - len(strings.TrimLeft(between, "\n"))
	}
	if strings.Contains(between, "*/") {
		return line
	}
	return from + strings.LastIndex("\n"+between, "\n\n") + 1
}

func blankLinesAtEnd(text string) string {
	lines := "\n" + text
	return strings.Repeat("\n", len(lines)-len(strings.TrimRight(lines, "\n"))-1)
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// indentBefore returns what is on a line before an offset.
func indentBefore(code string, offset int) string {
	return code[strings.LastIndexByte(code[:offset], '\n')+1 : offset]
}

func depthChange(code string) int {
	change := 0
	for i := range len(code) {
		switch code[i] {
		case '(', '[', '{':
			change++
		case ')', ']', '}':
			change--
		}
	}
	return change
}

// decl makes a declaration of the whole statement.
func (s statement) decl(kind Kind, key string) *Decl {
	return &Decl{
		Kind: kind, Keys: []string{key}, Uses: uses(s.text(), s.code()),
		Start: s.start, End: s.end, Text: s.file.text[s.start:s.end], Gap: s.gap,
	}
}

// part makes a declaration of one name among those of the statement. Alone, that name
// would be declared by line.
func (s statement) part(kind Kind, name, line string) *Decl {
	d := s.decl(kind, name)
	d.Text = indentOf(indentBefore(s.file.text, s.from)) + line + "\n"
	d.Shared = true
	d.Gap = ""
	d.Defines = []string{name}
	d.Uses = uses(line, mask(s.file.language, line))
	return d
}

// open turns a declaration into a group of the statements between two offsets.
func (s statement) open(d *Decl, from, to int, classify classifier) *Decl {
	d.Kind = Group
	d.Uses = uses(s.file.text[s.from:from], s.file.code[s.from:from])
	d.Uses = slices.DeleteFunc(d.Uses, func(name string) bool { return slices.Contains(d.Defines, name) })
	s.file.fill(d, from, to, classify)
	return d
}

// lastBlock finds the lines inside the statement's last pair of braces. It fails unless
// they are lines of their own.
func (s statement) lastBlock() (from, to int, ok bool) {
	code := s.code()
	closing := strings.LastIndexByte(code, '}')
	opening := closing
	for depth := 1; depth > 0 && opening > 0; {
		opening--
		depth -= depthChange(code[opening : opening+1])
	}
	if closing < 0 || code[opening] != '{' {
		return 0, 0, false
	}
	rest, _, multiline := strings.Cut(code[opening+1:closing], "\n")
	lead := indentBefore(code, closing)
	if !multiline || strings.TrimSpace(rest+lead) != "" {
		return 0, 0, false
	}
	return s.from + opening + len(rest) + 2, s.from + closing - len(lead), true
}

// splitOutside cuts a text at the commas that its code has outside all brackets.
func splitOutside(text, code string) []string {
	var pieces []string
	depth := 0
	start := 0
	for i := range len(code) + 1 {
		if i < len(code) && (code[i] != ',' || depth > 0) {
			depth += depthChange(code[i : i+1])
			continue
		}
		// Trimming by the code drops comments too.
		piece := code[start:i]
		if trimmed := strings.TrimSpace(piece); trimmed != "" {
			at := start + strings.Index(piece, trimmed)
			pieces = append(pieces, text[at:at+len(trimmed)])
		}
		start = i + 1
	}
	return pieces
}
