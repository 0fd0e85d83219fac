// Package outline takes a source file apart into its tests, the groups that hold
// them, and the helpers and imports that they use. It reads Go, Python, JavaScript,
// TypeScript and Rust.
//
// Go is parsed. The others are cut into statements by brackets and indentation, and
// names are matched as words. That can find a use too many, which costs a helper that
// is carried for nothing.
package outline

import (
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"
)

// ErrUnreadable is returned for a file in another language, or with broken syntax.
var ErrUnreadable = errors.New("the file cannot be outlined")

// A Language is one that can be outlined, or None.
type Language int

// The languages. JavaScript includes TypeScript.
const (
	None Language = iota
	Go
	Python
	JavaScript
	Rust
)

var scriptExtensions = []string{".js", ".ts", ".mjs", ".cjs", ".jsx", ".tsx", ".mts", ".cts"}

// LanguageOf goes by a file's extension.
func LanguageOf(name string) Language {
	switch extension := strings.ToLower(path.Ext(name)); {
	case extension == ".go":
		return Go
	case extension == ".py":
		return Python
	case extension == ".rs":
		return Rust
	case slices.Contains(scriptExtensions, extension):
		return JavaScript
	}
	return None
}

// A Kind is the part that a declaration plays for tests.
type Kind int

// The kinds.
const (
	// A Helper, like an Import, matters to the code that names it.
	Helper Kind = iota
	Import
	// Setup matters to all tests in its group: a hook, or a statement with a side effect.
	Setup
	Test
	// A Group is a file, a describe block, a class of tests or a module.
	Group
)

// Anything is among the names that every declaration uses. An import that does its
// work without being named, such as one with a star, defines it.
const Anything = "*"

// A Decl is a declaration or a statement.
//
// In lists of names, one with a dot in front is a member: a field, a method, a keyword
// argument, or a name that is reached through its module.
type Decl struct {
	Kind Kind
	// Keys tell it from its siblings, and find it in another version of the file.
	Keys []string
	// Title is what a test runner calls a test or a group. It is empty if only a run can tell.
	Title string
	// Defines lists the names that stand for it, and Uses those that it refers to.
	Defines, Uses []string
	// Offers lists what it provides beside its own name: fields, or variables that it sets.
	Offers []string
	// Signature changes if a function has to be called in another way.
	Signature string
	// Owner is the type of a method.
	Owner string
	// Modules lists what it imports, as the language spells that.
	Modules []string

	// Start and End enclose its lines in the file, with the comments above them.
	Start, End int
	// Text is its source, and Gap the blank lines before it.
	Text, Gap string
	// Shared says that those lines declare other names too. Text then has only this one.
	Shared bool
	// First says that it has to stay at the top of its file.
	First bool
	// Product marks code that is part of the program, in a file that has tests too.
	Product bool

	// A group is Head, then Children with the given Indent, then Tail.
	Head, Tail, Indent string
	Children           []*Decl
	Parent             *Decl
}

// A File is an outlined source file.
type File struct {
	Language Language
	// Package is the name in a Go file's package clause.
	Package string
	Root    *Decl
}

// Parse outlines a source whose lines all end in a bare newline. With mixed set, it is
// product code but for what is marked as being for tests.
func Parse(name, source string, mixed bool) (*File, error) {
	file := &File{Language: LanguageOf(name), Root: &Decl{Kind: Group, Text: source, End: len(source), Product: mixed}}
	var err error
	switch file.Language {
	case Go:
		err = parseGo(file, source)
	case Python:
		err = parseStatements(file, source, pythonDecls)
	case JavaScript:
		err = parseStatements(file, source, scriptDecls)
	case Rust:
		err = parseStatements(file, source, rustDecls)
	case None:
		err = ErrUnreadable
	}
	if err != nil {
		return nil, err
	}
	adopt(file.Root)
	return file, nil
}

// adopt links children to their parents, and numbers siblings that share a key.
func adopt(group *Decl) {
	seen := map[string]int{}
	for _, child := range group.Children {
		child.Parent = group
		for i, key := range child.Keys {
			seen[key]++
			if seen[key] > 1 {
				child.Keys[i] = key + " #" + strconv.Itoa(seen[key])
			}
		}
		adopt(child)
	}
}

// All lists what is in a group, at any depth, in the order of the file.
func (d *Decl) All() []*Decl {
	var all []*Decl
	for _, child := range d.Children {
		all = append(append(all, child), child.All()...)
	}
	return all
}

// Find returns the declarations in this file that stand for one from another version
// of it. Only a Go declaration of several names can have more than one.
func (f *File) Find(other *Decl) []*Decl {
	if other.Parent == nil {
		return []*Decl{f.Root}
	}
	var found []*Decl
	for _, group := range f.Find(other.Parent) {
		for _, child := range group.Children {
			sameKey := slices.ContainsFunc(child.Keys, func(key string) bool { return slices.Contains(other.Keys, key) })
			if sameKey && (child.Kind == Group) == (other.Kind == Group) {
				found = append(found, child)
			}
		}
	}
	return found
}

// withMembers adds to each name its form as a member.
func withMembers(names ...string) []string {
	var both []string
	for _, name := range names {
		both = append(both, name, "."+name)
	}
	return both
}

// squeeze drops white space, for a key or a signature that a formatter does not change.
func squeeze(code string) string { return strings.Join(strings.Fields(code), "") }
