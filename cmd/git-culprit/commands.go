package main

import (
	"context"
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/cmd/internal/remote"
)

// A command is one of `git culprit <command>`.
type command struct {
	name string
	// usage shows the arguments, and summary says what it does.
	usage, summary string
	flags          []flag
	// maxArgs limits the arguments, unless it is -1.
	maxArgs int
	// completes says what its arguments are, as flag.arg does for values.
	completes string
	hidden    bool
	// searches says that it runs probes, and goes on if it is given again.
	searches bool
	// passesOn leaves all from the first word that is no flag of its own to another program.
	passesOn bool
	action   action
}

type action func(ctx context.Context, c *call) error

// commands lists them in the order of the manual.
func commands() []command {
	return slices.Concat([]command{
		runCommand(),
		afterSearch("explain", "narrow the culprit to hunks, and try reverting it", explain),
		afterSearch("fix", "print the smallest patch that was seen to cure your checkout", fix),
		onSession("report", "write a session up, as Markdown or as one HTML file", writeReport, formatFlag, fileFlag),
		onSession("status", "show a session and its probes", status),
		onSession("output", "print what the check printed on the culprit, or on a commit", output).taking("[<rev>]", "rev"),
		onSession("suspects", "show the commits that are probed first, and why", suspects),
		{name: "step", summary: "run one probe", flags: sessionFlags(optionFlags(config.Search)...), searches: true, action: withRequest(step)},
		onSession("stop", "pause a session that another process is running", stop),
		{name: "list", summary: "list the sessions of this repository", flags: reportFlags(), action: inRepository(list)},
		onSession("reset", "delete a session with its worktrees, output and refs", reset, allFlag).taking("[<commit>]", "rev"),
		{
			name: "gc", summary: "delete the copied files and output of finished sessions, and keep their results",
			flags: reportFlags(olderThanFlag), action: inRepository(collect),
		},
		{
			name: "start", usage: "[<bad> [<good>...]] [-- <pathspec>...]", summary: "open a session, to search by hand or to run later",
			flags: reportFlags(optionFlags(config.Ends, config.Search)...), maxArgs: -1, completes: "range", action: start,
		},
	}, markCommands(), []command{
		onSession("undo", "take the last verdict back, or one given by hand", undo).taking("[<rev>]", "rev"),
		onSession("next", "show the commit to test by hand again, and put it in place", next),
		onSession("path", "print the worktree that holds the next commit to test", path),
		onSession("terms", "print the session's words for the two states", terms, onlyOldFlag, onlyNewFlag),
		visualizeCommand("visualize"),
		visualizeCommand("view"),
		onSession("log", "print the verdicts as git bisect log does", printLog),
		command{
			name: "replay", summary: "start a session from a log of git culprit or git bisect",
			flags: reportFlags(optionFlags(config.Search)...), action: withRequest(replay),
		}.taking("<file>|-", "file"),
		{
			name: "config", summary: "show each setting in force, and where it came from",
			flags: reportFlags(optionFlags(config.Ends, config.Search)...), action: withRequest(showConfig),
		},
		{
			name: "serve-mcp", summary: "let an agent search, over the Model Context Protocol on standard input and output",
			flags: []flag{policyFlag, rootFlag}, action: serveMCP,
		},
		command{name: "completion", summary: "print the completion script for a shell", action: completion}.taking("<shell>", "shell"),
		command{name: "help", summary: "show the manual, or its page on a topic or command", action: help}.taking("[<topic>]", "topic"),
		{name: "version", summary: "print the version", flags: []flag{jsonFlag}, action: printVersion},
		{name: completeName, hidden: true, maxArgs: -1, action: complete},
		{
			name: "worker", summary: "run probes for a search on another machine; --launcher starts it", hidden: true,
			action: func(ctx context.Context, c *call) error { return remote.Serve(ctx, c.in, c.out) },
		},
	})
}

// onSession returns a command that acts on a session as it is.
func onSession(name, summary string, act action, flags ...flag) command {
	return command{name: name, summary: summary, flags: sessionFlags(flags...), action: inRepository(act)}
}

// taking returns the command with one argument.
func (c command) taking(usage, completes string) command {
	c.usage, c.completes, c.maxArgs = usage, completes, 1
	return c
}

func findCommand(name string) (command, bool) {
	all := commands()
	if i := slices.IndexFunc(all, func(c command) bool { return c.name == name }); i >= 0 {
		return all[i], true
	}
	return command{}, false
}

func commandNames() (names []string) {
	for _, c := range commands() {
		if !c.hidden {
			names = append(names, c.name)
		}
	}
	return names
}
