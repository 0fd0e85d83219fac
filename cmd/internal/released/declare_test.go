package released

import (
	"fmt"
	"go/format"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

// unnamedResult matches the name that the compiler gives to a result that has none.
var unnamedResult = regexp.MustCompile(`#\w+ `)

// declareAll writes the API as Go declarations. Unlike the compiler's export data,
// those can be reviewed, and any later version of Go reads them.
func declareAll(t *testing.T, all byPath) []byte {
	t.Helper()
	archive := txtar.Archive{Comment: []byte("The exported API of the last release. Only -pin writes this file.\n")}
	for _, name := range public {
		d := declarer{pkg: all[module+"/"+name], imports: map[string]bool{}}
		source, err := format.Source(unnamedResult.ReplaceAll(d.source(), nil))
		if err != nil {
			t.Fatal(err)
		}
		archive.Files = append(archive.Files, txtar.File{Name: name, Data: source})
	}
	return txtar.Format(&archive)
}

// A declarer writes one package's exported declarations.
type declarer struct {
	pkg     *types.Package
	imports map[string]bool
}

func (d declarer) source() []byte {
	var declarations []string
	for _, name := range d.pkg.Scope().Names() {
		if object := d.pkg.Scope().Lookup(name); object.Exported() {
			declarations = append(declarations, d.declare(object))
		}
	}
	lines := []string{"package " + d.pkg.Name()}
	for _, path := range slices.Sorted(maps.Keys(d.imports)) {
		lines = append(lines, fmt.Sprintf("import %q", path))
	}
	return []byte(strings.Join(append(lines, declarations...), "\n"))
}

func (d declarer) qualify(p *types.Package) string {
	if p == d.pkg {
		return ""
	}
	d.imports[p.Path()] = true
	return p.Name()
}

func (d declarer) name(t types.Type) string { return types.TypeString(t, d.qualify) }

func (d declarer) declare(object types.Object) string {
	if constant, ok := object.(*types.Const); ok {
		kind := d.name(constant.Type())
		value := constant.Val().ExactString()
		if strings.Contains(kind, "float") {
			value = "1.0 * " + value // It is written as a fraction of integers.
		}
		if strings.HasPrefix(kind, "untyped") {
			kind = ""
		}
		return fmt.Sprintf("const %s %s = %s", constant.Name(), kind, value)
	}
	_, isType := object.(*types.TypeName)
	named, isNamed := object.Type().(*types.Named)
	if !isType || !isNamed {
		return types.ObjectString(object, d.qualify)
	}
	lines := []string{"type " + object.Name() + " " + d.underlying(named.Underlying())}
	for method := range types.NewMethodSet(types.NewPointer(named)).Methods() {
		if !method.Obj().Exported() {
			continue
		}
		receiver := "*" + object.Name()
		if types.NewMethodSet(named).Lookup(d.pkg, method.Obj().Name()) != nil {
			receiver = object.Name()
		}
		signature := strings.TrimPrefix(d.name(method.Obj().Type()), "func")
		lines = append(lines, fmt.Sprintf("func (%s) %s%s", receiver, method.Obj().Name(), signature))
	}
	return strings.Join(lines, "\n")
}

// underlying keeps one fact about a struct's unexported fields: whether they let it be
// compared.
func (d declarer) underlying(t types.Type) string {
	structure, ok := t.(*types.Struct)
	if !ok {
		return d.name(t)
	}
	lines := []string{"struct {"}
	canCompare := true
	for field := range structure.Fields() {
		switch {
		case !field.Exported():
			canCompare = canCompare && types.Comparable(field.Type())
		case field.Embedded():
			lines = append(lines, d.name(field.Type()))
		default:
			lines = append(lines, field.Name()+" "+d.name(field.Type()))
		}
	}
	if !canCompare {
		lines = append(lines, "_ [0]func()")
	}
	return strings.Join(append(lines, "}"), "\n")
}
