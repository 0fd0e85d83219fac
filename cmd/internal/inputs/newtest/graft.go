package newtest

import (
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/scan"
)

// A graft gives an old version of a file some blocks of today's, and what those name.
type graft struct {
	seeds []*block
	// wanted holds the names that other files lack, and used the words of what has been taken.
	wanted, used words
	// isMixed says that the file is product code, but for its groups of tests.
	isMixed bool
	// hasRows says that the runner names the rows of a table, so each is a test of its own.
	hasRows bool
	// merge makes a change in an older text.
	merge func(old, before, today string) string
}

// words holds a word that qualifies another with a dot behind it too.
type words map[string]bool

var (
	prose     = regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"|//.*`)
	qualifier = regexp.MustCompile(`\w+\.`)
	// listed matches a name among several in an import, with the comma after it.
	listed = regexp.MustCompile(`(?:\w+ as |\w+: )?(\w+)\b *(?:, *|([)};]|$))`)
)

func (w words) add(code string) string {
	for _, found := range slices.Concat(word.FindAllString(code, -1), qualifier.FindAllString(prose.ReplaceAllString(code, ""), -1)) {
		w[found] = true
	}
	return code
}

// apply returns the old file with all that is taken. What is taken uses more words, so it goes
// round until those stay the same.
func (g *graft) apply(old, before, today *block) string {
	for {
		known := len(g.used)
		if text := g.compose(old, before, today); len(g.used) == known {
			return text
		}
	}
}

// compose returns the old version of a group, which may be nil, with the children that it gets.
// Each goes after all that come before it today, as it may need them.
func (g *graft) compose(old, before, today *block) string {
	shell := old
	if old == nil {
		shell = &block{lead: g.used.add(today.lead), head: g.used.add(today.head), tail: today.tail}
	} else if before != nil && before.lead+before.head != today.lead+today.head {
		shell = &block{lead: today.lead, head: today.head, tail: old.tail, children: old.children}
	}
	kept := make([]string, len(shell.children)+1)
	added := make([]string, len(kept))
	afterImports, at := 0, 0
	for i, child := range shell.children {
		kept[i] = child.text()
		if imports.MatchString(child.head) {
			afterImports = i + 1
		}
	}
	for _, child := range today.children {
		was := before.find(child)
		i := slices.Index(shell.children, shell.find(child))
		switch {
		case i >= 0 && child.kind != list:
			if text := g.update(shell.children[i], was, child); scan.Indent(strings.TrimLeft(text, "\n")) == len(shell.children[i].indent()) {
				kept[i] = text
			} else {
				kept[i] = reindent(text, today, shell)
			}
			at = max(at, i+1)
		case g.isMixed && today.head == "" && !child.isTest():
		case child.kind == list || child.kind == importing:
			at = max(at, afterImports)
			added[at] += g.declarations(old, child)
		case g.holdsSeed(child):
			added[at] += g.compose(nil, was, child)
		case slices.Contains(g.seeds, child) || g.isLacked(old, child) || child.kind == statement && old == nil:
			added[at] += g.used.add(child.text())
		case child.kind == statement && len(g.seeds) > 0 && (was == nil || g.setsLacked(old, child)):
			added[at] += g.used.add(child.text())
		case child.isOverloaded && was == nil && g.isLacked(nil, child):
			added[at] += g.used.add(child.text())
		}
	}
	var body strings.Builder
	for i := range kept {
		body.WriteString(reindent(added[i], today, shell) + kept[i])
	}
	return shell.lead + shell.head + body.String() + shell.tail
}

// reindent gives text from one group the indentation of another's children.
func reindent(text string, from, to *block) string {
	if len(from.children) == 0 || len(to.children) == 0 || from.head == "" {
		return text
	}
	lines := linesOf(text)
	for i, line := range lines {
		if rest, isIndented := strings.CutPrefix(line, from.children[0].indent()); isIndented {
			lines[i] = to.children[0].indent() + rest
		}
	}
	return strings.Join(lines, "")
}

func (g *graft) holdsSeed(b *block) bool {
	return b.holds(func(inner *block) bool { return slices.Contains(g.seeds, inner) })
}

// update returns what becomes of a block that the old file has. A helper stays as it is, since it
// fits the old code, unless the change is to that helper or it is called otherwise today.
func (g *graft) update(old, before, today *block) string {
	isNamed := slices.ContainsFunc(today.names, func(name string) bool { return g.used[name] || g.wanted[name] })
	isSetup := today.kind == statement && len(g.seeds) > 0
	switch {
	case g.holdsSeed(today):
		return g.compose(old, before, today)
	case slices.Contains(g.seeds, today):
		return g.used.add(g.mergeBlock(old, before, today))
	case !g.isMixed && g.lacksMethod(old, today):
		return g.compose(old, before, today)
	case g.isMixed && today.indent() == "", today.isTest(), today.kind == importing, !isNamed && !isSetup:
		return old.text()
	case g.setsLacked(old, today) && isSetup, old.signature() != today.signature():
		return g.used.add(today.text())
	case !today.isLike(before):
		return g.used.add(g.mergeBlock(old, before, today))
	}
	return old.text()
}

// mergeBlock makes a change in an old test or table. Where that takes all of today's text, whose other
// rows may not build there, the changed rows alone are added.
func (g *graft) mergeBlock(old, before, today *block) string {
	merged := g.merge(old.text(), before.text(), today.text())
	if merged != today.text() || before == nil || old.isLike(before) {
		return merged
	}
	if calls, areCalls := withCalls(old, before, today, g.seeds); areCalls {
		return calls
	}
	if rows, areRows := withRows(old, before, today); areRows && g.hasRows {
		return rows
	}
	return merged
}

// isLacked reports that a block has a name which is used, and which an old group does not declare.
func (g *graft) isLacked(old, b *block) bool {
	return slices.ContainsFunc(b.names, func(name string) bool {
		return (g.used[name] || g.wanted[name] && b.kind != importing) && !old.declares(name)
	})
}

// lacksMethod reports that a class has a helper which is used, and which its old version does not have.
func (g *graft) lacksMethod(old, class *block) bool {
	return class.signature() != "" && slices.ContainsFunc(class.methods(), func(method *block) bool { return g.isLacked(old, method) })
}

// setsLacked reports that a block sets a variable which is used, and which old code never sets.
func (g *graft) setsLacked(old, b *block) bool {
	return b.holds(func(inner *block) bool {
		return inner.kind == helper && g.isLacked(nil, inner) && !old.holds(func(other *block) bool { return other.key == inner.key })
	})
}

// declarations returns an import or a list with only the names that are lacked. Any other may
// be unknown to the old code.
func (g *graft) declarations(old, b *block) string {
	if b.kind == list {
		var body strings.Builder
		for _, child := range b.children {
			if g.isLacked(old, child) || child.kind == statement && old == nil {
				body.WriteString(g.used.add(child.text()))
			}
		}
		switch {
		case body.Len() == 0:
			return ""
		case strings.TrimSpace(b.tail) == "":
			return g.used.add(b.text()) // Its last name closes it.
		}
		return g.used.add(b.head) + body.String() + g.used.add(b.tail)
	}
	if !g.isLacked(old, b) {
		return ""
	}
	line := listed.ReplaceAllStringFunc(strings.TrimSuffix(b.head, "\n"), func(entry string) string {
		match := listed.FindStringSubmatch(entry)
		if !slices.Contains(b.names, match[1]) || g.isLacked(old, &block{kind: importing, names: match[1:2]}) {
			return entry
		}
		return match[2]
	})
	return g.used.add(strings.TrimRight(line, ", ")) + "\n" + strings.TrimPrefix(b.text(), b.lead+b.head)
}
