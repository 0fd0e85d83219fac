package sim

import (
	"context"
	"math"

	"github.com/git-culprit/git-culprit/cmd/internal/schedule"
)

// A Clock is a [schedule.Clock] on which no real time passes. It does each piece of work
// at once, and reports it done after the time that the work says it has spent.
type Clock struct {
	now     float64
	pending []pending
}

type pending struct {
	cancelled func() error
	ends      float64
	done      schedule.Event
}

func (c *Clock) Start(ctx context.Context, work func(), done schedule.Event) {
	c.pending = append(c.pending, pending{cancelled: ctx.Err, ends: c.now, done: done})
	work()
}

// Spend is for the work that is being started.
func (c *Clock) Spend(time float64) { c.pending[len(c.pending)-1].ends += time }

func (c *Clock) Wait(context.Context) []schedule.Event {
	next := math.Inf(1)
	for i, p := range c.pending {
		if p.cancelled() != nil {
			c.pending[i].ends = c.now
		}
		next = min(next, c.pending[i].ends)
	}
	var events []schedule.Event
	var later []pending
	for _, p := range c.pending {
		if p.ends == next {
			c.now = next
			events = append(events, p.done)
		} else {
			later = append(later, p)
		}
	}
	c.pending = later
	return events
}
