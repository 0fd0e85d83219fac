package sim

import "testing"

// So few trials cannot show a share of 1%, which is left to the benchmark. They do catch
// the loss of a remedy or of the growing proof.
func TestTroubleBlamesNoInnocentCommit(t *testing.T) {
	for _, e := range TroubleTable {
		// A statistical search takes far longer to simulate.
		trials := 20
		if e.Settings.Flaky || e.Check.(Chance).OnBad < 0.5 {
			trials = 4
		}
		got, err := e.Measure(t.Context(), trials)
		goal := e.Goal
		if goal.Blamed > 0 {
			goal.Blamed = 1 / float64(trials)
			goal.Right -= goal.Blamed
		}
		if err != nil || !goal.IsMet(got) || goal.PauseDelay > 0 && got.Pauses == 0 {
			t.Errorf("%s, %v: got %+v, %v", e.Trouble.Name, e.Check, got, err)
		}
	}
}
