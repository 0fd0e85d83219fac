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
		if !slices.ContainsFunc(powersOf(&c.Settings), func(p power) bool { return p.option == o.Name && slices.Equal(p.values, []string{"value"}) }) {
			t.Errorf("powersOf leaves out %s", o.Name)
		}
	}
}
