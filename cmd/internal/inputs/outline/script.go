package outline

import (
	"slices"
	"strings"
)

var (
	scriptHook = expression(`^(?:test\.)?((?:before|after)(?:Each|All)?|` +
		`setup|teardown|suiteSetup|suiteTeardown)\s*\(`)
	scriptGroup    = expression(`^(?:await\s+)?(?:test\.)?[fx]?(?:describe|context|suite)\s*[.(]`)
	scriptTest     = expression(`^(?:await\s+)?(?:[fx]?it|x?test|specify|(?:t|tap|Deno|QUnit)\.test)\s*[.(]`)
	scriptHasTests = expression(`(?m)(^|[^.\w$])(it|test|describe)(\.\w+)*\s*\(`)
	scriptNamed    = expression(`^(?:export\s+)?(?:default\s+)?(?:declare\s+)?(?:abstract\s+|async\s+)?` +
		`(function[\s*]+|class\s+|interface\s+|type\s+|(?:const\s+)?enum\s+)(` + namePattern + `)`)
	scriptVariables = expression(`^((?:export\s+)?(?:var|let|const))\s`)
	scriptExport    = expression(`^(?:module\.)?exports\.(` + namePattern + `)\s*=`)
	scriptExports   = expression(`^(module\.exports\s*=|export\s+default\b|export\s*\{)`)
	scriptImport    = expression(`(?s)^(import\s+(?:type\s+)?)([^"=]*?)\bfrom\s*"`)
	scriptRequired  = expression(`(?s)^\{([^{}]*)\}(\s*=\s*require\(.*)`)
	scriptModule    = expression("(?:\\bfrom|\\bimport|\\b(?:require|import|mock|requireActual)\\s*\\()" +
		"\\s*['\"`]([^'\"`\n]+)")
	scriptFunction = expression(`^[^=]*=\s*(async\b\s*)?(function\b|\([^()]*\)\s*(:[^=]*)?=>)`)
	scriptMember   = expression(`(?m)(?:^|[{,])\s*(?:static\s+|async\s+|get\s+)*(` + namePattern + `)\s*[(:]`)
	titleBlank     = expression(`%[a-zA-Z#]|\$\{[^}]*\}|\$[\w.]+|\\.`)
)

func scriptDecls(s statement, _ *Decl) []*Decl {
	decls := scriptStatement(s)
	for _, d := range decls {
		if d.Kind == Group {
			continue
		}
		d.Modules = submatches(scriptModule(), d.Text)
		if strings.Contains(s.code(), "/>") || strings.Contains(s.code(), "</") {
			d.Uses = append(d.Uses, "React") // JSX is compiled to calls of it.
		}
	}
	return decls
}

func scriptStatement(s statement) []*Decl {
	code := s.code()
	switch {
	case scriptHook().MatchString(code):
		d := s.decl(Setup, scriptHook().FindStringSubmatch(code)[1])
		d.Offers = assigned(code)
		return []*Decl{d}
	case scriptGroup().MatchString(code) || scriptTest().MatchString(code):
		return []*Decl{scriptCall(s)}
	case scriptImport().MatchString(code):
		return scriptImports(s)
	case scriptNamed().MatchString(code):
		named := scriptNamed().FindStringSubmatch(code)
		d := s.decl(Helper, named[2])
		d.Defines = withMembers(named[2])
		if strings.Contains(named[0], "default") {
			d.Defines = append(d.Defines, Anything)
		}
		describeValue(d, code, strings.HasPrefix(named[1], "function"))
		return []*Decl{d}
	case scriptVariables().MatchString(code):
		return scriptDeclarators(s)
	case scriptExport().MatchString(code):
		name := scriptExport().FindStringSubmatch(code)[1]
		d := s.decl(Helper, "exports."+name)
		d.Defines = withMembers(name)
		describeValue(d, code, scriptFunction().MatchString(code))
		return []*Decl{d}
	case scriptExports().MatchString(code):
		d := s.decl(Setup, squeeze(scriptExports().FindString(code)))
		d.Offers = withMembers(word().FindAllString(code, -1)...)
		return []*Decl{d}
	case scriptHasTests().MatchString(code):
		// A loop or a condition around tests.
		return []*Decl{s.decl(Test, squeeze(firstLine(s.text())))}
	}
	key := strings.NewReplacer(`"`, "'", ";", "").Replace(squeeze(s.text()))
	d := s.decl(Setup, key)
	d.First = key == "'usestrict'" || strings.HasPrefix(key, "#!")
	return []*Decl{d}
}

// describeValue notes how a function is called, or which members another value has.
func describeValue(d *Decl, code string, isFunction bool) {
	if isFunction {
		d.Signature = parameters(code)
	}
	for _, name := range submatches(scriptMember(), code) {
		d.Offers = append(d.Offers, "."+name)
	}
}

// scriptCall reads a call of describe, it or their like.
func scriptCall(s statement) *Decl {
	title := scriptTitle(s)
	d := s.decl(Test, "test "+title)
	if title == "" {
		d.Keys = []string{squeeze(firstLine(s.text()))}
	}
	// Of a title with blanks to fill in, the longest piece will be in the runner's output.
	pieces := titleBlank().Split(title, -1)
	d.Title = strings.TrimSpace(slices.MaxFunc(pieces, func(a, b string) int { return len(a) - len(b) }))
	if from, to, ok := s.lastBlock(); ok && scriptGroup().MatchString(s.code()) {
		return s.open(d, from, to, scriptDecls)
	}
	return d
}

// scriptTitle returns the first string that starts a list of arguments outside all brackets.
func scriptTitle(s statement) string {
	code := s.code()
	depth := 0
	for i := range len(code) {
		if code[i] == '(' && depth == 0 {
			rest := strings.TrimLeft(code[i+1:], " \t\n")
			if strings.HasPrefix(rest, `"`) {
				start := len(code) - len(rest) + 1
				return s.text()[start : start+max(0, strings.IndexByte(rest[1:], '"'))]
			}
		}
		depth += depthChange(code[i : i+1])
	}
	return ""
}

// scriptImports makes a declaration of each name that an import binds.
func scriptImports(s statement) []*Decl {
	at := scriptImport().FindStringSubmatchIndex(s.code())
	opening := s.code()[at[2]:at[3]]
	clause := s.code()[at[4]:at[5]]
	from := strings.TrimSpace(s.text()[at[5]:])
	var decls []*Decl
	add := func(item, written string) {
		words := word().FindAllString(item, -1)
		if len(words) > 0 {
			d := s.part(Import, words[len(words)-1], opening+written+" "+from)
			d.Uses = []string{"." + words[0]}
			decls = append(decls, d)
		}
	}
	for _, piece := range splitOutside(clause, clause) {
		list, braced := strings.CutPrefix(piece, "{")
		if !braced {
			add(piece, piece)
			continue
		}
		for item := range strings.SplitSeq(strings.TrimSuffix(list, "}"), ",") {
			add(item, "{ "+strings.TrimSpace(item)+" }")
		}
	}
	return decls
}

// scriptDeclarators makes a declaration of each variable in a statement, and of each
// name that is picked out of a required module.
func scriptDeclarators(s statement) []*Decl {
	keyword := scriptVariables().FindStringSubmatch(s.code())[1]
	pieces := splitOutside(s.text()[len(keyword):], s.code()[len(keyword):])
	// A comma may also be in a type, as in Map<string, number>.
	if strings.Contains(firstLine(s.code()), "<") {
		pieces = []string{strings.TrimSpace(s.text()[len(keyword):])}
	}
	var decls []*Decl
	for _, piece := range pieces {
		piece = strings.TrimSuffix(piece, ";")
		code := mask(JavaScript, piece)
		if required := scriptRequired().FindStringSubmatchIndex(code); required != nil {
			decls = append(decls, requiredNames(s, keyword, code[required[2]:required[3]], piece[required[4]:])...)
			continue
		}
		targets, _, _ := strings.Cut(code, "=")
		names := word().FindAllString(targets, -1)
		if len(names) == 0 {
			continue
		}
		if code[0] != '{' && code[0] != '[' {
			names = names[:1] // The rest is a type.
		}
		d := s.part(Helper, names[0], keyword+" "+piece+";")
		if len(pieces) == 1 {
			d = s.decl(Helper, names[0])
		}
		d.Keys = slices.Clone(names)
		d.Defines = withMembers(names...)
		describeValue(d, code, scriptFunction().MatchString(code))
		if strings.Contains(firstLine(code), "require(") {
			d.Kind = Import
			d.Defines = names
		}
		decls = append(decls, d)
	}
	return decls
}

func requiredNames(s statement, keyword, list, value string) []*Decl {
	var decls []*Decl
	for item := range strings.SplitSeq(list, ",") {
		if words := word().FindAllString(item, -1); len(words) > 0 {
			d := s.part(Import, words[len(words)-1], keyword+" { "+strings.TrimSpace(item)+" }"+value+";")
			d.Uses = append(d.Uses, "."+words[0])
			decls = append(decls, d)
		}
	}
	return decls
}
