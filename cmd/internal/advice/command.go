package advice

import (
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

// A Command is one call of git-culprit.
type Command struct {
	// Env holds variables to set, as NAME=value, and Dir a folder to run in.
	Env []string
	Dir string

	Verb    string
	Session string
	Args    []string
	Options []Option
	// Check is what follows "--".
	Check []string
	// Blank, such as "<commit>", stands last, for the user to fill in.
	Blank string
}

// An Option is a flag, named without its dashes.
type Option struct {
	Name, Value string
	// Bare says that it is written without a value.
	Bare bool
}

// Set returns an option with a value.
func Set(name, value string) Option { return Option{Name: name, Value: value} }

// Switch returns an option without a value.
func Switch(name string) Option { return Option{Name: name, Bare: true} }

// Each repeats an option for every value.
func Each(name string, values ...string) []Option {
	var options []Option
	for _, value := range values {
		options = append(options, Set(name, value))
	}
	return options
}

// On returns a command that acts on a session.
func On(session, verb string, args ...string) Command {
	return Command{Verb: verb, Session: session, Args: args}
}

// Resume returns the command that goes on with a session.
func Resume(session string, options ...Option) Command {
	return Command{Verb: "run", Session: session, Options: options}
}

// WithBlank returns c with something for the user to fill in at its end.
func (c Command) WithBlank(blank string) Command {
	c.Blank = blank
	return c
}

// String writes the command for a POSIX shell.
func (c Command) String() string {
	words := append(slices.Clone(c.Env), "git")
	if c.Dir != "" {
		words = append(words, "-C", c.Dir)
	}
	words = append(words, "culprit", c.Verb)
	if c.Session != "" {
		words = append(words, "--session", c.Session)
	}
	words = append(words, c.Args...)
	for _, o := range c.Options {
		words = append(words, o.flag())
		if !o.Bare {
			words = append(words, o.Value)
		}
	}
	if len(c.Check) > 0 {
		words = slices.Concat(words, []string{"--"}, c.Check)
	}
	if c.Blank != "" {
		return text.Quote(words...) + " " + c.Blank
	}
	return text.Quote(words...)
}

func (o Option) flag() string {
	if len(o.Name) == 1 {
		return "-" + o.Name
	}
	return "--" + o.Name
}
