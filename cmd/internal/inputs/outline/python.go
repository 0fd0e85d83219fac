package outline

import (
	"regexp"
	"slices"
	"strings"
)

var (
	pythonDefinition = expression(`(?m)^[ \t]*(?:async\s+)?(def|class)\s+(` + namePattern + `)`)
	pythonFrom       = expression(`(?s)^from\s+(\S+)\s+import\b(.*)`)
	pythonTargets    = expression(`^\(?(` + namePattern + `(?:\s*,\s*` + namePattern + `)*)` +
		`\)?\s*(:[^=\n]+)?=[^=]`)
	pythonHook = expression(`^(?i:(async)?(set_?up|tear_?down)(_?(class|module|method|function|testdata))?|` +
		`pytest_\w+|load_tests|__\w+__)$`)
	pythonAutouse    = expression(`autouse\s*=\s*True`)
	pythonFixtureAs  = expression(`fixture\([^)]*\bname\s*=\s*["'](\w+)`)
	pythonFixtureUse = expression(`(usefixtures|getfixturevalue|lazy_fixture)\([^)]*\)`)
	pythonDocstring  = expression(`^[rRuU]?"\x01*"\s*$`)
	pythonImportWord = expression(`(?m)^\s*(from|import)\s`)
	pythonLocalFrom  = expression(`(?m)^\s*(?:from|import)\s+([\w.]+)`)
)

func pythonDecls(s statement, group *Decl) []*Decl {
	code := s.code()
	definition := pythonDefinition().FindStringSubmatchIndex(code)
	switch {
	case pythonImportWord().MatchString(firstLine(code)):
		return pythonImports(s)
	case definition != nil && (definition[0] == 0 || code[0] == '@'):
		return []*Decl{pythonDefined(s, code[definition[2]:definition[3]], code[definition[4]:definition[5]], definition[5])}
	case pythonDocstring().MatchString(code):
		d := s.decl(Helper, "docstring")
		d.First = len(group.Children) == 0
		return []*Decl{d}
	}
	return []*Decl{pythonStatement(s)}
}

func firstLine(code string) string {
	line, _, _ := strings.Cut(code, "\n")
	return line
}

// pythonDefined reads a function or a class, whose name ends at afterName in the code.
func pythonDefined(s statement, keyword, name string, afterName int) *Decl {
	code := s.code()
	d := s.decl(Helper, name)
	d.Title = name
	d.Defines = withMembers(name)
	d.Modules = submatches(pythonLocalFrom(), code)
	for _, call := range pythonFixtureUse().FindAllString(s.text(), -1) {
		d.Uses = append(d.Uses, word().FindAllString(call, -1)...)
	}
	if keyword == "class" {
		return pythonClass(s, d, afterName)
	}
	decorators := s.text()[:afterName]
	d.Defines = append(d.Defines, submatches(pythonFixtureAs(), decorators)...)
	d.Signature = parameters(code[afterName:])
	d.Offers = slices.DeleteFunc(assigned(code), func(name string) bool { return name[0] != '.' })
	switch {
	case pythonHook().MatchString(name) || pythonAutouse().MatchString(decorators):
		d.Kind = Setup
	case strings.HasPrefix(name, "test") && !strings.Contains(decorators, "fixture"):
		d.Kind = Test
	}
	return d
}

// pythonClass makes a group of a class that has tests, or is named as if it had.
func pythonClass(s statement, d *Decl, afterName int) *Decl {
	code := s.code()
	var methods []string
	for _, match := range pythonDefinition().FindAllStringSubmatch(code[afterName:], -1) {
		methods = append(methods, match[2])
	}
	hasTests := slices.ContainsFunc(methods, func(name string) bool { return strings.HasPrefix(name, "test") })
	body := afterName
	for depth := 0; body < len(code) && (depth > 0 || code[body] != '\n'); body++ {
		depth += depthChange(code[body : body+1])
	}
	if hasTests && body+1 < len(code) {
		return s.open(d, s.from+body+1, s.end, pythonDecls)
	}
	for _, name := range slices.Concat(methods, assigned(code)) {
		d.Offers = append(d.Offers, "."+strings.TrimPrefix(name, "."))
	}
	// A class that inherits all of its tests.
	if strings.HasPrefix(d.Title, "Test") && parameters(code[afterName:body]) != "" {
		d.Kind = Test
	}
	return d
}

func pythonStatement(s statement) *Decl {
	code := s.code()
	if targets := pythonTargets().FindStringSubmatch(code); targets != nil {
		names := word().FindAllString(targets[1], -1)
		d := s.decl(Helper, names[0])
		d.Defines = withMembers(names...)
		// Test runners look for some variables themselves.
		if strings.HasPrefix(names[0], "pytest") || strings.HasPrefix(names[0], "collect_ignore") || names[0] == "maxDiff" {
			d.Kind = Setup
		}
		return d
	}
	if pythonImportWord().MatchString(code) && !strings.Contains(firstLine(code), "__name__") {
		// Imports under a condition, or with a fallback.
		d := s.decl(Import, squeeze(code))
		d.Modules = submatches(pythonLocalFrom(), code)
		d.Defines = assigned(code)
		for line := range strings.Lines(code) {
			if _, names, found := strings.Cut(line, "import "); found {
				d.Defines = append(d.Defines, word().FindAllString(names, -1)...)
			}
		}
		return d
	}
	key := squeeze(s.text())
	if strings.Contains(firstLine(code), "__name__") {
		key = "if __name__"
	}
	return s.decl(Setup, key)
}

func pythonImports(s statement) []*Decl {
	module := ""
	opening := "import "
	list := strings.TrimPrefix(s.code(), "import")
	if from := pythonFrom().FindStringSubmatch(s.code()); from != nil {
		module = from[1]
		opening = "from " + module + " import "
		list = from[2]
	}
	list, _, _ = strings.Cut(list, ";")
	var decls []*Decl
	for item := range strings.SplitSeq(strings.NewReplacer("(", "", ")", "", "\\", "").Replace(list), ",") {
		words := strings.Fields(item)
		if len(words) == 0 {
			continue
		}
		bound := words[len(words)-1]
		d := s.part(Import, bound, opening+strings.Join(words, " "))
		name, _, _ := strings.Cut(bound, ".")
		d.Defines = []string{name}
		d.Uses = []string{"." + words[0]}
		d.Modules = []string{words[0]}
		if module != "" {
			d.Modules = []string{module, strings.TrimSuffix(module, ".") + "." + words[0]}
		}
		if bound == Anything || module == "__future__" {
			d.Keys = []string{module + " " + bound}
			d.Defines = []string{Anything}
			d.First = module == "__future__"
		}
		decls = append(decls, d)
	}
	return decls
}

// submatches lists the first group of each match.
func submatches(pattern *regexp.Regexp, text string) []string {
	var found []string
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}
