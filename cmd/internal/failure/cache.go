package failure

import (
	"fmt"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/state"
)

func (r *Reader) noteCache(line string) {
	for _, cache := range shapes().caches {
		if strings.Contains(line, cache.Mark) && !slices.Contains(r.caches, cache.Tool) {
			r.caches = append(r.caches, cache.Tool)
		}
	}
}

// Uncached returns the NAME=value entries that keep a repeated run from the caches of test
// results, and a note that says so. It goes by what the runs seen so far have shown. env is what
// is added to the check's environment already.
func Uncached(seen []*state.Evidence, check string, env []string) (add []string, note string) {
	var options, tools []string
	for _, cache := range shapes().caches {
		isInUse := slices.ContainsFunc(seen, func(e *state.Evidence) bool {
			return e != nil && (slices.Contains(e.Caches, cache.Tool) || len(e.Failed) > 0 && e.Failed[0].Runner == cache.Runner)
		})
		if !isInUse || cache.Defeat == nil {
			continue
		}
		if entry := cache.Defeat(check, env); entry != "" {
			add = append(add, entry)
			options = append(options, cache.Option)
			tools = append(tools, cache.Tool)
		}
	}
	if len(add) == 0 {
		return nil, ""
	}
	return add, fmt.Sprintf("Repeated runs get %s, or %s would answer from its cache (--no-setup).",
		strings.Join(options, " and "), strings.Join(tools, " or "))
}

// CacheAdvice returns the note for a repeated run that was answered from a cache, or "".
func CacheAdvice(e *state.Evidence) string {
	for _, cache := range shapes().caches {
		if e != nil && slices.Contains(e.Caches, cache.Tool) {
			return fmt.Sprintf("The output shows a cached test result, so repeated runs prove nothing. "+
				"Turn the cache off, as with %s %s.", cache.Tool, cache.Option)
		}
	}
	return ""
}
