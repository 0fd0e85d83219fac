package sim

import "testing"

// So few trials cannot show a share of 1%, which is left to the benchmark. They do catch
// the loss of a remedy or of the growing proof.
func TestTroubleBlamesNoInnocentCommit(t *testing.T) {
	for _, row := range TroubleRows() {
		// A statistical search takes far longer to simulate.
		trials := 20
		if row.Flaky || row.FailsOnBad < 0.5 {
			trials = 4
		}
		got, err := row.Measure(trials)
		allowed := 0
		if row.MaxBlamed > 0 {
			allowed = 1
		}
		tooLate := row.MaxPauseDelay > 0 && (got.Pauses == 0 || got.PauseDelay > row.MaxPauseDelay)
		if err != nil || got.Blamed > allowed || float64(got.Right+allowed) < row.MinRight*float64(trials) || tooLate {
			t.Errorf("%s, failing %v and %v: got %+v, %v", row.Name, row.FailsOnGood, row.FailsOnBad, got, err)
		}
	}
}
