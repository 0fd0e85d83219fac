package mcpserver

import (
	"errors"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/render"
)

// maxErrorBytes bounds an error, which may quote an argument or git's output.
const maxErrorBytes = 2000

// failure is a tool error that says what to do next.
func (about subject) failure(err error) *mcp.CallToolResult {
	hints, _ := about.inToolTerms(advice.Of(err))
	if len(hints) == 0 {
		hints = []string{"correct that and call again, or tell the user"}
	}
	clipped := errors.New(clip(err.Error(), maxErrorBytes))
	return mcp.NewToolResultError(render.Style{}.Error(advice.With(clipped, hints...)))
}
