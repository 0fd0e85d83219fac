package bisect

import (
	"math"
	"slices"
)

// leastScatter is added to a sum of squares of values that span about 1, so that
// numbers without noise have a little, well above rounding errors.
const leastScatter = 1e-12

// shiftScales is the prior over the size of a shift, in standard deviations of the
// noise. Each part has the density x²·N(x; 0, variance), which peaks at
// sqrt(2·variance) and vanishes at zero. Without that gap no number of runs would
// tell a tiny shift from none.
var shiftScales = [...]struct{ variance, share float64 }{
	{MinShift * MinShift / 2.0, 0.35}, {4, 0.3}, {64, 0.2}, {1e4, 0.1}, {1e8, 0.05},
}

// A fit is a regression of the values on a shift in each cell, for a machine whose
// speed takes a random walk from run to run.
type fit struct {
	// table holds the sums of products of one column for each cell, which is 1 for
	// the runs that have its shift, and one for the values, with the walk taken out.
	// A last row and column stand for the next run. See include.
	table [][]float64
	// y and next index the last two columns.
	y, next int
	// freedom is the number of values that are left to estimate the noise.
	freedom float64
	// evidence is the log of the prior times the chance of the values.
	evidence float64
}

// newFit takes points in the order of time. drift is the variance of one step of
// the walk, relative to that of the noise.
func newFit(points []point, cells int, drift, prior float64) *fit {
	f := &fit{table: squareTable(cells + 2), y: cells, next: cells + 1, freedom: float64(len(points) - 1)}

	// A Kalman smoother tells the walk from the noise. Its gains are the same for
	// every column.
	n := len(points)
	forward, backward := make([]float64, n), make([]float64, n)
	variance, logDet := 1.0, 0.0
	for i := 1; i < n; i++ {
		ahead := variance
		if points[i].serial != points[i-1].serial {
			ahead += drift
		}
		backward[i-1] = variance / ahead
		forward[i] = ahead / (ahead + 1)
		variance = forward[i]
		logDet += math.Log(ahead + 1)
	}

	column, walk := make([]float64, n), make([]float64, n)
	for j, row := range f.table[:f.next] {
		for i, p := range points {
			switch {
			case j == f.y:
				column[i] = p.value
			case p.cell < j:
				column[i] = 0
			default:
				column[i] = 1
			}
		}
		level := column[0]
		for i, v := range column {
			level += forward[i] * (v - level)
			walk[i] = level
		}
		row[f.next] = -level
		f.table[f.next][j] = -level
		var withValues float64
		for i := n - 1; i >= 0; i-- {
			level = walk[i] + backward[i]*(level-walk[i])
			row[points[i].cell] += column[i] - level
			withValues += (column[i] - level) * points[i].value
		}
		for k := cells - 2; k >= 0; k-- {
			row[k] += row[k+1]
		}
		row[f.y] = withValues
	}
	f.table[f.next][f.next] = -(1 + variance + drift)
	f.evidence = math.Log(prior) - logDet/2 - f.freedom/2*math.Log(f.scatter())
	return f
}

func squareTable(n int) [][]float64 {
	table, all := make([][]float64, n), make([]float64, n*n)
	for i := range table {
		table[i] = all[i*n : (i+1)*n]
	}
	return table
}

func (f *fit) clone() *fit {
	g := *f
	g.table = squareTable(len(f.table))
	for i, row := range f.table {
		copy(g.table[i], row)
	}
	return &g
}

// scatter is the sum of squares that the included shifts leave unexplained.
func (f *fit) scatter() float64 { return max(f.table[f.y][f.y], 0) + leastScatter }

// canInclude reports whether the values say anything new about a shift in cell j.
func (f *fit) canInclude(j int) bool { return f.table[j][j] > 1e-6 && f.freedom > 1 }

// include adds a shift in cell j to the regression, by the sweep operator. Its row
// then holds its size and, negated, its variance relative to the noise. The other
// rows hold what it leaves unexplained.
func (f *fit) include(j int) {
	pivot, d := f.table[j], f.table[j][j]
	for i, row := range f.table {
		if i == j {
			continue
		}
		factor := row[j] / d
		for k, v := range pivot {
			row[k] -= factor * v
		}
		row[j] = factor
	}
	for k := range pivot {
		pivot[k] /= d
	}
	pivot[j] = -1 / d
	f.freedom--
}

// size returns an included shift and its standard error.
func (f *fit) size(j int) (size, stdErr float64) {
	return f.table[j][f.y], math.Sqrt(max(-f.table[j][j], 0) * f.scatter() / f.freedom)
}

// support is the log of the Bayes factor for one more shift, in cell j.
func (f *fit) support(j int) float64 {
	xx, xy, yy := f.table[j][j], f.table[j][f.y], f.scatter()
	if xx <= 1e-6 {
		return 0
	}
	var logs [len(shiftScales)]float64
	for i, s := range shiftScales {
		explained := xy * xy / (xx + 1/s.variance)
		left := max(yy-explained, leastScatter)
		width := 1 + s.variance*xx
		logs[i] = math.Log(s.share * (1 + f.freedom*explained/left) / (width * math.Sqrt(width)))
		logs[i] -= f.freedom / 2 * math.Log(left/yy)
	}
	return logSum(logs[:])
}

// steadyForecast is for the next run if there is no further shift.
func (f *fit) steadyForecast() forecast {
	mean := -f.table[f.next][f.y]
	return forecast{mean: mean, square: mean*mean - f.table[f.next][f.next]*f.scatter()/f.freedom}
}

// forecast is for the next run if there is a further shift in cell j. has is 1 if
// the run has that shift and 0 if not.
func (f *fit) forecast(j int, has float64) forecast {
	// The ridge bounds a shift that no run has measured, and is too small to count
	// as noise where there is none.
	xx, xy := max(f.table[j][j], 0.05), f.table[j][f.y]
	noise := max(f.scatter()-xy*xy/xx, leastScatter) / max(f.freedom-1, 1)
	lever := f.table[f.next][j] + has
	mean := lever*xy/xx - f.table[f.next][f.y]
	return forecast{mean: mean, square: mean*mean + noise*(lever*lever/xx-f.table[f.next][f.next])}
}

// logSum is the log of the sum of the numbers whose logs are given.
func logSum(logs []float64) float64 {
	top := slices.Max(logs)
	if math.IsInf(top, -1) {
		return top
	}
	var sum float64
	for _, l := range logs {
		sum += math.Exp(l - top)
	}
	return top + math.Log(sum)
}

// studentQuantile approximates the value that Student's t exceeds as often as a
// normal value exceeds z.
func studentQuantile(z, freedom float64) float64 {
	a := z * (8*freedom + 3) / (8*freedom + 1)
	return math.Sqrt(freedom * math.Expm1(a*a/freedom))
}
