package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// viewers pass their input on as it is, or its start or its end.
var viewers = []string{"cat", "head", "tail", "tee"}

// Unpiped returns a script without the viewers that its last command is piped into, whose exit
// code would stand for that command's. It returns any other script as it is.
func Unpiped(script string) string {
	file, err := parse(script)
	if err != nil || len(file.Stmts) == 0 {
		return script
	}
	last := file.Stmts[len(file.Stmts)-1]
	for {
		pair, isPair := last.Cmd.(*syntax.BinaryCmd)
		switch {
		case !isPair || last.Negated || last.Background:
			return script
		case pair.Op == syntax.AndStmt:
			last = pair.Y
		case pair.Op != syntax.OrStmt && isViewer(pair.Y):
			return Unpiped(script[:pair.X.End().Offset()] + script[pair.End().Offset():])
		default:
			return script
		}
	}
}

func isViewer(stmt *syntax.Stmt) bool {
	call, isCall := stmt.Cmd.(*syntax.CallExpr)
	return isCall && len(call.Args) > 0 && slices.Contains(viewers, Name(call.Args[0].Lit()))
}
