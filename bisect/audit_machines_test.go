package bisect

import (
	"cmp"
	"testing"
)

// slowMachineWorld has three machines, and the check works only on the one in the slot sound.
// That one is so slow that its probes only end when no other is running.
func slowMachineWorld(s subject, sound int, broken Observation) *troubled {
	h := hazard{jobs: 3, machines: true, spoils: func(w *troubled, _ subject, p Probe) *Observation {
		return when(cmp.Or(w.only, p.Slot) != sound, broken)
	}}
	w := h.world(s, 1)
	w.opt.Places = 0
	w.slowSlot = sound
	return w
}

func TestEveryMachineIsTriedBeforeNothingIsSaidToPass(t *testing.T) {
	withoutOldEnd := subjects["exact"]
	withoutOldEnd.strategy = func(opt Options) Strategy {
		g, ends := line(32)
		opt.New = ends.New
		return New(g, opt)
	}
	searches := map[string]subject{"with an old end": subjects["exact"], "without an old end": withoutOldEnd}
	for name, s := range searches {
		for _, broken := range []Observation{badIf(true), skipped} {
			for sound := 1; sound <= 3; sound++ {
				w := slowMachineWorld(s, sound, broken)
				if c := w.follow(t, s); !s.isRight(c) {
					t.Errorf("%s, %s on all but slot %d: %+v after the remedies %v", name, broken.Verdict, sound, c, w.applied)
				}
			}
		}
	}
}

func TestAnEndThatFailsOnEveryMachineIsWrong(t *testing.T) {
	s := subjects["exact"]
	w := slowMachineWorld(s, 0, badIf(true))
	c := w.follow(t, s)
	tried := runs(w.seen).of(Target{Commit: c.Witness}).slots()
	if c.Ending != GoodIsBad || len(tried) != 3 || len(w.applied) > 0 {
		t.Errorf("got %+v after runs in the slots %v and the remedies %v", c, tried, w.applied)
	}
}
