// Package ruby holds all that we know of Ruby and Bundler.
package ruby

import (
	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
)

// Setup is how probes get their dependencies and their build.
var Setup = toolchain.Setup{
	Programs:    shell.Named("ruby", "bundler?", "rake", "rspec", "rails", "gem"),
	Unfollowed:  []string{"Gemfile", "Gemfile.lock"},
	SearchPaths: []string{"RUBYLIB"},
	Wrappers: []shell.Wrapper{
		{Program: shell.Named("ruby"), Valued: "-I -r", Inline: "-e", Chdir: "-C"},
		{Program: shell.Named("bundle", "bundler"), Verb: "exec"},
	},
}
