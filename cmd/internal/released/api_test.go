package released

import (
	"bytes"
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"strings"
	"testing"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/txtar"

	// Importing them makes go test run this again when they change.
	_ "github.com/git-culprit/git-culprit/bisect"
	_ "github.com/git-culprit/git-culprit/state"
	_ "github.com/git-culprit/git-culprit/worktree"
)

var pin = flag.Bool("pin", false, "make today's API the released one")

const (
	module  = "github.com/git-culprit/git-culprit"
	apiFile = "testdata/api.txtar"
)

// public lists the packages that other programs import, each after those it uses.
var public = []string{"bisect", "state", "worktree/git", "worktree"}

func TestReleasedAPIOnlyGrows(t *testing.T) {
	today := load(t)
	if *pin {
		if err := os.WriteFile(apiFile, declareAll(t, today), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for _, change := range breaks(t, readAPI(t), today) {
		t.Errorf("a program written against the release would break: %s", change)
	}
}

// Each case pretends that the release had something that today's code has not.
func TestBreaksAreNoticed(t *testing.T) {
	today := load(t)
	for want, edit := range map[string][2]string{
		"Gone: removed":     {"func NewStore(", "func Gone()\nfunc NewStore("},
		"NewStore: changed": {"func NewStore(", "func NewStore(extra int, "},
		"End.Gone: removed": {"type End struct {", "type End struct {\nGone int"},
	} {
		api := bytes.Replace(readAPI(t), []byte(edit[0]), []byte(edit[1]), 1)
		if got := strings.Join(breaks(t, api, today), "\n"); !strings.Contains(got, want) {
			t.Errorf("want %q among the breaks, got:\n%s", want, got)
		}
	}
}

func readAPI(t *testing.T) []byte {
	t.Helper()
	api, err := os.ReadFile(apiFile)
	if err != nil {
		t.Fatal(err)
	}
	return api
}

// byPath holds packages by their import path.
type byPath map[string]*types.Package

func (all byPath) Import(path string) (*types.Package, error) { return all[path], nil }

// load returns today's public packages, and the standard ones that the release names.
func load(t *testing.T) byPath {
	t.Helper()
	paths := []string{"context", "io", "os", "time"}
	for _, name := range public {
		paths = append(paths, module+"/"+name)
	}
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes}, paths...)
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatalf("load the packages: %v", err)
	}
	all := byPath{}
	for _, p := range loaded {
		all[p.PkgPath] = p.Types
		for _, imported := range p.Types.Imports() {
			all[imported.Path()] = imported
		}
	}
	return all
}

// breaks returns the incompatible changes from the declarations in api to today.
func breaks(t *testing.T, api []byte, today byPath) []string {
	t.Helper()
	known := byPath{}
	for path, p := range today {
		known[path] = p
	}
	before := &apidiff.Module{Path: module}
	after := &apidiff.Module{Path: module}
	positions := token.NewFileSet()
	for _, file := range txtar.Parse(api).Files {
		path := module + "/" + file.Name
		syntax, err := parser.ParseFile(positions, file.Name, file.Data, 0)
		if err != nil {
			t.Fatal(err)
		}
		checker := types.Config{Importer: known, IgnoreFuncBodies: true}
		known[path], err = checker.Check(path, positions, []*ast.File{syntax}, nil)
		if err != nil {
			t.Fatal(err)
		}
		before.Packages = append(before.Packages, known[path])
		after.Packages = append(after.Packages, today[path])
	}
	var found []string
	for _, change := range apidiff.ModuleChanges(before, after).Changes {
		if !change.Compatible {
			found = append(found, change.Message)
		}
	}
	return found
}
