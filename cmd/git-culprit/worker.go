package main

import (
	"context"

	"github.com/git-culprit/git-culprit/cmd/internal/remote"
)

func workerCommand() command {
	return command{
		name: "worker", summary: "run probes for a search on another machine; --launcher starts it", hidden: true,
		action: func(ctx context.Context, c *call) error { return remote.Serve(ctx, c.in, c.out) },
	}
}
