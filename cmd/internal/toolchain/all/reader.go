package all

import "github.com/git-culprit/git-culprit/cmd/internal/shell"

// otherInterpreters are those of languages that have no toolchain.
var otherInterpreters = shell.Wrapper{Program: shell.Named("lua", "Rscript", "tclsh"), Inline: "-e"}

// Reader reads commands with all that the toolchains know. Root is the checkout, or "".
func Reader(root string) shell.Reader {
	r := shell.Reader{Root: root, Wrappers: []shell.Wrapper{otherInterpreters}}
	for _, t := range Toolchains {
		r.Wrappers = append(r.Wrappers, t.Setup.Wrappers...)
		if t.Setup.Task != nil {
			r.Tasks = append(r.Tasks, t.Setup.Task)
		}
	}
	return r
}
