package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/engine"
	"github.com/git-culprit/git-culprit/cmd/internal/render"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

// Exit codes.
const (
	exitNoCulprit = 1
	exitError     = 2
	exitSignal    = 128
)

// errNoCulprit only sets the exit code; the result has said why.
var errNoCulprit = errors.New("the search ended without one culprit")

type streams struct {
	in       io.Reader
	out, err io.Writer
}

// execute runs the command line, and returns the exit code.
func (c *call) execute(ctx context.Context) int {
	err := c.dispatch(ctx, c.typed)
	c.endProgress()
	var signal signalled
	code := exitError
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errNoCulprit):
		return exitNoCulprit
	case errors.As(context.Cause(ctx), &signal):
		code = exitSignal + int(signal)
		err = c.stoppedBy(signal, advice.Of(err))
	case errors.Is(err, engine.ErrStopped):
		code = exitSignal + int(syscall.SIGTERM)
	case errors.Is(err, syscall.EPIPE) && c.writeFailed:
		return exitSignal + int(syscall.SIGPIPE)
	}
	fmt.Fprint(c.err, c.style(c.err).Error(err))
	if c.json {
		// If this fails, the error has still been said once.
		_ = c.printJSON(failure{Version: result.Version, Error: err.Error(), Hints: advice.Of(err)})
	}
	return code
}

// stoppedBy is the error for a signal. A search always says how to go on: by its session if
// it has got so far, and else with the words that were typed.
func (c *call) stoppedBy(signal signalled, hints []advice.Advice) error {
	if len(hints) == 0 && c.searches.Load() {
		hints = []advice.Advice{advice.TryShell("go on with", "git culprit "+text.Quote(c.typed...))}
	}
	return advice.Attach(signal, hints...)
}

// abandon says how to go on, for a process that will not wait for execute to return.
func (c *call) abandon(signal signalled) {
	fmt.Fprint(c.err, render.Style{}.Error(c.stoppedBy(signal, nil)))
}

// A failure is the JSON document for an error.
type failure struct {
	Version int             `json:"version"`
	Error   string          `json:"error"`
	Hints   []advice.Advice `json:"hints,omitempty"`
}

func (c *call) dispatch(ctx context.Context, args []string) error {
	name, others := commandName(args)
	if c.leavesOutRun(ctx, name, others) {
		name = "run"
	} else {
		args = others
	}
	c.json = slices.Contains(args[:slices.Index(append(slices.Clip(args), "--"), "--")], "--json")
	cmd, known := findCommand(name)
	if !known && name != "" {
		cmd = markCommand(name, "")
	}
	var line commandLine
	var err error
	switch name {
	case "":
		line.flags = []string{"--help"}
	case completeName:
		line.args = args
	default:
		line, err = split(cmd, args, func(word string) bool { return c.isRevision(ctx, word) })
	}
	if !known && name != "" && (err != nil || !c.isTerm(ctx, name, line)) {
		return unknownCommand(name, args)
	} else if err != nil {
		return err
	}
	c.searches.Store(cmd.searches)
	c.args = line.args
	c.rest = line.rest
	c.json = slices.Contains(line.flags, "--json=true")

	if name != "" && slices.Contains(line.flags, "--help") {
		return c.print(usage(cmd))
	}
	app := c.app()
	if name == "" {
		return app.RunContext(ctx, append([]string{"git-culprit"}, line.flags...))
	}
	if !known {
		app.Commands = append(app.Commands, c.cliCommand(cmd))
	}
	return app.RunContext(ctx, append([]string{"git-culprit", name}, line.flags...))
}

// app leaves exiting, and reporting errors, to execute.
func (c *call) app() *cli.App {
	app := &cli.App{
		Name: "git culprit", HelpName: "git culprit", Usage: "find the commit that broke a check",
		Writer: c.out, ErrWriter: c.err, HideVersion: true, HideHelpCommand: true, Flags: []cli.Flag{cli.HelpFlag},
		CustomAppHelpTemplate: appHelp,
		ExitErrHandler:        func(*cli.Context, error) {},
	}
	for _, cmd := range commands() {
		app.Commands = append(app.Commands, c.cliCommand(cmd))
	}
	return app
}

const appHelp = `usage: git culprit run [<options>] [<good>..[<bad>]] [--] [<command>...]
   or: git culprit [<options>] [<good>..[<bad>]] -- <command>...
   or: git culprit <command> [<options>] [<arguments>]

{{range .VisibleCommands}}   {{.Name}}	{{.Usage}}
{{end}}
"git culprit <command> -h" lists a command's options; "git culprit help" shows the manual.
`

func (c *call) cliCommand(cmd command) *cli.Command {
	command := &cli.Command{
		Name: cmd.name, Usage: cmd.summary, Hidden: cmd.hidden,
		HideHelpCommand: true,
		OnUsageError:    func(_ *cli.Context, err error, _ bool) error { return err },
		Action: func(ctx *cli.Context) error {
			if n := cmd.maxArgs; n >= 0 && len(c.args)+len(c.rest) > n {
				return advice.With(fmt.Errorf("unexpected argument %q", slices.Concat(c.args, c.rest)[n]), synopsis(cmd))
			}
			return cmd.action(ctx.Context, c)
		},
	}
	for _, f := range cmd.flags {
		command.Flags = append(command.Flags, f.cli(c.values))
	}
	return command
}
