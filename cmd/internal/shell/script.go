package shell

import (
	"os"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// maxWord bounds a word, as each assignment may double it.
const maxWord = 4096

func parse(script string) (*syntax.File, error) {
	return syntax.NewParser().Parse(strings.NewReader(script), "")
}

// variables holds those whose values are known.
type variables map[string]string

// atStart returns what is the same for the user and in a probe.
func atStart() variables {
	home, err := os.UserHomeDir()
	if err != nil {
		return variables{}
	}
	return variables{"HOME": home}
}

// fields returns the words that w becomes, or one empty word if that is not known.
func (v variables) fields(w *syntax.Word) []string {
	known := true
	syntax.Walk(w, func(node syntax.Node) bool {
		switch n := node.(type) {
		case nil, *syntax.Word, *syntax.SglQuoted, *syntax.DblQuoted:
		case *syntax.Lit:
			// A sequence in braces may stand for any number of words.
			known = known && (!strings.Contains(n.Value, "{") || !strings.Contains(n.Value, ".."))
		case *syntax.ParamExp:
			hasDefault := n.Exp != nil && (n.Exp.Op == syntax.DefaultUnset || n.Exp.Op == syntax.DefaultUnsetOrNull)
			isSimple := n.Param != nil && n.Repl == nil && n.Slice == nil && n.Index == nil && !n.Excl
			known = known && isSimple && (hasDefault || v[n.Param.Value] != "")
		default:
			known = false
		}
		return known
	})
	if !known {
		return []string{""}
	}
	fields, err := expand.Fields(&expand.Config{Env: expand.FuncEnviron(func(name string) string { return v[name] })}, w)
	if err != nil || len(fields) == 0 || len(strings.Join(fields, " ")) > maxWord {
		return []string{""}
	}
	return fields
}

// word returns the one word that w becomes, or "".
func (v variables) word(w *syntax.Word) string {
	if fields := v.fields(w); len(fields) == 1 {
		return fields[0]
	}
	return ""
}

// A scriptReader goes through a script in order, as if every branch were taken.
type scriptReader struct {
	dir   string
	known variables
	calls []Call
}

// InScript returns the calls of a shell script. One that does not parse counts as a call
// of an unknown program. A line that only sets variables is a call of ":".
func InScript(script, dir string) []Call {
	file, err := parse(script)
	if err != nil {
		return []Call{{Words: []string{""}, Dir: dir}}
	}
	r := &scriptReader{dir: dir, known: atStart()}
	syntax.Walk(file, r.visit)
	return r.calls
}

func (r *scriptReader) visit(node syntax.Node) bool {
	switch n := node.(type) {
	case *syntax.Subshell:
		r.apart(n.Stmts)
		return false
	case *syntax.CmdSubst:
		r.apart(n.Stmts)
		return false
	case *syntax.Stmt:
		r.statement(n)
	}
	return true
}

// apart reads statements whose cd ends with them.
func (r *scriptReader) apart(statements []*syntax.Stmt) {
	outer := r.dir
	for _, statement := range statements {
		syntax.Walk(statement, r.visit)
	}
	r.dir = outer
}

func (r *scriptReader) statement(n *syntax.Stmt) {
	c := Call{Dir: r.dir}
	for _, redirect := range n.Redirs {
		switch redirect.Op {
		case syntax.RdrIn:
			c.Reads = append(c.Reads, r.known.word(redirect.Word))
		case syntax.RdrOut, syntax.AppOut:
			c.Writes = append(c.Writes, r.known.word(redirect.Word))
		}
	}
	var assigns []*syntax.Assign
	switch command := n.Cmd.(type) {
	case *syntax.DeclClause:
		assigns = command.Args
	case *syntax.CallExpr:
		assigns = command.Assigns
		for _, arg := range command.Args {
			c.Words = append(c.Words, r.known.fields(arg)...)
		}
	}
	for _, a := range assigns {
		if a.Name == nil || a.Value == nil {
			continue
		}
		value := strings.Join(r.known.fields(a.Value), " ")
		c.Before = append(c.Before, a.Name.Value+"="+value)
		if c.Words == nil {
			r.known[a.Name.Value] = value
		}
	}
	if c.Words == nil && len(c.Before)+len(c.Reads) > 0 {
		c.Words = []string{":"}
	}
	r.calls = append(r.calls, c.open()...)
	if len(c.Words) == 2 && c.Words[0] == "cd" {
		r.dir = c.Resolve("", c.Words[1])
	}
}
