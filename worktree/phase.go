package worktree

import "context"

// A Phase is what a probe is busy with.
type Phase string

// The phases, in their order. A probe passes over those that it does not need.
const (
	CheckingOut Phase = "checkout"
	Installing  Phase = "install"
	Building    Phase = "build"
	Checking    Phase = "check"
)

type phaseKey struct{}

// WithPhases returns a context whose probes call entered at the start of each phase.
func WithPhases(ctx context.Context, entered func(Phase)) context.Context {
	return context.WithValue(ctx, phaseKey{}, entered)
}

func enter(ctx context.Context, phase Phase) {
	if entered, ok := ctx.Value(phaseKey{}).(func(Phase)); ok {
		entered(phase)
	}
}
