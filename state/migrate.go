package state

import "strings"

// An oldSession is a file of format 1 or 2. It has the fields that those share with the
// current format, and the ones that have gone since. This file is all that knows of them.
type oldSession struct {
	Session
	// Rules was 0 if the session got its check from a program that did nothing unasked.
	Rules int `json:"rules"`
	// Snapshot named the file with the uncommitted changes, if there were any.
	Snapshot string   `json:"snapshot"`
	LeftOut  []string `json:"left_out"`
	// Outside said that probes had moved to the cache folder, or with Unhidden to the home folder.
	Outside  bool `json:"outside"`
	Unhidden bool `json:"unhidden"`

	Probes   []oldProbe  `json:"probes"`
	Standing oldStanding `json:"standing"`
}

// A variant was the name of a trial's edits and selection, as in "tests 1a2b, narrow 3c4d".
type (
	oldProbe struct {
		Probe
		Variant string `json:"variant"`
		Outside bool   `json:"outside"`
	}
	oldStanding struct {
		Standing
		Variant string `json:"variant"`
	}
)

// OldWorkID is the ID of the uncommitted changes in a migrated session.
const OldWorkID = "migrated"

// migrate returns the session that means the same.
func (old *oldSession) migrate() *Session {
	s := &old.Session
	s.Version = currentFormat
	s.Standing = old.Standing.Standing
	s.Standing.Carried, _ = parseVariant(old.Standing.Variant)
	s.Probes = []Probe{}
	for _, p := range old.Probes {
		p.Edits, p.Only = parseVariant(p.Variant)
		if p.Outside && !old.Outside {
			p.Elsewhere = InCache
		}
		s.Probes = append(s.Probes, p.Probe)
	}
	switch {
	case old.Unhidden:
		s.Place = InHome
	case old.Outside:
		s.Place = InCache
	case len(s.Probes) > 0:
		s.Place = InStore
	}
	if old.Rules == 0 && s.Settings.HasCheck() {
		doNothingUnasked(&s.Settings)
	}
	if s.Settings.HasCheck() {
		old.migrateWork()
	}
	return s
}

// doNothingUnasked sets the switches with which a search goes on as it began in format 1.
func doNothingUnasked(t *Settings) {
	t.AnyFailure = t.BadIf == "" && t.Metric == ""
	t.ConfirmGiven = true
	t.NoSetup = true
	t.NoNarrow = true
	t.NoReports = true
	t.NoRepair = true
	t.NoGuess = true
	t.NoUncommitted = true
	t.NoCarryTests = true
	t.NoRebase = true
}

// migrateWork keeps the snapshot, which the old formats took at the start.
func (old *oldSession) migrateWork() {
	old.Work = &Work{LeftOut: old.LeftOut}
	if old.Snapshot != "" {
		old.Work.ID = OldWorkID
	}
	// Hunks that were not narrowed to the end may hold an innocent file's content.
	if x := old.Explanation; old.Standing.Uncommitted != nil && x != nil && x.Status != Minimal {
		x.Patch = ""
	}
}

// parseVariant returns the edits and the selection with the IDs that they would get today,
// so that their runs count when the session goes on.
func parseVariant(variant string) (edits []Edit, only *Selection) {
	variant, _, _ = strings.Cut(variant, " in ") // The rest repeated Probe.Inside.
	for part := range strings.SplitSeq(variant, ", ") {
		switch kind, id, _ := strings.Cut(part, " "); kind {
		case "":
		case "narrow":
			only = &Selection{ID: id}
		case "uncommitted":
			edits = append(edits, Edit{Kind: WorkEdit, ID: OldWorkID})
		default:
			edits = append(edits, Edit{Kind: EditKind(kind), ID: id})
		}
	}
	return edits, only
}
