package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/mcpserver"
)

func serveMCPCommand() command {
	policy := flag{
		name: "commands", arg: "which", choices: mcpserver.Policies, fallback: string(mcpserver.Any),
		usage: "which commands an agent may run: any, ask (those that you confirm) or named (configured checks)",
	}
	root := flag{name: "root", arg: "dir", usage: "use only repositories and files in this folder; may be repeated"}
	return command{
		name: "serve-mcp", summary: "let an agent search, over the Model Context Protocol on standard input and output",
		flags: []flag{policy, root},
		action: func(ctx context.Context, c *call) error {
			chosen := ""
			for _, value := range c.values[policy.name] {
				chosen = strings.ToLower(strings.TrimSpace(value))
				if !slices.Contains(policy.choices, chosen) {
					return fmt.Errorf("--commands: bad value %q: want %s", value, strings.Join(policy.choices, " or "))
				}
			}
			opts := mcpserver.Options{
				Version:  release(),
				Commands: mcpserver.Policy(cmp.Or(chosen, policy.fallback)),
				Roots:    c.values[root.name],
			}
			return mcpserver.Serve(ctx, opts, c.in, c.out, c.err)
		},
	}
}
