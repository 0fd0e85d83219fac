package sim

import (
	"cmp"
	"math/rand/v2"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/state"
)

// The seconds that a run takes in the table of troubles. A quick check gets a longer proof.
const (
	quickCheck = 0.1
	slowCheck  = 60
)

// A TroubleRow is for a search in which something other than the code decides some runs.
type TroubleRow struct {
	Name string
	// FailsOnGood and FailsOnBad are the check's own rates.
	FailsOnGood, FailsOnBad float64
	// Flaky says that the user gave --flaky.
	Flaky bool
	// Seconds is 0 for a quick check.
	Seconds float64
	// MaxBlamed is the share of searches that may name an innocent commit, MinRight the
	// share that must name the culprit, and MaxPauseDelay a limit for that of the Tally.
	MaxBlamed, MinRight float64
	MaxPauseDelay       int

	trouble func(t *trial)
}

// TroubleRows returns the table of troubles, not yet measured.
func TroubleRows() []TroubleRow {
	return []TroubleRow{
		{Name: "a server dies for good", FailsOnBad: 0.5, Flaky: true, trouble: outage(bisect.Bad, 8, 40, false)},
		{
			Name: "a server dies and is repaired", FailsOnBad: 0.5, Flaky: true, MaxBlamed: 0.01, MinRight: 0.98,
			trouble: outage(bisect.Bad, 8, 40, true),
		},
		{
			Name: "a server dies and is repaired", FailsOnBad: 1, MinRight: 1, MaxPauseDelay: 12,
			trouble: outage(bisect.Bad, 0, 8, true),
		},
		{
			Name: "builds fail until a repair", FailsOnBad: 1, MinRight: 1, MaxPauseDelay: 12,
			trouble: outage(bisect.Skip, 0, 8, true),
		},
		{Name: "flaky, and nobody said so", FailsOnBad: 0.2, MaxBlamed: 0.01},
		{Name: "flaky, and nobody said so", FailsOnBad: 0.5, MaxBlamed: 0.01},
		{Name: "flaky, and nobody said so", FailsOnBad: 0.8, MaxBlamed: 0.01},
		{Name: "flaky, and nobody said so", FailsOnGood: 0.1, FailsOnBad: 1, MaxBlamed: 0.01},
		{Name: "flaky, and nobody said so", FailsOnGood: 0.3, FailsOnBad: 1, MaxBlamed: 0.01},
		{Name: "flaky and slow, and nobody said so", FailsOnBad: 0.5, Seconds: slowCheck, MaxBlamed: 0.03},
		{Name: "flaky and slow, and nobody said so", FailsOnBad: 0.8, Seconds: slowCheck, MaxBlamed: 0.03},
		{Name: "flaky and slow, and nobody said so", FailsOnGood: 0.3, FailsOnBad: 1, Seconds: slowCheck, MaxBlamed: 0.03},
		{Name: "streaks of 5 failures", FailsOnBad: 1, MaxBlamed: 0.01, trouble: streaks},
		{Name: "streaks of 5 failures", FailsOnBad: 0.5, Flaky: true, MaxBlamed: 0.01, trouble: streaks},
		{Name: "one failed download", FailsOnBad: 1, MinRight: 1, trouble: failedDownload},
		{Name: "stale files", FailsOnBad: 1, MinRight: 1, trouble: staleFiles},
		{Name: "three probes, one port", FailsOnBad: 1, MinRight: 1, trouble: onePort},
		{Name: "three probes, one port", FailsOnBad: 0.5, Flaky: true, MaxBlamed: 0.01, trouble: onePort},
	}
}

// Measure runs the row's searches.
func (r TroubleRow) Measure(trials int) (Tally, error) {
	check := FlakyRow{FailsOnGood: r.FailsOnGood, FailsOnBad: r.FailsOnBad}
	return experiment{
		commits:  Commits,
		settings: state.Settings{Flaky: r.Flaky, Confirm: 1},
		machine:  Machine{BadEndFirst: true},
		trouble:  r.trouble,
		run: func(rng *rand.Rand, changed bool, serial int) bisect.Observation {
			o := check.run(rng, changed, serial)
			o.CheckCost = cmp.Or(r.Seconds, quickCheck)
			return o
		},
	}.repeat(trials)
}

// override lets a trouble replace the verdict of some runs.
func (t *trial) override(v bisect.Verdict, when func(at bisect.Target, serial int, own bisect.Verdict) bool) {
	check := t.machine.Check
	t.machine.Check = func(at bisect.Target, serial int) bisect.Observation {
		o := check(at, serial)
		if when(at, serial, o.Verdict) {
			o.Verdict = v
		}
		return o
	}
}

// outage gives every run one verdict, from a time between two runs. It never starts before
// the first pass, as that could not be told from a check that does not work.
func outage(v bisect.Verdict, earliest, latest int, repair bool) func(*trial) {
	return func(t *trial) {
		due := earliest + t.rng.IntN(latest-earliest)
		began := -1
		hasPassed, repaired := false, false
		t.override(v, func(_ bisect.Target, serial int, own bisect.Verdict) bool {
			if began < 0 && hasPassed && serial >= due {
				began = serial
			}
			hasPassed = hasPassed || own == bisect.Good
			return began >= 0 && !repaired
		})
		t.machine.Paused = func(runs int) bool {
			t.tally.PauseDelay = max(t.tally.PauseDelay, runs-began)
			repaired = repair
			return repair
		}
	}
}

// streaks makes five runs in a row fail, a fifth of the time. A pause is just resumed.
func streaks(t *trial) {
	left := 0
	t.override(bisect.Bad, func(bisect.Target, int, bisect.Verdict) bool {
		if left == 0 && t.rng.IntN(21) == 0 {
			left = 5
		}
		inStreak := left > 0
		left = max(0, left-1)
		return inStreak
	})
	t.machine.Paused = func(int) bool { return true }
}

// failedDownload skips the first run of the culprit, or of its parent.
func failedDownload(t *trial) {
	unlucky := t.culprit - bisect.Commit(t.rng.IntN(2))
	failed := false
	t.override(bisect.Skip, func(at bisect.Target, _ int, _ bisect.Verdict) bool {
		fails := at.Commit == unlucky && !failed
		failed = failed || fails
		return fails
	})
}

// staleFiles fails the commits from an older one on, unless they are built clean.
func staleFiles(t *trial) {
	from := 2 + bisect.Commit(t.rng.IntN(int(t.culprit)-1))
	t.machine.Leftovers = true
	t.machine.Spoils = func(p bisect.Probe) bool { return !p.Clean && p.Commit >= from }
}

// onePort fails the probes beside the first, from an older commit on.
func onePort(t *trial) {
	from := 2 + bisect.Commit(t.rng.IntN(int(t.culprit)-1))
	t.machine.Slots = 3
	t.machine.Spoils = func(p bisect.Probe) bool { return !p.Alone && p.Slot > 1 && p.Commit >= from }
}
