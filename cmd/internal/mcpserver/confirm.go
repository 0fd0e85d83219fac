package mcpserver

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

const questionKey = "confirm"

// A question is the error of a call that needs the user's yes. The client asks them
// and makes the call again, with the answer and the seal. The question is then worked
// out anew, so a yes counts only if nothing in it has changed meanwhile.
type question struct{ message, seal string }

func (*question) Error() string { return "the user has not confirmed the session's commands" }

func (g *guard) requireConfirmed(c *call, s *state.Session, checkout string, unasked []string) error {
	var powers strings.Builder
	for _, p := range config.Powers(&s.Settings) {
		if p.Option == "command" && len(p.Values) > 0 {
			p.Values = []string{text.Quote(p.Values...)}
		}
		for _, value := range p.Values {
			fmt.Fprintf(&powers, "\n%s: %s", argumentName(p.Option), config.Visible(value))
		}
	}
	for _, command := range unasked {
		fmt.Fprintf(&powers, "\nautomatic set-up: %s", config.Visible(command))
	}
	if powers.Len() == 0 {
		return nil
	}
	var older []string
	for _, end := range s.Old {
		older = append(older, text.Short(end.Commit))
	}
	folder := config.Visible(cmp.Or(filepath.Join(checkout, s.Subdir), "a bare repository"))
	message := fmt.Sprintf("Let git-culprit run this, as you, on commits of %s from %s to %s?\n%s",
		folder, cmp.Or(strings.Join(older, ", "), "the first"), text.Short(s.New.Commit), &powers)
	seal := fmt.Sprintf("%x", sha256.Sum256([]byte(g.salt+s.New.Commit+message)))
	if earlier, _ := g.confirmed.Load(s.ID); earlier != seal && c.accepted != seal {
		return &question{message: message, seal: seal}
	}
	g.confirmed.Store(s.ID, seal)
	return nil
}

func (q *question) ask(ctx context.Context) *mcp.CallToolResult {
	if !canAsk(ctx) {
		err := errors.New("the user must confirm each command (--commands ask), and this client cannot ask them: it lacks elicitation")
		return subject{}.failure(advice.With(err, "ask the user to run the search on the command line, or to start the server with --commands named"))
	}
	return server.NewInputRequestBuilder(q.seal).Elicit(questionKey, mcp.ElicitationParams{
		Message:         q.message,
		RequestedSchema: &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}},
	}).ToolResult()
}

// canAsk reports whether the client shows forms. Newer ones say so in each request,
// and older ones once.
func canAsk(ctx context.Context) bool {
	var can *mcp.ElicitationCapability
	if info := server.RequestProtocolInfoFromContext(ctx); info != nil && info.ClientCapabilities != nil {
		can = info.ClientCapabilities.Elicitation
	} else if session, ok := server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo); ok {
		can = session.GetClientCapabilities().Elicitation
	}
	return can != nil && (can.Form != nil || can.URL == nil)
}

// answer returns the seal that a request says yes to, or "" if it answers nothing.
func answer(req mcp.CallToolRequest) (string, error) {
	if len(req.Params.InputResponses) == 0 {
		return "", nil
	}
	if r := server.ElicitationResponse(req.Params.InputResponses, questionKey); r == nil || r.Action != mcp.ElicitationResponseActionAccept {
		return "", advice.With(errors.New("the user did not confirm the command, so nothing was run"),
			"do not try a variant of it; ask the user which check they want")
	}
	return req.Params.RequestState, nil
}
