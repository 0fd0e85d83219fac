package schedule

import "context"

// A Clock runs a pool's work beside the loop. The real one uses goroutines. A simulation
// brings its own, and decides itself when each piece of work ends.
type Clock interface {
	// Start begins some work, which ends soon if ctx does. Wait returns done once it has.
	Start(ctx context.Context, work func(), done Event)
	// Wait returns the events of the work that ends next, or none if ctx ends first.
	Wait(ctx context.Context) []Event
}

// An Event says that a slot has finished opening, or finished its job.
type Event struct {
	// Slot is the slot's ID.
	Slot int
}

type realClock struct{ events chan Event }

func (c realClock) Start(_ context.Context, work func(), done Event) {
	go func() {
		work()
		c.events <- done
	}()
}

func (c realClock) Wait(ctx context.Context) []Event {
	var events []Event
	select {
	case e := <-c.events:
		events = append(events, e)
	case <-ctx.Done():
	}
	for len(c.events) > 0 {
		events = append(events, <-c.events)
	}
	return events
}
