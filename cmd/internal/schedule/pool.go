// Package schedule runs probes side by side. Its one loop asks a [Task] for a plan, hands
// the probes to free slots, and gives each result back. It knows nothing of sessions, git
// or what a runner does, so the simulators drive the same code as a real search.
package schedule

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sync"

	"github.com/git-culprit/git-culprit/bisect"
)

// maxLosses is how often in a row a slot is opened again after trouble.
const maxLosses = 3

// An Opener gets the runner, of type R, for the slot with that index. It runs beside
// the loop and may take long. Its context ends just before the runner is closed.
type Opener[R io.Closer] func(ctx context.Context, index int) (R, error)

// Options describe a pool. Only Size and Opener must be set.
type Options[R io.Closer] struct {
	Size Size
	// Opener returns the way to open the usual slots for 0, or else the one in that further place.
	Opener func(place int) (Opener[R], error)
	// Opens, if set, says which slots to open at all.
	Opens func(index int) bool
	// Queued says that opening may wait for long, so that no probe is planned for a slot
	// before it is open.
	Queued bool
	// Passing reports whether an error may go away if the slot is opened again.
	Passing func(error) bool

	Clock Clock
	// Noted is told of trouble with a slot, and Progressed when a probe starts or ends.
	Noted      func(note string)
	Progressed func(Progress)
}

// A Size says how many slots a pool has.
type Size struct {
	// Width slots are opened, and the Need that are ready first are kept.
	Width, Need int
}

// A Pool is a set of slots, which stay open from one task to the next. One goroutine
// uses it at a time.
type Pool[R io.Closer] struct {
	options Options[R]
	ctx     context.Context // Slots live as long as the pool.
	cancel  context.CancelFunc
	// slots holds the usual ones, and after them perhaps one for each further place.
	slots []*slot[R]
	// trouble is why a slot was last given up.
	trouble error
	guard   guard
	// closing waits for runners to close, which a link that hangs can make slow.
	closing sync.WaitGroup
}

// A slot runs one probe at a time.
type slot[R io.Closer] struct {
	// id is what strategies call it, and index what users and sessions do.
	id, index int
	place     int
	open      Opener[R]

	runner R
	ready  bool
	// opening is set until the slot's runner is there.
	opening *opening[R]
	losses  int
	job     *job[R]
	at      bisect.Target
}

// An opening is one attempt to get a runner.
type opening[R io.Closer] struct {
	cancel context.CancelFunc
	// dropped says that the slot is not needed after all.
	dropped bool
	// The work sets these before it ends.
	runner R
	err    error
}

// Open starts to open a pool's slots.
func Open[R io.Closer](ctx context.Context, options Options[R]) (*Pool[R], error) {
	open, err := options.Opener(0)
	if err != nil {
		return nil, err
	}
	if options.Clock == nil {
		options.Clock = realClock{ended: make(chan int, options.Size.Width+1)}
	}
	p := &Pool[R]{options: options, guard: guard{tried: map[string]bool{}}}
	p.ctx, p.cancel = context.WithCancel(ctx)
	for index := range options.Size.Width {
		s := &slot[R]{id: index + 1, index: index, open: open}
		p.slots = append(p.slots, s)
		if options.Opens == nil || options.Opens(index) {
			p.reopen(s)
		}
	}
	return p, nil
}

// Size returns the size that the pool was opened with.
func (p *Pool[R]) Size() Size { return p.options.Size }

// Close lets go of the slots.
func (p *Pool[R]) Close() {
	p.cancel()
	for p.isOpening() {
		for _, id := range p.options.Clock.Wait(context.WithoutCancel(p.ctx)) {
			p.slots[id-1].takeRunner()
		}
	}
	for _, s := range p.slots {
		p.release(s)
	}
	p.closing.Wait()
}

func (p *Pool[R]) release(s *slot[R]) {
	if s.ready {
		s.ready = false
		runner := s.runner
		p.closing.Go(func() { _ = runner.Close() }) // No verdict depends on it.
	}
}

func (p *Pool[R]) reopen(s *slot[R]) {
	broken, hadRunner := s.runner, s.ready
	ctx, cancel := context.WithCancel(p.ctx)
	o := &opening[R]{cancel: cancel}
	s.ready = false
	s.opening = o
	s.at = bisect.Target{}
	work := func() {
		if hadRunner {
			_ = broken.Close()
		}
		o.runner, o.err = s.open(ctx, s.index)
	}
	p.options.Clock.Start(ctx, work, s.id)
}

// takeRunner ends the slot's opening, and returns it.
func (s *slot[R]) takeRunner() *opening[R] {
	o := s.opening
	s.opening = nil
	s.runner = o.runner
	s.ready = o.err == nil
	return o
}

func (p *Pool[R]) opened(s *slot[R]) {
	o, size := s.takeRunner(), p.options.Size
	switch {
	case o.dropped:
		p.release(s)
	case o.err != nil && p.ctx.Err() == nil:
		p.lost(s, o.err)
	case size.Need < size.Width && len(p.view()) >= size.Need:
		for _, other := range p.slots {
			if other.opening != nil {
				other.opening.dropped = true
				other.opening.cancel()
			}
		}
	}
}

func (p *Pool[R]) isPassing(err error) bool {
	return p.options.Passing != nil && p.options.Passing(err)
}

// lost opens a slot again if that may help, and else gives it up.
func (p *Pool[R]) lost(s *slot[R], err error) {
	s.losses++
	if s.losses <= maxLosses && p.isPassing(err) {
		p.note("Slot %d starts again: %v.", s.index, err)
		p.reopen(s)
		return
	}
	p.release(s)
	p.trouble = err
	if p.isOpening() || len(p.view()) > 0 {
		p.note("Going on without slot %d: %v.", s.index, err)
	}
}

func (p *Pool[R]) note(format string, args ...any) {
	if p.options.Noted != nil {
		p.options.Noted(fmt.Sprintf(format, args...))
	}
}

// ErrStuck is returned for a plan that neither ends a task nor has anything to run.
var ErrStuck = errors.New("the search has nothing to probe and no conclusion, which is a bug in git-culprit")

func (p *Pool[R]) isOpening() bool {
	return slices.ContainsFunc(p.slots, func(s *slot[R]) bool { return s.opening != nil })
}

func (p *Pool[R]) busy() []*slot[R] {
	return slices.DeleteFunc(slices.Clone(p.slots), func(s *slot[R]) bool { return s.job == nil })
}

// view shows a task the slots that are ready or soon will be, so that it spaces its
// probes for all of them. Cancelled jobs count as over.
func (p *Pool[R]) view() []bisect.Slot {
	var view []bisect.Slot
	for _, s := range p.slots[:p.options.Size.Width] {
		soonReady := s.opening != nil && !p.options.Queued
		if !s.ready && !soonReady {
			continue
		}
		v := bisect.Slot{ID: s.id, At: s.at}
		if s.job != nil && !s.job.cancelled {
			v.Running = &s.job.probe
		}
		view = append(view, v)
	}
	return view
}

// slotFor returns the free slot whose checkout is nearest, which keeps builds
// incremental. It returns nil if the probe has to wait.
func (p *Pool[R]) slotFor(probe bisect.Probe) (*slot[R], error) {
	if probe.Place > 0 {
		if err := p.openIn(probe.Place); err != nil {
			return nil, err
		}
	}
	var best *slot[R]
	nearest := math.MaxInt
	for _, s := range p.slots {
		isFree := s.ready && s.job == nil
		fits := s.place == probe.Place && (probe.Slot == 0 || probe.Slot == s.id)
		distance := math.MaxInt - 1
		if s.at.Commit != bisect.None {
			distance = int(max(s.at.Commit-probe.Commit, probe.Commit-s.at.Commit))
		}
		if isFree && fits && distance < nearest {
			best = s
			nearest = distance
		}
	}
	return best, nil
}

// openIn adds the slot for a further place, unless it is there.
func (p *Pool[R]) openIn(place int) error {
	if slices.ContainsFunc(p.slots, func(s *slot[R]) bool { return s.place == place }) {
		return nil
	}
	open, err := p.options.Opener(place)
	if err != nil {
		return err
	}
	s := &slot[R]{id: len(p.slots) + 1, place: place, open: open}
	p.slots = append(p.slots, s)
	p.reopen(s)
	return nil
}
