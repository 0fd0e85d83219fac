package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

// An Assignment gives an option a value that is known to be valid.
type Assignment struct {
	Option *Option
	Values []string
	// Source says where it came from, for people.
	Source string
	// FromRepository is set if that is a file in the checkout.
	FromRepository bool
}

// Assign checks the values for an option. Paths in them start at the given place.
func Assign(o *Option, values []string, at Place, source string) (Assignment, error) {
	a := Assignment{Option: o, Values: slices.Clone(values), Source: source}
	for i, v := range a.Values {
		var err error
		switch {
		case !utf8.ValidString(v) || strings.ContainsRune(v, 0):
			err = errors.New("it is not UTF-8 text")
		case o.Choices != nil:
			if a.Values[i] = strings.ToLower(strings.TrimSpace(v)); !slices.Contains(o.Choices, a.Values[i]) {
				err = fmt.Errorf("want %s", strings.Join(o.Choices, " or "))
			}
		case o.locate != nil && v != "":
			a.Values[i], err = o.locate(at, v)
		default:
			err = o.set(&Config{}, []string{v})
		}
		if err != nil {
			return a, fmt.Errorf("%s: bad value %q: %w", source, v, err)
		}
	}
	if len(values) == 0 && o.Kind != List {
		return a, fmt.Errorf("%s: it needs a value", source)
	}
	return a, nil
}

// A Layer is the assignments from one source, at most one for each option.
type Layer []Assignment

// Get returns the assignment of the option with that name.
func (l Layer) Get(name string) (Assignment, bool) {
	if i := slices.IndexFunc(l, func(a Assignment) bool { return a.Option.Name == name }); i >= 0 {
		return l[i], true
	}
	return Assignment{}, false
}

// over returns l, with what it leaves open taken from weaker.
func (l Layer) over(weaker Layer) Layer {
	merged := slices.Clone(l)
	for _, a := range weaker {
		if _, set := merged.Get(a.Option.Name); !set {
			merged = append(merged, a)
		}
	}
	return merged
}

// Apply stores the values in c.
func (l Layer) Apply(c *Config) {
	for _, a := range l {
		_ = a.Option.set(c, a.Values) // Assign has checked them.
	}
}

// Given is what the user asked for in one command.
type Given struct {
	Flags Layer
	// Command is the check, if it was given as words.
	Command []string
}

// NamesCheck reports whether the user said which check to run.
func (g Given) NamesCheck() bool {
	_, exec := g.Flags.Get("exec")
	_, named := g.Flags.Get("check")
	return exec || named || len(g.Command) > 0
}

// Resolved is every option's value.
type Resolved struct {
	Config
	// Winners holds the assignment that counts for each option that has one.
	Winners Layer
	// OfCheck holds those of them that chose the check or came with it.
	OfCheck Layer
}

// Resolve lays what was given over the sources. Unless useDefaultCheck is set,
// there is no check but one that was given.
func (s *Sources) Resolve(given Given, useDefaultCheck bool) (*Resolved, error) {
	if _, exec := given.Flags.Get("exec"); exec && len(given.Command) > 0 {
		return nil, errors.New("the check is given twice, with --exec and as a command")
	}
	if slices.ContainsFunc(given.Command, func(word string) bool { return !utf8.ValidString(word) }) {
		return nil, advice.With(errors.New("the command is not UTF-8 text"), "put it in a script, and run that")
	}
	choosesCheck := func(a Assignment) bool { return a.Option.Name == "exec" || a.Option.Name == "check" }
	r := &Resolved{OfCheck: given.Flags}
	var background Layer
	chosen := given.NamesCheck() || !useDefaultCheck
	for _, layer := range s.layers {
		if !chosen && slices.ContainsFunc(layer, choosesCheck) {
			chosen = true
			r.OfCheck = r.OfCheck.over(slices.DeleteFunc(slices.Clone(layer), func(a Assignment) bool { return !choosesCheck(a) }))
		}
		background = background.over(slices.DeleteFunc(slices.Clone(layer), choosesCheck))
	}
	if a, ok := r.OfCheck.Get("check"); ok && a.Values[len(a.Values)-1] != "" {
		named, err := s.check(a.Values[len(a.Values)-1])
		if err != nil {
			return nil, err
		}
		r.OfCheck = r.OfCheck.over(named)
	}

	r.Winners = r.OfCheck.over(background)
	r.Winners.Apply(&r.Config)
	if _, flagged := given.Flags.Get("setup"); r.NoSetup && !flagged {
		r.Setup = ""
	}
	if a, _ := r.Winners.Get("confirm"); a.Source == "default" {
		r.ConfirmGiven = false
	}
	if a, _ := r.Winners.Get("timeout"); a.Source == "default" || strings.Contains(a.Source, timeoutVariable) {
		r.TimeoutGiven = false
	}
	if len(given.Command) == 1 && strings.ContainsAny(given.Command[0], " \t\n|&;<>()$`\\\"'*?[#~=!{") {
		r.Exec = given.Command[0]
	} else if len(given.Command) > 0 {
		r.Exec, r.Command = "", given.Command
	}
	if strings.TrimSpace(r.Exec) == "" {
		r.Exec = ""
	}
	if r.Check != "" && !r.HasCheck() {
		return nil, fmt.Errorf("the check %q has no exec key to say what to run", r.Check)
	}
	return r, nil
}

// CheckNames lists the named checks.
func (s *Sources) CheckNames() []string { return slices.Sorted(maps.Keys(s.checks)) }

func (s *Sources) check(name string) (Layer, error) {
	if layer, ok := s.checks[strings.ToLower(name)]; ok {
		return layer, nil
	}
	remedy := advice.TryShell("define it with", "git config "+text.Quote("culprit."+name+".exec")+" '<command>'")
	if len(s.checks) > 0 {
		remedy = advice.Say("did you mean %q? The checks are: %s", text.Nearest(name, s.CheckNames()), strings.Join(s.CheckNames(), ", "))
	}
	return nil, advice.Attach(fmt.Errorf("no check is named %q", name), remedy)
}
