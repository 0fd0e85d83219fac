package sim

import "github.com/git-culprit/git-culprit/bisect"

// A Trouble is something other than the code that decides some runs.
type Trouble struct {
	Name  string
	begin func(*trial)
}

var (
	deadServer  = &Trouble{"a server dies for good", outage(bisect.Bad, 8, 40, false)}
	lateOutage  = &Trouble{"a server dies and is repaired", outage(bisect.Bad, 8, 40, true)}
	earlyOutage = &Trouble{"a server dies and is repaired", outage(bisect.Bad, 0, 8, true)}
	buildOutage = &Trouble{"builds fail until a repair", outage(bisect.Skip, 0, 8, true)}
	unannounced = &Trouble{"flaky, and nobody said so", func(*trial) {}}
	streaky     = &Trouble{"streaks of 5 failures", streaks}
	download    = &Trouble{"one failed download", failedDownload}
	stale       = &Trouble{"stale files", staleFiles}
	crowded     = &Trouble{"three probes, one port", onePort}

	sound = Chance{0, 1}
)

// The seconds that a run takes. A quick check gets a longer proof.
const quick, slow = 0.1, 60

// TroubleTable has each trouble, with the checks that it is hard for.
var TroubleTable = []Experiment{
	{Trouble: deadServer, Settings: flaky, Check: Chance{0, 0.5}, Seconds: quick},
	{Trouble: lateOutage, Settings: flaky, Check: Chance{0, 0.5}, Seconds: quick, Goal: Goal{Right: 0.98, Blamed: 0.01}},
	{Trouble: earlyOutage, Settings: usual, Check: sound, Seconds: quick, Goal: Goal{Right: 1, PauseDelay: 12}},
	{Trouble: buildOutage, Settings: usual, Check: sound, Seconds: quick, Goal: Goal{Right: 1, PauseDelay: 12}},
	{Trouble: unannounced, Settings: usual, Check: Chance{0, 0.2}, Seconds: quick, Goal: Goal{Blamed: 0.01}},
	{Trouble: unannounced, Settings: usual, Check: Chance{0, 0.5}, Seconds: quick, Goal: Goal{Blamed: 0.01}},
	{Trouble: unannounced, Settings: usual, Check: Chance{0, 0.8}, Seconds: quick, Goal: Goal{Blamed: 0.01}},
	{Trouble: unannounced, Settings: usual, Check: Chance{0.1, 1}, Seconds: quick, Goal: Goal{Blamed: 0.01}},
	{Trouble: unannounced, Settings: usual, Check: Chance{0.3, 1}, Seconds: quick, Goal: Goal{Blamed: 0.01}},
	{Trouble: unannounced, Settings: usual, Check: Chance{0, 0.5}, Seconds: slow, Goal: Goal{Blamed: 0.03}},
	{Trouble: unannounced, Settings: usual, Check: Chance{0, 0.8}, Seconds: slow, Goal: Goal{Blamed: 0.03}},
	{Trouble: unannounced, Settings: usual, Check: Chance{0.3, 1}, Seconds: slow, Goal: Goal{Blamed: 0.03}},
	{Trouble: streaky, Settings: usual, Check: sound, Seconds: quick, Goal: Goal{Blamed: 0.01}},
	{Trouble: streaky, Settings: flaky, Check: Chance{0, 0.5}, Seconds: quick, Goal: Goal{Blamed: 0.01}},
	{Trouble: download, Settings: usual, Check: sound, Seconds: quick, Goal: Goal{Right: 1}},
	{Trouble: stale, Settings: usual, Check: sound, Seconds: quick, Goal: Goal{Right: 1}},
	{Trouble: crowded, Settings: usual, Check: sound, Seconds: quick, Goal: Goal{Right: 1}},
	{Trouble: crowded, Settings: flaky, Check: Chance{0, 0.5}, Seconds: quick, Goal: Goal{Blamed: 0.01}},
}

// override gives some runs a verdict in place of their own.
func (t *trial) override(v bisect.Verdict, when func(p bisect.Probe, own bisect.Verdict) bool) {
	t.spoil = func(p bisect.Probe, own bisect.Verdict) bisect.Verdict {
		if when(p, own) {
			return v
		}
		return own
	}
}

// outage gives every run one verdict, from a time between two runs. It never starts before
// the first pass, as that could not be told from a check that does not work.
func outage(v bisect.Verdict, earliest, latest int, repair bool) func(*trial) {
	return func(t *trial) {
		due := earliest + t.rng.IntN(latest-earliest)
		began := -1
		hasPassed, repaired := false, false
		t.override(v, func(_ bisect.Probe, own bisect.Verdict) bool {
			if began < 0 && hasPassed && len(t.targets) >= due {
				began = len(t.targets)
			}
			hasPassed = hasPassed || own == bisect.Good
			return began >= 0 && !repaired
		})
		t.resume = func() bool {
			t.pauseDelay = max(t.pauseDelay, len(t.targets)-began)
			repaired = repair
			return repair
		}
	}
}

// streaks makes five runs in a row fail, a fifth of the time. A pause is just resumed.
func streaks(t *trial) {
	left := 0
	t.override(bisect.Bad, func(bisect.Probe, bisect.Verdict) bool {
		if left == 0 && t.rng.IntN(21) == 0 {
			left = 5
		}
		inStreak := left > 0
		left = max(0, left-1)
		return inStreak
	})
	t.resume = func() bool { return true }
}

// failedDownload skips the first run of the culprit, or of its parent.
func failedDownload(t *trial) {
	unlucky := t.culprit - bisect.Commit(t.rng.IntN(2))
	failed := false
	t.override(bisect.Skip, func(p bisect.Probe, _ bisect.Verdict) bool {
		fails := p.Commit == unlucky && !failed
		failed = failed || fails
		return fails
	})
}

// staleFiles fails the commits from an older one on, unless they are built clean.
func staleFiles(t *trial) {
	from := t.drawUpTo(t.culprit)
	t.leftovers = true
	t.override(bisect.Bad, func(p bisect.Probe, _ bisect.Verdict) bool { return !p.Clean && p.Commit >= from })
}

// onePort fails the probes beside the first, from an older commit on.
func onePort(t *trial) {
	from := t.drawUpTo(t.culprit)
	t.session.Settings.Jobs = 3
	t.override(bisect.Bad, func(p bisect.Probe, _ bisect.Verdict) bool { return !p.Alone && p.Slot > 1 && p.Commit >= from })
}
