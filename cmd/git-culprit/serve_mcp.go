package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/mcpserver"
)

var (
	policyFlag = flag{
		name: "commands", arg: "which", choices: mcpserver.Policies, fallback: string(mcpserver.Any),
		usage: "which commands an agent may run: any, ask (those that you confirm) or named (configured checks)",
	}
	rootFlag = flag{name: "root", arg: "dir", usage: "use only repositories and files in this folder; may be repeated"}
)

func serveMCP(ctx context.Context, c *call) error {
	opts := mcpserver.Options{Version: release(), Commands: mcpserver.Any, Roots: c.values[rootFlag.name]}
	for _, value := range c.values[policyFlag.name] {
		opts.Commands = mcpserver.Policy(strings.ToLower(strings.TrimSpace(value)))
		if !slices.Contains(mcpserver.Policies, string(opts.Commands)) {
			return fmt.Errorf("--commands: bad value %q: want %s", value, strings.Join(mcpserver.Policies, " or "))
		}
	}
	return mcpserver.Serve(ctx, opts, c.in, c.out, c.err)
}
