package bisect

import "slices"

// A finding is how the search of a chain, or an audit of it, stands.
type finding struct {
	kind findingKind
	// want lists the probes that are needed, running ones too, most useful first.
	want       []Probe
	remedy     Remedy
	place      int // for RunElsewhere
	conclusion *Conclusion
	// remaining counts the commits that may still be the culprit, if that is known.
	remaining int
}

type findingKind int

const (
	// needsProbes, needsRemedy and concluded each come with the field that they name.
	needsProbes findingKind = iota + 1
	needsRemedy
	concluded
	// baseFails says that the chain gives no proof, because its base does not pass.
	baseFails
	// branchPasses says that a branch passes up to the merge that ends it.
	branchPasses
	// noObjection says that an audit has nothing against going on.
	noObjection
)

func accepted() finding { return finding{kind: noObjection} }

func wanting(probes ...Probe) finding { return finding{kind: needsProbes, want: probes} }

func remedied(r Remedy) finding { return finding{kind: needsRemedy, remedy: r} }

func concluding(c *Conclusion) finding { return finding{kind: concluded, conclusion: c} }

func ending(e Ending, witness Commit) finding {
	return concluding(&Conclusion{Ending: e, Witness: witness})
}

// into makes the finding what a plan says to do, and cancels the probes that it does not want.
func (f finding) into(plan Plan, slots []Slot) Plan {
	plan.Remedy = f.remedy
	plan.Place = f.place
	plan.Conclusion = f.conclusion
	plan.Start = startable(f.want, slots)
	plan.Cancel = nil
	for _, s := range slots {
		if s.Running != nil && !slices.Contains(f.want, *s.Running) {
			plan.Cancel = append(plan.Cancel, s.ID)
		}
	}
	return plan
}

// among records how many commits may still be the culprit.
func (f finding) among(remaining int) finding {
	f.remaining = remaining
	return f
}

// waiting reports that the caller must act before the search can say more.
func (f finding) waiting() bool { return f.kind == needsProbes || f.kind == needsRemedy }

func (f finding) is(e Ending) bool { return f.kind == concluded && f.conclusion.Ending == e }
