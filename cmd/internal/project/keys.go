package project

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// digest returns a short key for some texts.
func digest(texts ...string) string {
	sum := sha256.New()
	for _, t := range texts {
		fmt.Fprintf(sum, "%d:%s", len(t), t)
	}
	return fmt.Sprintf("%.10x", sum.Sum(nil))
}

// lookup returns a variable's value among NAME=value entries, of which the last counts.
func lookup(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}
