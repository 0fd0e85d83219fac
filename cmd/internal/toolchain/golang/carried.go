package golang

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"regexp"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
)

// fitCarried is [toolchain.Tests].Fit.
func fitCarried(c toolchain.Carried) string {
	if path.Ext(c.Name) != ".go" {
		return c.Source
	}
	source := keepUsed(c.Source, c.LeftOut)
	today, former := moduleOf(c.Name, c.Today), moduleOf(c.Name, c.Old)
	if today == "" || former == "" || today == former {
		return source
	}
	ownImport := regexp.MustCompile(`(?m)^(\s*(?:import )?(?:[\w.]+ )?")` + regexp.QuoteMeta(today) + `(["/])`)
	return ownImport.ReplaceAllString(source, "${1}"+former+"${2}")
}

// keepUsed adds a use of each variable that some lines which were left out speak of, as Go
// refuses one that has none. No line moves.
func keepUsed(source, leftOut string) string {
	file, err := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution)
	if err != nil {
		return source
	}
	uses := map[token.Pos]string{}
	for node := range ast.Preorder(file) {
		if block, isBlock := node.(*ast.BlockStmt); isBlock {
			for _, statement := range block.List {
				for _, name := range declaredBy(statement) {
					if name != "_" && text.Mentions(leftOut, name) {
						uses[statement.End()-file.FileStart] += "; _ = " + name
					}
				}
			}
		}
	}
	var kept strings.Builder
	for i := range len(source) {
		kept.WriteString(uses[token.Pos(i)] + source[i:i+1])
	}
	return kept.String()
}

func declaredBy(statement ast.Stmt) (names []string) {
	assignment, isAssignment := statement.(*ast.AssignStmt)
	if !isAssignment || assignment.Tok != token.DEFINE {
		return nil
	}
	for _, target := range assignment.Lhs {
		if name, isName := target.(*ast.Ident); isName {
			names = append(names, name.Name)
		}
	}
	return names
}
