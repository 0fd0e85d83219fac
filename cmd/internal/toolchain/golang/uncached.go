package golang

import (
	"os"
	"os/exec"
	"strings"
	"sync"
)

// UncachedGoTests returns the entry for the environment that makes go test run its tests
// again. env holds what is added to the environment so far.
func UncachedGoTests(env []string) string {
	flags := "GOFLAGS=" + usersGoFlags()
	for _, entry := range env {
		if strings.HasPrefix(entry, "GOFLAGS=") {
			flags = entry
		}
	}
	return flags + " -count=1"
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
