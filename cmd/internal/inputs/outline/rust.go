package outline

import (
	"slices"
	"strings"
)

var (
	rustVisibility = expression(`^pub(\s*\([^)]*\))?\s+`)
	rustItem       = expression(`^(?:(?:const|async|unsafe|extern(?:\s*"\x01*")?)\s+)*` +
		`(fn|struct|enum|union|trait|type|const|static(?:\s+mut)?|mod|crate|macro_rules\s*!)\s*\b(` + namePattern + `)`)
	rustImpl = expression(`^(?:unsafe\s+)?impl\b(?:\s*<[^{]*?>\s)?` +
		`(?:[^{]*\sfor\s)?[\s&]*(` + namePattern + `)`)
	rustMacroCall = expression(`^[\w:]+\s*!`)
	rustStatic    = expression(`\bstatic\s+(?:ref\s+)?(` + namePattern + `)\s*:`)
	rustMember    = expression(`(?m)(?:\bfn\s+|^\s*(?:pub\s+)?)(` + namePattern + `)\s*[(:<,{]`)
	rustOnlyTests = expression(`#\[cfg\((test|all\((test,[^\]]*|[^()\]]*,test(,[^\]]*)?)\))\)\]`)
	rustIsTest    = expression(`#\[(\w+::)*(test|rstest|test_case|quickcheck|\w+_test)[\](]`)
)

func rustDecls(s statement, group *Decl) []*Decl {
	code := s.code()
	item := afterAttributes(code)
	attributes := squeeze(code[:item])
	forTests := rustOnlyTests().MatchString(attributes) || rustIsTest().MatchString(attributes)
	isProduct := group.Product && !forTests
	item += len(rustVisibility().FindString(code[item:]))

	var decls []*Decl
	if strings.HasPrefix(code[item:], "use ") {
		decls = rustUses(s, item)
	} else {
		decls = []*Decl{rustDecl(s, code[item:], rustIsTest().MatchString(attributes), isProduct)}
	}
	for _, d := range decls {
		d.Product = isProduct
	}
	return decls
}

// afterAttributes returns where an item begins in its code.
func afterAttributes(code string) int {
	at := 0
	for strings.HasPrefix(code[at:], "#[") {
		at++
		for depth := 0; at < len(code); {
			depth += depthChange(code[at : at+1])
			at++
			if depth == 0 {
				break
			}
		}
		at = len(code) - len(strings.TrimLeft(code[at:], " \t\n"))
	}
	return at
}

// rustDecl reads an item. Its code is given without attributes and visibility.
func rustDecl(s statement, code string, isTest, isProduct bool) *Decl {
	header, _, hasBody := strings.Cut(code, "{")
	if impl := rustImpl().FindStringSubmatch(code); impl != nil {
		d := s.decl(Helper, squeeze(header))
		d.Defines = []string{impl[1]}
		d.Offers = rustMembers(code)
		return d
	}
	item := rustItem().FindStringSubmatch(code)
	if item == nil {
		return rustOther(s, code)
	}
	keyword := item[1]
	name := item[2]
	d := s.decl(Helper, keyword+" "+name)
	d.Title = name
	d.Defines = withMembers(name)
	d.Product = isProduct
	switch {
	case isTest:
		d.Kind = Test
	case keyword == "fn":
		d.Signature = strings.ReplaceAll(squeeze(header), ",)", ")")
	case keyword == "crate":
		d.Kind = Import
		d.Defines = []string{Anything}
	case keyword == "mod" && !hasBody:
		d.Kind = Import
		d.Modules = []string{name}
		if strings.Contains(s.code(), "macro_use") {
			d.Defines = append(d.Defines, Anything)
		}
	case keyword == "mod":
		if from, to, ok := s.lastBlock(); ok {
			return s.open(d, from, to, rustDecls)
		}
		if rustIsTest().MatchString(code) {
			d.Kind = Test
		}
	default:
		d.Offers = rustMembers(code)
	}
	return d
}

// rustOther reads an attribute of the whole module, or a macro that makes statics or tests.
func rustOther(s statement, code string) *Decl {
	d := s.decl(Setup, squeeze(s.text()))
	d.First = strings.HasPrefix(code, "#!")
	call := rustMacroCall().FindString(code)
	if statics := submatches(rustStatic(), code); len(statics) > 0 {
		d.Kind = Helper
		d.Keys = statics
		d.Defines = withMembers(statics...)
	} else if call != "" {
		d.Kind = Test
		d.Keys = []string{squeeze(firstLine(code)) + word().FindString(code[len(call):])}
	}
	return d
}

func rustMembers(code string) []string {
	_, body, _ := strings.Cut(code, "{")
	return withMembers(submatches(rustMember(), body)...)
}

// rustUses makes a declaration of each name that a use brings in.
func rustUses(s statement, item int) []*Decl {
	tree := strings.TrimSuffix(strings.TrimSpace(s.code()[item+len("use "):]), ";")
	var decls []*Decl
	for _, leaf := range useLeaves("", tree) {
		segments := strings.FieldsFunc(leaf, func(r rune) bool { return r == ':' || r == ' ' })
		if len(segments) == 0 {
			continue
		}
		name := segments[len(segments)-1]
		d := s.part(Import, name, s.text()[:item]+"use "+leaf+";")
		if name == Anything || name == "_" {
			d.Keys = []string{leaf}
			d.Defines = []string{Anything}
		}
		// A trait is used without being named. An import from the standard library is
		// never missing, and one that nothing names must be a trait.
		mentions := slices.DeleteFunc(word().FindAllString(s.file.code, -1), func(other string) bool { return other != name })
		if segments[0] == "std" || segments[0] == "core" || len(mentions) == 1 {
			d.Defines = append(d.Defines, Anything)
		}
		decls = append(decls, d)
	}
	return decls
}

// useLeaves spells out a tree of paths: a::{b, c::d} is a::b and a::c::d.
func useLeaves(prefix, tree string) []string {
	tree = strings.TrimSpace(tree)
	stem, list, branches := strings.Cut(tree, "{")
	if !branches {
		return []string{strings.TrimSuffix(prefix+tree, "::self")}
	}
	list = strings.TrimSuffix(list, "}")
	var leaves []string
	for _, branch := range splitOutside(list, list) {
		leaves = append(leaves, useLeaves(prefix+stem, branch)...)
	}
	return leaves
}
