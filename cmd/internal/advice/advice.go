// Package advice holds what to try next as data, so that each face can word it in
// its own terms: a command to paste in the terminal, a tool to call over MCP.
package advice

import (
	"errors"
	"fmt"
	"slices"
)

// Advice is one thing to try. In JSON it is its [Advice.String].
type Advice struct {
	// Text says what to do, or in which case the command helps.
	Text string
	// Command is set if git-culprit can do it, and Shell if another program can.
	Command *Command
	Shell   string
}

// Say returns advice that has no command.
func Say(format string, args ...any) Advice { return Advice{Text: fmt.Sprintf(format, args...)} }

// Try returns advice that ends in a command of git-culprit.
func Try(text string, command Command) Advice { return Advice{Text: text, Command: &command} }

// TryShell returns advice that ends in any other command, which must be quoted already.
func TryShell(text, command string) Advice { return Advice{Text: text, Shell: command} }

// Paste returns the command as a shell takes it, or "" if there is none.
func (a Advice) Paste() string {
	if a.Command != nil {
		return a.Command.String()
	}
	return a.Shell
}

func (a Advice) String() string {
	if command := a.Paste(); command != "" {
		return a.Text + ": " + command
	}
	return a.Text
}

// MarshalText gives the text and the command in one line.
func (a Advice) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText takes the whole line for text.
func (a *Advice) UnmarshalText(line []byte) error {
	*a = Advice{Text: string(line)}
	return nil
}

// Lines gives each piece of advice as one line.
func Lines(list []Advice) []string {
	var lines []string
	for _, a := range list {
		lines = append(lines, a.String())
	}
	return lines
}

type advisedError struct {
	cause  error
	advice []Advice
}

func (e *advisedError) Error() string { return e.cause.Error() }
func (e *advisedError) Unwrap() error { return e.cause }

// Attach returns err with more advice. A nil err stays nil.
func Attach(err error, advice ...Advice) error {
	if err == nil {
		return nil
	}
	return &advisedError{cause: err, advice: slices.Concat(Of(err), advice)}
}

// With is [Attach] for advice that is only text.
func With(err error, texts ...string) error {
	for _, text := range texts {
		err = Attach(err, Advice{Text: text})
	}
	return err
}

// Of returns the advice for an error.
func Of(err error) []Advice {
	if advised, ok := errors.AsType[*advisedError](err); ok {
		return slices.Clone(advised.advice)
	}
	return nil
}
