package outline

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
)

var goTestName = expression(`^(Test|Benchmark|Fuzz|Example)($|[^a-z])`)

// A goSource is a parsed Go file.
type goSource struct {
	text   string
	syntax *ast.File
	// outer holds the identifiers that refer to something outside their declaration.
	outer map[*ast.Ident]bool
}

func readGo(text string) (*goSource, error) {
	syntax, err := parser.ParseFile(token.NewFileSet(), "", text, parser.ParseComments)
	if err != nil {
		return nil, ErrUnreadable
	}
	src := &goSource{text: text, syntax: syntax, outer: map[*ast.Ident]bool{}}
	// Scopes are all that is needed, and types would take the whole package.
	unresolved, scope := syntax.Unresolved, syntax.Scope
	for _, name := range unresolved {
		src.outer[name] = true
	}
	ast.Inspect(syntax, func(node ast.Node) bool {
		if name, ok := node.(*ast.Ident); ok && name.Obj != nil && name.Obj == scope.Lookup(name.Name) {
			src.outer[name] = true
		}
		return true
	})
	return src, nil
}

func (src *goSource) offset(pos token.Pos) int { return int(pos - src.syntax.FileStart) }

// lines returns the whole lines that a node and its comment are on.
func (src *goSource) lines(node ast.Node, doc *ast.CommentGroup) (start, end int) {
	start = src.offset(node.Pos())
	if doc != nil {
		start = src.offset(doc.Pos())
	}
	end = src.offset(node.End())
	rest, _, _ := strings.Cut(src.text[end:], "\n")
	return start - len(indentBefore(src.text, start)), min(end+len(rest)+1, len(src.text))
}

func parseGo(file *File, text string) error {
	src, err := readGo(text)
	if err != nil {
		return err
	}
	file.Package = src.syntax.Name.Name
	_, headEnd := src.lines(src.syntax.Name, nil)
	file.Root.Head = text[:headEnd]
	file.Root.Children = src.imports()
	for _, node := range src.syntax.Decls {
		switch node := node.(type) {
		case *ast.FuncDecl:
			file.Root.Children = append(file.Root.Children, src.function(node))
		case *ast.GenDecl:
			if node.Tok != token.IMPORT {
				file.Root.Children = append(file.Root.Children, src.values(node))
			}
		}
	}
	return nil
}

func (src *goSource) decl(node ast.Node, doc *ast.CommentGroup, names ...string) *Decl {
	d := &Decl{Gap: "\n", Uses: []string{Anything}}
	d.Start, d.End = src.lines(node, doc)
	d.Text = src.text[d.Start:d.End]
	for _, name := range names {
		if name == "_" {
			continue
		}
		d.Keys = append(d.Keys, name)
		d.Defines = append(d.Defines, name)
		if ast.IsExported(name) && !strings.HasSuffix(src.syntax.Name.Name, "_test") {
			d.Defines = append(d.Defines, "."+name)
		}
	}
	if len(d.Keys) == 0 {
		d.Keys = []string{squeeze(firstLine(src.text[src.offset(node.Pos()):]))}
	}
	ast.Inspect(node, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Ident:
			if src.outer[node] {
				d.Uses = append(d.Uses, node.Name)
			}
		case *ast.SelectorExpr:
			d.Uses = append(d.Uses, "."+node.Sel.Name)
		case *ast.KeyValueExpr:
			// Without types, a field cannot be told from a constant that is a map's key.
			if key, ok := node.Key.(*ast.Ident); ok {
				d.Uses = append(d.Uses, withMembers(key.Name)...)
			}
		}
		return true
	})
	slices.Sort(d.Uses)
	d.Uses = slices.Compact(d.Uses)
	return d
}

func (src *goSource) function(node *ast.FuncDecl) *Decl {
	name := node.Name.Name
	d := src.decl(node, node.Doc, name)
	d.Title = name
	d.Signature = fieldTypes(node.Type.Params) + "->" + fieldTypes(node.Type.Results)
	if node.Recv != nil && len(node.Recv.List) > 0 {
		d.Owner = word().FindString(types.ExprString(node.Recv.List[0].Type))
		d.Keys = []string{d.Owner + "." + name}
		d.Defines = []string{"." + name}
	}
	switch {
	case d.Owner == "" && (name == "init" || name == "TestMain"):
		d.Kind = Setup
		d.Defines = nil
		d.Offers = assigned(mask(Go, d.Text))
	case goTestName().MatchString(name):
		d.Kind = Test
	}
	return d
}

func fieldTypes(fields *ast.FieldList) string {
	if fields == nil {
		return ""
	}
	var list strings.Builder
	for _, field := range fields.List {
		list.WriteString(strings.Repeat(types.ExprString(field.Type)+",", max(1, len(field.Names))))
	}
	return list.String()
}

// values reads a declaration of types, constants or variables.
func (src *goSource) values(node *ast.GenDecl) *Decl {
	var names, fields []string
	for _, spec := range node.Specs {
		switch spec := spec.(type) {
		case *ast.ValueSpec:
			for _, name := range spec.Names {
				names = append(names, name.Name)
			}
		case *ast.TypeSpec:
			names = append(names, spec.Name.Name)
			ast.Inspect(spec.Type, func(node ast.Node) bool {
				if field, ok := node.(*ast.Field); ok {
					for _, name := range field.Names {
						fields = append(fields, "."+name.Name)
					}
				}
				return true
			})
		}
	}
	d := src.decl(node, node.Doc, names...)
	d.Offers = fields
	return d
}

// qualifiers lists the names before a dot that the file does not declare.
func (src *goSource) qualifiers() []string {
	var names []string
	ast.Inspect(src.syntax, func(node ast.Node) bool {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if name, ok := selector.X.(*ast.Ident); ok && name.Obj == nil && !slices.Contains(names, name.Name) {
				names = append(names, name.Name)
			}
		}
		return true
	})
	return names
}

func (src *goSource) imports() []*Decl {
	qualifiers := src.qualifiers()
	var decls []*Decl
	for _, spec := range src.syntax.Imports {
		path, _ := strconv.Unquote(spec.Path.Value)
		name := packageName(path, qualifiers)
		if spec.Name != nil {
			name = spec.Name.Name
		}
		start := src.offset(spec.Pos())
		end := src.offset(spec.End())
		d := &Decl{
			Kind: Import, Keys: []string{"import " + name}, Title: name, Defines: []string{name}, Modules: []string{path},
			Text: "import " + src.text[start:end] + "\n", Shared: true, Start: start, End: end,
		}
		if name == "_" || name == "." {
			d.Keys = []string{"import " + path}
			d.Defines = []string{Anything}
		}
		decls = append(decls, d)
	}
	return decls
}

var majorVersion = expression(`[/.]v[0-9]+$`)

// packageName guesses which of a file's qualifiers an import path stands for.
func packageName(path string, qualifiers []string) string {
	last := func(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }
	if slices.Contains(qualifiers, last(path)) {
		return last(path)
	}
	// As in gopkg.in/yaml.v3, go-runewidth and go.uuid.
	base := last(majorVersion().ReplaceAllString(path, ""))
	guesses := append(word().FindAllString(base, -1), strings.ReplaceAll(base, "-", ""))
	for _, name := range slices.Backward(guesses) {
		if slices.Contains(qualifiers, name) {
			return name
		}
	}
	return base
}

// TidyImports makes the imports of an edited Go file fit its code, as the compiler
// demands. It drops those that the edit left unused, and adds what is missing from the
// imports of another file. The file was original before the edit.
func TidyImports(edited, original string, others []*Decl) (string, error) {
	src, err := readGo(edited)
	if err != nil {
		return "", err
	}
	var usedBefore []string
	if before, err := readGo(original); err == nil {
		usedBefore = before.qualifiers()
	}
	used := src.qualifiers()
	var have []string
	for _, d := range slices.Backward(src.imports()) {
		have = append(have, d.Keys[0])
		if slices.Contains(usedBefore, d.Title) && !slices.Contains(used, d.Title) {
			edited = edited[:d.Start] + "_ " + strconv.Quote(d.Modules[0]) + edited[d.End:]
		}
	}
	var added strings.Builder
	for _, d := range others {
		needed := slices.Contains(used, d.Title) || d.Defines[0] == Anything
		if needed && !slices.Contains(have, d.Keys[0]) {
			added.WriteString(d.Text)
		}
	}
	if added.Len() == 0 {
		return edited, nil
	}
	_, headEnd := src.lines(src.syntax.Name, nil)
	return edited[:headEnd] + "\n" + added.String() + edited[headEnd:], nil
}
