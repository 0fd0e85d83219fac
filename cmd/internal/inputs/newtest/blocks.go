package newtest

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/all"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/scan"
)

// A block is a line with those that are indented under it. That is all the syntax that is read,
// so any language will do. A file is a block with no head.
type block struct {
	// lead holds the blank lines, comments and annotations above it.
	lead, head, tail string
	children         []*block

	kind kind
	// key finds it in another version of the file.
	key string
	// title is what a runner may call a test, and names are those by which code refers to it.
	title string
	names []string
	// isOverloaded says that another function beside it has the same key.
	isOverloaded bool

	// index is made on first use, as a file may have many thousands of blocks.
	index map[likeness]*block
}

// A likeness is the key of a block, with its text, its signature or neither.
type likeness struct{ key, text string }

type kind int

const (
	// A statement matters to all tests beside it, and a helper to those that name it.
	statement kind = iota
	helper
	importing
	// A list imports or declares one name a line.
	list
	// A test may be a group of others.
	test
)

var (
	comment    = regexp.MustCompile(`^\s*(//|/\*|\*[ /]|\*$|#+\s|--\s|$)`)
	annotation = regexp.MustCompile(`^\s*(@[\w.]+(\(.*)?|#\[.*[\](]|\[\w+(\(.*\))?\])\s*$`)
	closer     = regexp.MustCompile(`^\s*([)\]}]|\{\s*$|(end|fi|done|esac|else|elif|elsif|except|rescue|ensure|finally)\b)`)
	ended      = regexp.MustCompile(`[,;]( +(//|#).*)?\s*$`)

	word   = regexp.MustCompile(`[\pL_$][\pL\pN_$]*`)
	titled = regexp.MustCompile("^[^'\"`=]*?([\\w.]+)[ (]\\s*(?:'(.*?)'|\"(.*?)\"|`(.*?)`)\\s*(?:,|do\\b|\\{|\\)\\s*\\{)")
	// opensTest matches a macro or a command that takes a test's name, and then its body.
	opensTest = regexp.MustCompile(`^\s*(?:[A-Z_]*TEST[A-Z_]*\((?:\w+, *)?(\w+)\)(?: *\{)?|(?:sub)?test\w* +(?:'(.+?)'|"(.+?)"|(\w\S*)) .*[{'])\s*$`)
	saysTest  = regexp.MustCompile(`(?i:(^|[^a-z])test)|Test|\b(it|describe|context|suite|Run|Fact)\b`)
	saysSetup = regexp.MustCompile(`(?i)^(set_?up|tear_?down|init$|testmain$)`)
	defines   = regexp.MustCompile(`^\s*(?:(?:\w+ )*(?:class|mod|type|struct|def) (?:\w+::)*(\w+)|(?:[\w<>*:]+ +)+(?:\(\w+ \*?(\w+)\) )?\*?(\w+)[(\[<]|(\w+)\(\) *\{)`)
	// A function's name may start the line under the type of its result.
	resultType   = regexp.MustCompile(`^\w[\w *]*\n$`)
	bareFunction = regexp.MustCompile(`^\w+\([^;]*$`)
	assigns      = regexp.MustCompile(`^([^=("']*?)(?::=| =|=)[^=]`)
	imports      = regexp.MustCompile(`^\s*(import|from|use|using)\b|^\s*(const|var|let) .*= require\([^()]*\);?\s*$`)
	// importsAll matches an import that does its work without being named.
	importsAll = regexp.MustCompile(`\*;?\s*$|^\s*(import )?[_.] "|^import ('|".*";)`)
	opensList  = regexp.MustCompile(`^\s*((import|from|use)\b.*|const|var|let)\s*[({]\s*$`)
	// importPath matches a path in quotes, whose last part is the name that it imports.
	importPath = regexp.MustCompile(`^\s*(?:import )?(?:(\w+) )?"(?:.*?[/-])??(\w+)(?:[/.]v\d+)?"\s*$`)
)

// parseFile takes a text with bare newlines.
func parseFile(source string) *block {
	file := &block{}
	file.parseBody(linesOf(source))
	return file
}

// literal matches strings, and the comments in which a quote opens none.
var literal = regexp.MustCompile(`(?m)"""(?s:.*?)"""|'''(?s:.*?)'''|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|` +
	"`[^`]*`" + `|(?:^|\s)(?://|/?\*\*? |#+ ).*`)

// linesOf keeps a string of several lines in one piece, as its indentation is data.
func linesOf(source string) (lines []string) {
	const hidden = "\x00" // No text has it.
	joined := literal.ReplaceAllStringFunc(joinDocuments(source, hidden), func(found string) string {
		return found[:1] + strings.ReplaceAll(found[1:], "\n", hidden)
	})
	for line := range strings.Lines(joined) {
		last := len(lines) - 1
		if last >= 0 && awaitsValue(lines[last]) && strings.Contains(line, hidden) && scan.Indent(line) == 0 {
			line = lines[last] + line // It is an argument, which need not be indented.
			lines = lines[:last]
		}
		lines = append(lines, strings.ReplaceAll(line, hidden, "\n"))
	}
	return lines
}

func awaitsValue(line string) bool {
	return strings.HasSuffix(line, "(\n") || scan.Indent(line) > 0 && strings.ContainsAny(line[max(0, len(line)-2):], ",=+[")
}

// opensDocument matches the start of a here-document, and the word that ends it.
var opensDocument = regexp.MustCompile(`(?:^|[^<\w])<<<?[-~]?['"]?([A-Z][A-Za-z_]*)\b`)

// joinDocuments puts a mark in place of the newlines within each here-document.
func joinDocuments(source, mark string) string {
	lines := slices.Collect(strings.Lines(source))
	for i := 0; i < len(lines); i++ {
		opened := opensDocument.FindStringSubmatch(lines[i])
		if opened == nil {
			continue
		}
		isEnd := func(line string) bool { return strings.Trim(line, " \t\n;,)") == opened[1] }
		for end := i + 1 + slices.IndexFunc(lines[i+1:], isEnd); i < end; i++ {
			lines[i] = strings.TrimSuffix(lines[i], "\n") + mark
		}
	}
	return strings.Join(lines, "")
}

func (b *block) parseBody(lines []string) {
	lead := ""
	for len(lines) > 0 {
		end := 1
		if !comment.MatchString(lines[0]) {
			end = blockEnd(lines)
		}
		isResultType := len(lines) > 1 && resultType.MatchString(lines[0]) && bareFunction.MatchString(lines[1]) && !imports.MatchString(lines[0])
		if comment.MatchString(lines[0]) || annotation.MatchString(lines[0]) || isResultType {
			lead += strings.Join(lines[:end], "")
		} else {
			b.children = append(b.children, parseBlock(lead, lines[:end], b.kind == list))
			lead = ""
		}
		lines = lines[end:]
	}
	b.tail = lead + b.tail
	b.markOverloads()
}

func (b *block) markOverloads() {
	first := map[string]*block{}
	for _, child := range b.children {
		other := cmp.Or(first[child.key], child)
		first[child.key] = other
		if other != child && other.signature() != child.signature() {
			other.isOverloaded, child.isOverloaded = true, true
		}
	}
}

func blockEnd(lines []string) int {
	end, indent := 1, scan.Indent(lines[0])
	for i := 1; i < len(lines); i++ {
		switch own := scan.Indent(lines[i]); {
		case comment.MatchString(lines[i]) && (own <= indent || strings.TrimSpace(lines[i]) == ""):
		case strings.TrimSpace(lines[i]) == "{" && own == indent && ended.MatchString(lines[end-1]):
			return end // It opens the next row, and not this one's body.
		case own > indent || own == indent && closer.MatchString(lines[i]):
			end = i + 1
		case isOpen(lines[:i]) && slices.ContainsFunc(lines[i:], closesAt(indent)):
			end = i + 1 // A label, a directive or the text of a here-document need not be indented.
		default:
			return end
		}
	}
	return end
}

// isOpen reports that the first of some lines ends in a brace, which none of them closes.
func isOpen(lines []string) bool {
	if !strings.HasSuffix(lines[0], "{\n") || slices.ContainsFunc(lines[1:], closesAt(scan.Indent(lines[0]))) {
		return false
	}
	code := literal.ReplaceAllString(strings.Join(lines, ""), "")
	return strings.Count(code, "{") > strings.Count(code, "}")
}

func closesAt(indent int) func(line string) bool {
	return func(line string) bool { return scan.Indent(line) == indent && strings.HasPrefix(line[indent:], "}") }
}

func parseBlock(lead string, lines []string, isInList bool) *block {
	isOuter := func(line string) bool { return scan.Indent(line) <= scan.Indent(lines[0]) && closer.MatchString(line) }
	end := len(lines)
	for end > 1 && isOuter(lines[end-1]) {
		end--
	}
	start := end
	for start > 1 && !isOuter(lines[start-1]) {
		start--
	}
	b := &block{lead: lead, head: strings.Join(lines[:start], ""), tail: strings.Join(lines[end:], "")}
	first, _, _ := strings.Cut(lines[0], "\n")
	if above := linesOf(lead); len(above) > 0 && resultType.MatchString(above[len(above)-1]) {
		first = strings.TrimSpace(above[len(above)-1]) + " " + first
	}
	b.classify(first, isInList)
	b.parseBody(lines[start:end])
	return b
}

// classify guesses from a block's first line what it is. A wrong guess gives a commit a test that
// does not run there, and so no verdict.
func (b *block) classify(line string, isInList bool) {
	b.key = strings.Join(strings.Fields(strings.ReplaceAll(line, `"`, `'`)), "")
	isAnnotated := slices.ContainsFunc(strings.Split(b.lead, "\n"), func(above string) bool {
		name, _, _ := strings.Cut(above, `"`)
		return annotation.MatchString(above) && saysTest.MatchString(name)
	})
	title, defined, assigned := titled.FindStringSubmatch(line), defines.FindStringSubmatch(line), assigns.FindStringSubmatch(line)
	opened := opensTest.FindStringSubmatch(line)
	switch path := importPath.FindStringSubmatch(line); {
	case importsAll.MatchString(line) && (isInList || imports.MatchString(line)), all.IsDirective(line):
	case opensList.MatchString(line):
		b.kind = list
	case path != nil && (isInList || imports.MatchString(line)):
		b.kind, b.names = importing, []string{cmp.Or(path[1], path[2]) + "."}
	case imports.MatchString(line):
		b.kind, b.names = importing, importedBy(line)
	case title != nil && saysTest.MatchString(title[1]):
		b.kind, b.title = test, title[2]+title[3]+title[4]
		b.key = "title " + b.title
	case opened != nil:
		b.kind, b.title = test, strings.Join(opened[1:], "")
	case defined != nil:
		name := defined[1] + defined[3] + defined[4]
		b.kind, b.key, b.names = helper, defined[2]+"."+name, strings.Fields(name+" "+defined[2])
		if saysSetup.MatchString(name) {
			b.kind = statement
		} else if isAnnotated || saysTest.MatchString(name) {
			b.kind, b.title = test, name
		}
	case assigned != nil && len(namesIn(assigned[1])) > 0: // One that keeps no value is there for what it does.
		b.kind, b.names = helper, namesIn(assigned[1])
		b.key = strings.Join(b.names, ",") + "="
	case isInList:
		b.kind, b.names = helper, namesIn(line)
	}
}

// keywords are the words of a declaration that it does not declare.
var keywords = strings.Fields("_ as const export import let mut pub self static this type use using var")

func namesIn(code string) []string {
	return slices.DeleteFunc(word.FindAllString(code, -1), func(w string) bool { return slices.Contains(keywords, w) })
}

// importedBy returns the names in an import, without those that say where they are from.
func importedBy(line string) []string {
	for _, source := range []string{" from ", "= require(", "#", "//"} {
		line, _, _ = strings.Cut(line, source)
	}
	for _, source := range []string{" import ", "::"} {
		line = line[max(0, strings.LastIndex(line, source)):]
	}
	return namesIn(line)
}

// text is "" for a block that is nil, as one of a version that lacks it.
func (b *block) text() string {
	if b == nil {
		return ""
	}
	var text strings.Builder
	for _, child := range b.children {
		text.WriteString(child.text())
	}
	return b.lead + b.head + text.String() + b.tail
}

func (b *block) indent() string { return b.head[:scan.Indent(b.head)] }

// signature says how a function is called. It is "" for any other block.
func (b *block) signature() string {
	if !defines.MatchString(b.head) {
		return ""
	}
	signature, _, _ := strings.Cut(b.head, ")")
	return strings.TrimSpace(signature)
}

func (b *block) calling() likeness { return likeness{b.key, b.signature()} }

func (b *block) isLike(other *block) bool {
	return strings.TrimSpace(b.text()) == strings.TrimSpace(other.text())
}

// find returns the child that stands for a block of another version, or nil.
func (b *block) find(other *block) *block {
	if b == nil || other == nil {
		return nil
	}
	if b.index == nil {
		b.index = map[likeness]*block{}
		for _, child := range b.children {
			b.index[likeness{child.key, strings.TrimSpace(child.text())}] = child
			b.index[child.calling()] = cmp.Or(b.index[child.calling()], child)
			b.index[likeness{key: child.key}] = cmp.Or(b.index[likeness{key: child.key}], child)
		}
	}
	loose := likeness{key: other.key}
	if other.isOverloaded {
		loose = other.calling()
	}
	return cmp.Or(b.index[likeness{other.key, strings.TrimSpace(other.text())}], b.index[loose])
}

// holds reports that some block inside passes a test.
func (b *block) holds(is func(*block) bool) bool {
	return b != nil && slices.ContainsFunc(b.children, func(child *block) bool { return is(child) || child.holds(is) })
}

// methods returns the functions in a block that are no tests.
func (b *block) methods() []*block {
	return slices.DeleteFunc(slices.Clone(b.children), func(child *block) bool { return child.kind != helper || child.signature() == "" })
}

func (b *block) isTest() bool { return b.kind == test }

// declares reports that a child has a name, or an entry of a list that is one.
func (b *block) declares(name string) bool {
	return b != nil && slices.ContainsFunc(b.children, func(child *block) bool {
		return slices.Contains(child.names, name) || child.kind == list && child.declares(name)
	})
}
