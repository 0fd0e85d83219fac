package golang

import (
	"cmp"
	"os"
	"os/exec"
	"strings"
	"sync"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/scan"
)

// Tests is what is known of Go's tests and of what its tools print.
var Tests = toolchain.Tests{
	Runners: []*toolchain.Runner{&goTest},
	Caches:  []toolchain.Cache{{Tool: "go test", Mark: "\t(cached)", Runner: goTest.Name, Defeat: countOnce, Option: "-count=1"}},
	Fit:     fitCarried,
	Output: toolchain.Output{
		BuildErrors:     []string{`^(vet: )?\S+\.go:\d+:\d+: `, `\[build failed\]`, `^go: .*(go\.mod|go\.sum|requires go)`},
		BuildErrorHints: []string{"go:", "ailed"},
		Extensions:      "go mod",
		Noise:           []string{"--- PASS", "=== ", "?   \t", "go: downloading", "goroutine "},
		IsFrame:         isFrame,
		IsRuntimeFrame:  func(line string) bool { return scan.HasPrefix(line, "\t/", "runtime.", "testing.", "panic(") },
	},
}

// isFrame recognises both lines of a frame: the call, and under it the place.
func isFrame(line, content string) bool {
	if strings.HasPrefix(line, "\t") {
		return strings.Contains(line, ".go:")
	}
	first, _, _ := strings.Cut(content, " ")
	isCall := strings.HasSuffix(line, ")") && strings.ContainsAny(first, "./") && strings.Contains(first, "(")
	return isCall && content == line || scan.HasPrefix(line, "created by ", "panic({")
}

func countOnce(check string, env []string) string {
	flags := cmp.Or(toolchain.Getenv(env, "GOFLAGS"), usersGoFlags())
	if strings.Contains(check+flags, "-count") {
		return ""
	}
	return "GOFLAGS=" + flags + " -count=1"
}

// usersGoFlags asks Go, as the variable would hide what `go env -w` has stored.
var usersGoFlags = sync.OnceValue(func() string {
	ask := exec.Command("go", "env", "GOFLAGS")
	ask.Dir = os.TempDir()
	ask.Env = append(os.Environ(), "GOTOOLCHAIN=local")
	flags, err := ask.Output()
	if err != nil {
		return os.Getenv("GOFLAGS")
	}
	return strings.TrimSpace(string(flags))
})
