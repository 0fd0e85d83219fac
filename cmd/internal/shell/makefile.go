package shell

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/worktree/files"
)

var (
	makeTool       = Named("g?make")
	makeAssignment = regexp.MustCompile(`^(?:export |override )*([\w.-]+)\s*(:{0,3}|[?+!])=\s*(.*)$`)
	makeRule       = regexp.MustCompile(`^([^:=#]+)::?([^=;#]*)(?:;(.*)|#.*)?$`)
	makeInclude    = regexp.MustCompile(`^[-s]?include\s+(.*)`)
	// makeReference matches an innermost one.
	makeReference = regexp.MustCompile(`\$\([^()]*\)|\$\{[^{}]*\}|\$[^({\x00]`)
)

// These bound the work on a Makefile that refers to itself.
const (
	maxExpansions = 10
	maxIncludes   = 20
)

// A Makefile is as much of one as can be read without running it. Both sides of a
// condition count.
type Makefile struct {
	// Dir is where its recipes run.
	Dir string
	// Files holds the Makefile, and then those that it includes. They need not exist.
	Files     []string
	variables map[string]string
	// fixed holds the variables that the command sets.
	fixed map[string]string
	rules []rule
}

type rule struct {
	targets, needs, recipe []string
}

// IsMake reports that a call is one of make.
func IsMake(c Call) bool { return makeTool.MatchString(c.Name()) }

func makeDir(root string, c Call) string {
	dir, _ := c.Option("-C", "--directory")
	return c.Resolve(root, dir)
}

// FileOf returns the file that says what a call does: its Makefile, or else its program.
func FileOf(root string, c Call) string {
	if !IsMake(c) {
		return c.Resolve(root, c.Words[0])
	}
	dir := makeDir(root, c)
	if file, named := c.Option("-f", "--file", "--makefile"); named {
		return Call{Dir: dir}.Resolve("", file)
	}
	for _, name := range []string{"GNUmakefile", "makefile"} {
		if files.Exists(filepath.Join(dir, name)) {
			return filepath.Join(dir, name)
		}
	}
	return filepath.Join(dir, "Makefile")
}

// ReadMakefile reads the one that a call of make uses, and returns the targets that it asks for.
func ReadMakefile(root string, c Call) (m *Makefile, goals []string) {
	m = &Makefile{Dir: makeDir(root, c), fixed: map[string]string{}}
	m.variables = map[string]string{"MAKE": "make", "CC": "cc", "CXX": "c++", "RM": "rm -f", "CURDIR": ".", "HOME": atStart()["HOME"]}
	for i, word := range c.Words[1:] {
		name, value, isVariable := strings.Cut(word, "=")
		switch {
		case strings.HasPrefix(word, "-") || slices.Contains([]string{"-C", "-f", "-I"}, c.Words[i]):
		case isVariable:
			m.fixed[name] = value
		case strings.Trim(word, "0123456789") != "": // A number belongs to -j.
			goals = append(goals, word)
		}
	}
	m.read(FileOf(root, c))
	if len(goals) == 0 {
		goals = m.defaultGoal()
	}
	return m, goals
}

func (m *Makefile) read(file string) {
	m.Files = append(m.Files, file)
	for line := range strings.SplitSeq(strings.ReplaceAll(text.OfFile(file), "\\\n", " "), "\n") {
		if step, isStep := strings.CutPrefix(line, "\t"); isStep && len(m.rules) > 0 {
			last := &m.rules[len(m.rules)-1]
			last.recipe = append(last.recipe, step)
		} else if match := makeAssignment.FindStringSubmatch(strings.TrimSpace(line)); match != nil {
			m.assign(match[1], match[2], match[3])
		} else if match := makeInclude.FindStringSubmatch(line); match != nil {
			for _, name := range strings.Fields(m.expand(match[1])) {
				if len(m.Files) <= maxIncludes {
					m.read(Call{Dir: m.Dir}.Resolve("", name))
				}
			}
		} else if match := makeRule.FindStringSubmatch(m.expand(line)); match != nil {
			m.rules = append(m.rules, rule{strings.Fields(match[1]), strings.Fields(match[2]), []string{match[3]}})
		}
	}
}

func (m *Makefile) assign(name, operator, value string) {
	value, _, _ = strings.Cut(value, "#")
	value = strings.TrimSpace(value)
	old, isSet := m.variables[name]
	switch {
	case operator == "?" && isSet:
	case operator == "!":
		m.variables[name] = "$(shell)"
	case operator == "+":
		m.variables[name] = old + " " + value
	case operator == "" || operator == "?":
		m.variables[name] = value
	default:
		m.variables[name] = strings.ReplaceAll(m.expand(value), "$", "$$")
	}
}

// expand returns a text as the shell gets it, with a variable of the shell's for what is unknown.
func (m *Makefile) expand(s string) string {
	const dollar = "\x00"
	for i := 0; i < maxExpansions && len(s) < 16*maxWord && strings.Contains(s, "$"); i++ {
		s = makeReference.ReplaceAllStringFunc(s, func(reference string) string {
			name := strings.Trim(reference[1:], "(){}")
			value, isSet := m.variables[name]
			value = cmp.Or(m.fixed[name], value)
			switch {
			case name == "$":
				return dollar
			case (isSet || value != "") && len(value) < maxWord:
				return value
			}
			return dollar + "unknown"
		})
	}
	return strings.ReplaceAll(s, dollar, "$")
}

func (m *Makefile) defaultGoal() []string {
	if goal := m.variables[".DEFAULT_GOAL"]; goal != "" {
		return []string{goal}
	}
	for _, r := range m.rules {
		if len(r.targets) > 0 && !strings.HasPrefix(r.targets[0], ".") && !strings.Contains(r.targets[0], "%") {
			return r.targets[:1]
		}
	}
	return nil
}

// HasTarget reports that a rule names it.
func (m *Makefile) HasTarget(name string) bool {
	return slices.ContainsFunc(m.rules, func(r rule) bool { return slices.Contains(r.targets, name) })
}

// Made returns the goals, and all that they need.
func (m *Makefile) Made(goals []string) map[string]bool {
	needs := map[string][]string{}
	for _, r := range m.rules {
		for _, target := range r.targets {
			needs[target] = append(needs[target], r.needs...)
		}
	}
	made := map[string]bool{}
	for queue := slices.Clone(goals); len(queue) > 0; queue = queue[1:] {
		if !made[queue[0]] {
			made[queue[0]] = true
			queue = append(queue, needs[queue[0]]...)
		}
	}
	return made
}

// TargetThatWrites returns the first target whose recipe seems to write that file or folder, or
// a folder above it, or "".
func (m *Makefile) TargetThatWrites(name string) string {
	for _, r := range m.rules {
		for _, c := range m.calls(r) {
			writes := slices.ContainsFunc(c.Outputs(), func(word string) bool {
				output, inside := files.NameIn(m.Dir, c.Resolve("", word))
				return inside && output != "." && files.Within(name, output)
			})
			if writes && len(r.targets) > 0 && !strings.ContainsAny(r.targets[0], "%$") {
				return r.targets[0]
			}
		}
	}
	return ""
}

func (m *Makefile) calls(r rule) (calls []Call) {
	for _, step := range r.recipe {
		calls = append(calls, InScript(strings.TrimLeft(m.expand(step), "@+- \t"), m.Dir)...)
	}
	return calls
}

func inMakefile(root string, c Call) (calls []Call) {
	m, goals := ReadMakefile(root, c)
	made := m.Made(goals)
	for _, r := range m.rules {
		isMade := slices.ContainsFunc(r.targets, func(target string) bool { return made[target] || strings.Contains(target, "%") })
		for _, step := range m.calls(r) {
			step.Idle = !isMade
			calls = append(calls, step)
		}
	}
	return calls
}
