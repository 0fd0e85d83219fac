package places

import (
	"cmp"
	"runtime"
	"slices"

	"github.com/git-culprit/git-culprit/state"
)

// List returns the places that a session's settings allow, in order. A search starts in the
// first that the system allows and that fits its commands, and moves on by evidence.
func List(s *state.Session) (list []state.Place) {
	t := &s.Settings
	switch {
	case len(t.Launchers) > 0:
		return []state.Place{state.InStore}
	case !t.HasCheck():
	case t.SamePath:
		return []state.Place{state.InView}
	case runtime.GOOS == "linux" && s.Root != "" && !t.NeverSamePath && !t.NoSetup && !t.NoCheckout:
		list = append(list, state.InView)
	}
	list = append(list, state.InStore)
	if t.WorktreeDir != "" {
		return list
	}
	cache, err := cacheFolder()
	if err == nil {
		list = append(list, state.InCache)
	}
	if home, homeErr := homeFolder(); homeErr == nil && !isHidden(home) && (err != nil || isHidden(cache)) {
		list = append(list, state.InHome)
	}
	return list
}

// Current returns where a session's probes run.
func Current(s *state.Session) state.Place {
	if list := List(s); !slices.Contains(list, s.Place) {
		return list[0]
	}
	return s.Place
}

// Further returns the places that a session may yet move to.
func Further(s *state.Session) []state.Place {
	list := List(s)
	return list[slices.Index(list, Current(s))+1:]
}

// Nth returns the current place for 0, and else one of the further ones.
func Nth(s *state.Session, n int) state.Place {
	list := List(s)
	return list[min(slices.Index(list, Current(s))+n, len(list)-1)]
}

// Folder returns the folder for a place's worktrees, as the session's list of folders has it.
func Folder(s *state.Session, place state.Place) (string, error) {
	switch place {
	case state.InCache:
		return cacheFolder()
	case state.InHome:
		return homeFolder()
	default:
		return cmp.Or(s.Settings.WorktreeDir, inside), nil
	}
}
