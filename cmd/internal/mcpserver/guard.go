package mcpserver

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/cmd/internal/engine"
	"github.com/git-culprit/git-culprit/cmd/internal/project"
	"github.com/git-culprit/git-culprit/state"
)

// A Policy says whose commands the server runs.
type Policy string

// The policies.
const (
	// Any runs what the client gives.
	Any Policy = "any"
	// Ask runs what the user has confirmed.
	Ask Policy = "ask"
	// Named runs what the configuration says.
	Named Policy = "named"
)

// Policies lists them for the command line, the default first.
var Policies = []string{string(Any), string(Ask), string(Named)}

func (p Policy) advice() string {
	switch p {
	case Ask:
		return "This server asks the user to confirm each session's commands."
	case Named:
		return "This server runs only configured checks: give start_bisect a name from list_checks as check."
	default:
		return "This server takes check_command or the name of a configured check."
	}
}

// A guard enforces --commands and --root. It judges a session's settings and not a
// call's arguments, so it makes no difference whether a value came from the client,
// from a file or from a session that was started elsewhere.
type guard struct {
	policy Policy
	roots  roots
	// salt ties the seals of questions to this process.
	salt string
	// confirmed holds, by session id, the seal of what the user said yes to.
	confirmed sync.Map
}

// limits cover what a session does beyond its settings.
func (g *guard) limits() project.Limits {
	return project.Limits{
		NoCommands: g.policy == Named,
		Confine:    func(path string) error { return g.roots.confine("the target of", path) },
	}
}

// An admission is an [engine.Engine.Admit].
type admission func(s *state.Session, checkout string) error

// admission judges sessions for one call, and for the job that may outlive it.
func (g *guard) admission(ctx context.Context, c *call, e *engine.Engine) admission {
	ctx = context.WithoutCancel(ctx)
	return func(s *state.Session, checkout string) error {
		if err := g.roots.confineSettings(&s.Settings, checkout); err != nil {
			return err
		}
		switch g.policy {
		case Any:
			return nil
		case Ask:
			unasked, err := e.Unasked(ctx, s)
			if err != nil {
				return err
			}
			return g.requireConfirmed(c, s, checkout, unasked)
		default:
			return requireConfigured(ctx, e, &s.Settings)
		}
	}
}

// requireConfigured refuses settings whose powers are not what the configuration
// gives their check now.
func requireConfigured(ctx context.Context, e *engine.Engine, t *state.Settings) error {
	sources, err := e.Sources(ctx)
	if err != nil {
		return err
	}
	configured, err := sources.Resolve(naming(t.Check), t.HasCheck())
	if err != nil {
		return err
	}
	allowed := config.Powers(&configured.Settings)
	for i, p := range config.Powers(t) {
		if !slices.Equal(p.Values, allowed[i].Values) {
			err := fmt.Errorf("this server runs only configured checks (--commands named), and %s is not as configured", argumentName(p.Option))
			return advice.With(err,
				"call list_checks, and give start_bisect one of its names as check, with nothing else that runs a command or brings in files",
				"if none fits, ask the user to configure one, or to run this search on the command line",
			)
		}
	}
	return nil
}

// naming asks for a named check, or for the default one if the name is empty.
func naming(check string) config.Given {
	if check == "" {
		return config.Given{}
	}
	return config.Given{Flags: config.Layer{{Option: config.Find("check"), Values: []string{check}}}}
}
