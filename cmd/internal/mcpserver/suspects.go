package mcpserver

import (
	"context"

	"github.com/mark3labs/mcp-go/server"

	"github.com/git-culprit/git-culprit/cmd/internal/render"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

const listedSuspects = 10

type suspectsReply struct {
	worded
	result.Ranking
}

func (s *service) listSuspects() server.ServerTool {
	return define(s, tool{
		name:        "list_suspects",
		title:       "List suspects",
		effect:      reads,
		description: "List the commits that a session probes first, with reasons. They are guesses: only a search proves one.",
		params:      []param{sessionParam()},
	}, func(ctx context.Context, c *call) (*suspectsReply, error) {
		x := c.session
		ranking, err := x.Suspects(ctx, x.key.id, listedSuspects)
		if err != nil {
			return nil, err
		}
		for i, suspect := range ranking.Suspects {
			clip(&ranking.Suspects[i].Subject)
			for k := range suspect.Reasons {
				clip(&suspect.Reasons[k])
			}
		}
		var w lines
		w.quote("Suspects", text.Lines(render.Style{}.Ranking(ranking)))
		if ranking.Pending {
			w.add("Next: call step_bisect to run it, and then this again.")
		}
		return &suspectsReply{worded: worded{w.String()}, Ranking: *ranking}, nil
	})
}
