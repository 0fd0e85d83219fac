package advice

import (
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

// A Command is one call of git-culprit.
type Command struct {
	// Dir is a folder to run in.
	Dir     string
	Verb    string
	Session string
	// Good and Bad are the ends of a new search, and Rev is the argument of any other command.
	Good     []string
	Bad, Rev string
	Options  []Option
	// Check is what follows "--".
	Check []string
	// Blank, such as "<rev>", stands last, for the user to fill in.
	Blank string
}

// An Option is a flag, named without its dashes.
type Option struct {
	Name, Value string
	// IsSwitch says that it has no value, and IsBlank that the value is for the user to fill in.
	IsSwitch, IsBlank bool
}

// Set returns an option with a value.
func Set(name, value string) Option { return Option{Name: name, Value: value} }

// Switch returns an option without a value.
func Switch(name string) Option { return Option{Name: name, IsSwitch: true} }

// Fill returns an option with a blank, such as "<command>".
func Fill(name, blank string) Option { return Option{Name: name, Value: blank, IsBlank: true} }

// Each repeats an option for every value.
func Each(name string, values ...string) (options []Option) {
	for _, value := range values {
		options = append(options, Set(name, value))
	}
	return options
}

// On returns a command that acts on a session.
func On(session, verb string, options ...Option) Command {
	return Command{Verb: verb, Session: session, Options: options}
}

// At returns a command that acts on one commit of a session.
func At(session, verb, rev string) Command { return Command{Verb: verb, Session: session, Rev: rev} }

// Resume returns the command that goes on with a session.
func Resume(session string, options ...Option) Command { return On(session, "run", options...) }

// WithBlank returns c with something for the user to fill in at its end.
func (c Command) WithBlank(blank string) Command {
	c.Blank = blank
	return c
}

// String writes the command for a POSIX shell.
func (c Command) String() string {
	words := []string{"git"}
	if c.Dir != "" {
		words = append(words, "-C", text.Quote(c.Dir))
	}
	words = append(words, "culprit", text.Quote(c.Verb))
	if c.Session != "" {
		words = append(words, "--session", text.Quote(c.Session))
	}
	options := c.Options
	switch {
	case c.Rev != "":
		words = append(words, text.Quote(c.Rev))
	case len(c.Good) == 1:
		words = append(words, text.Quote(c.Good[0]+".."+c.Bad))
	case c.Bad != "":
		options = slices.Concat(Each("good", c.Good...), Each("bad", c.Bad), options)
	}
	for _, o := range options {
		words = append(words, o.String())
	}
	if len(c.Check) > 0 {
		words = append(words, "--", text.Quote(c.Check...))
	}
	return strings.TrimSpace(strings.Join(words, " ") + " " + c.Blank)
}

func (o Option) String() string {
	flag := "--" + o.Name
	if len(o.Name) == 1 {
		flag = "-" + o.Name
	}
	switch {
	case o.IsSwitch:
		return flag
	case o.IsBlank:
		return flag + " " + o.Value
	}
	return flag + " " + text.Quote(o.Value)
}
