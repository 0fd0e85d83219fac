package bisect

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Subset names some of a commit's hunks, which count from 1, as in "1-3,7".
// Equal sets have equal names, and the empty set has the empty name.
type Subset string

// SubsetOf names the hunks with these indexes, which count from 0.
func SubsetOf(indexes []int) Subset { return union(indexes).name() }

// Indexes lists the hunks, ascending and counted from 0. It fails unless s names
// a subset of so many hunks.
func (s Subset) Indexes(of int) ([]int, error) {
	var set hunkSet
	for span := range strings.FieldsFuncSeq(string(s), func(r rune) bool { return r == ',' }) {
		from, to, isRange := strings.Cut(span, "-")
		if !isRange {
			to = from
		}
		// What is no number becomes 0, and is refused with the rest.
		first, _ := strconv.Atoi(from)
		last, _ := strconv.Atoi(to)
		if first < 1 || last < first || last > of || len(set) > 0 && first <= set[len(set)-1]+1 {
			return nil, fmt.Errorf("%q is no subset of %d hunks", s, of)
		}
		for i := first; i <= last; i++ {
			set = append(set, i-1)
		}
	}
	return set, nil
}

// A hunkSet holds indexes of hunks, ascending. It is never changed in place.
type hunkSet []int

func (s hunkSet) name() Subset {
	var name []byte
	for i := 0; i < len(s); i++ {
		if i > 0 {
			name = append(name, ',')
		}
		name = strconv.AppendInt(name, int64(s[i]+1), 10)
		first := i
		for i+1 < len(s) && s[i+1] == s[i]+1 {
			i++
		}
		if i > first {
			name = strconv.AppendInt(append(name, '-'), int64(s[i]+1), 10)
		}
	}
	return Subset(name)
}

func (s hunkSet) has(hunk int) bool {
	_, ok := slices.BinarySearch(s, hunk)
	return ok
}

func (s hunkSet) within(other hunkSet) bool {
	return len(s) <= len(other) && !slices.ContainsFunc(s, func(h int) bool { return !other.has(h) })
}

func (s hunkSet) without(other hunkSet) hunkSet {
	return slices.DeleteFunc(slices.Clone(s), other.has)
}

func (s hunkSet) among(other hunkSet) hunkSet {
	return slices.DeleteFunc(slices.Clone(s), func(h int) bool { return !other.has(h) })
}

func union(sets ...hunkSet) hunkSet {
	all := slices.Concat(sets...)
	slices.Sort(all)
	return slices.Compact(all)
}
