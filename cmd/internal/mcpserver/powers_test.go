package mcpserver

import (
	"slices"
	"testing"

	"github.com/git-culprit/git-culprit/cmd/internal/config"
)

// A new option that runs something must not slip past --commands.
func TestEveryPowerfulOptionIsGuarded(t *testing.T) {
	for _, o := range config.Options {
		if !o.Powerful {
			continue
		}
		var c config.Config
		config.Layer{{Option: o, Values: []string{"value"}}}.Apply(&c)
		if !slices.ContainsFunc(config.Powers(&c.Settings), func(p config.Power) bool { return p.Option == o.Name && slices.Equal(p.Values, []string{"value"}) }) {
			t.Errorf("config.Powers leaves out %s", o.Name)
		}
	}
}
