package schedule

import "context"

// A Clock runs a pool's work beside the loop. The real one uses goroutines. A simulation
// brings its own, and decides itself when each piece of work ends.
type Clock interface {
	// Start begins the work of the slot with that ID. It ends soon if ctx does.
	Start(ctx context.Context, work func(), slot int)
	// Wait returns the IDs of the slots whose work ends next, or none if ctx ends first.
	Wait(ctx context.Context) []int
}

type realClock struct{ ended chan int }

func (c realClock) Start(_ context.Context, work func(), slot int) {
	go func() {
		work()
		c.ended <- slot
	}()
}

func (c realClock) Wait(ctx context.Context) []int {
	var ended []int
	select {
	case slot := <-c.ended:
		ended = append(ended, slot)
	case <-ctx.Done():
	}
	for len(c.ended) > 0 {
		ended = append(ended, <-c.ended)
	}
	return ended
}
