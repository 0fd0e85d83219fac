package bisect

import (
	"math"
	"slices"
)

// fitted returns the regression on shifts in some cells and the others, and those
// of all these that the values can tell apart.
func (r *levelReading) fitted(cells ...int) (f *fit, included []int) {
	f = r.plain.clone()
	for _, j := range slices.Concat(cells, r.others) {
		if f.canInclude(j) {
			f.include(j)
			included = append(included, j)
		}
	}
	return f, included
}

// unproven wants the culprit to differ from its parent by their own values, and
// in runs that took turns. A machine that changed speed between two batches of
// runs would else pass for a culprit.
func (r *levelReading) unproven(i int) []int {
	var counts [2]int
	var turns []float64 // the difference each time that the two followed each other
	last := point{cell: i}
	for _, p := range r.points {
		if p.cell != i-1 && p.cell != i {
			continue
		}
		if p.cell != last.cell && counts != [2]int{} {
			turns = append(turns, (p.value-last.value)*float64(p.cell-last.cell))
		}
		counts[p.cell-i+1]++
		last = p
	}
	next := []int{r.cells[i].lo}
	if last.cell != i {
		next[0] = r.cells[i].hi
	}
	if min(counts[0], counts[1]) < proofRuns || len(turns) < proofTurns {
		return next
	}

	score := proofScore
	if len(r.others) > 0 {
		score = crowdedProofScore
	}
	// Shifts on both sides leave the two commits to speak for themselves.
	f, _ := r.fitted(i, i-1, i+1)
	if size, stdErr := f.size(i); math.Abs(size) < score*stdErr || !(median(turns)/size >= 0.5) {
		return next
	}
	return nil
}

// describe gives the levels as they would be at the machine's average speed.
func (r *levelReading) describe(i int, c *Conclusion) {
	if r.plain == nil {
		return
	}
	sought := []int{i}
	if i < 0 {
		// The ends are compared by their own values.
		i = len(r.cells) - 2
		sought = []int{i, 1}
	}
	f, included := r.fitted(sought...)
	level := func(cell int) (sum float64) {
		for _, j := range included {
			if j <= cell {
				sum += f.table[j][f.y]
			}
		}
		return sum
	}
	var offset float64
	for _, p := range r.points {
		offset += (p.value - level(p.cell)) / float64(len(r.points))
	}

	from, to := i-1, i
	if len(sought) > 1 {
		from = 0
	}
	var variance float64
	for _, j := range included {
		for _, k := range included {
			if from < min(j, k) && max(j, k) <= to {
				variance -= f.table[j][k] * f.scatter() / f.freedom
			}
		}
	}
	size, margin := level(to)-level(from), studentQuantile(1.96, f.freedom)*math.Sqrt(max(variance, 0))
	if f.scatter() < 2*leastScatter {
		margin = 0
	}
	// What the arithmetic leaves over would turn a count of 0 into 1e-15.
	scale := max(math.Abs(r.origin), math.Abs(r.unit), math.Abs(r.unit*size))
	tidy := func(v float64) float64 {
		if whole := math.Round(v); math.Abs(v-whole) < 1e-12*scale {
			v = whole + 0 // The sum makes -0 a 0.
		}
		return min(max(v, -math.MaxFloat64), math.MaxFloat64)
	}
	value := func(cell int) float64 { return tidy(r.origin + r.unit*(offset+level(cell))) }
	c.Shift = &Shift{
		Before: value(from), After: value(to),
		Low: tidy(r.unit * (size - margin)), High: tidy(r.unit * (size + margin)),
		Start: value(0), End: value(len(r.cells)),
	}
}
