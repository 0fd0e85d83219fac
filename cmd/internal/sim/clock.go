package sim

import (
	"context"
	"math"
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
	slot      int
}

func (c *Clock) Start(ctx context.Context, work func(), slot int) {
	c.pending = append(c.pending, pending{cancelled: ctx.Err, ends: c.now, slot: slot})
	work()
}

// Spend is for the work that is being started.
func (c *Clock) Spend(time float64) { c.pending[len(c.pending)-1].ends += time }

func (c *Clock) Wait(context.Context) []int {
	next := math.Inf(1)
	for i, p := range c.pending {
		if p.cancelled() != nil {
			c.pending[i].ends = c.now
		}
		next = min(next, c.pending[i].ends)
	}
	var ended []int
	var later []pending
	for _, p := range c.pending {
		if p.ends == next {
			c.now = next
			ended = append(ended, p.slot)
		} else {
			later = append(later, p)
		}
	}
	c.pending = later
	return ended
}
