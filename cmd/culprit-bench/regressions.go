package main

import (
	"regexp"
	"slices"
	"strings"
)

// regressionRange is about how many commits the search for a real regression covers.
const regressionRange = 1000

// A regression is a bug from a project's history: a later commit names the culprit,
// fixes it and adds a test.
type regression struct {
	culprit, fix string
	// good and bad are mainline commits on either side of the culprit, before the fix.
	good, bad string
	// file and title are those of the test.
	file, title string
}

// output is what the check prints when it fails.
func (r regression) output() string { return "FAIL " + r.file + ": " + r.title }

// blames are the words with which a fix leads up to its culprit's hash.
const blames = `regress|introduced|broke|caused by|fixes:|since`

var (
	blamedHash = regexp.MustCompile(`(?is)\b(?:` + blames + `)[^.]{0,40}?\b([0-9a-f]{7,64})\b`)
	testPath   = regexp.MustCompile(`(?i)(^|/)t/|test|spec`)
	// addedTest matches a line of a patch that begins a test, and captures its title.
	addedTest = regexp.MustCompile(`^\+\s*(?:` + strings.Join([]string{
		`test_expect_success [A-Z_,! ]*['"](.+?)['"] `,
		`AT_SETUP\(\[(.+)\]\)`,
		`@test "(.+)"`,
		`func (Test\w+)`,
		`(?:async )?(?:def|fn|(?:public )?void) (test\w+)`,
		`(?:it|test)[( ]['"](.+?)['"]`,
		`TEST(?:_F|_P)?\((.+)\)`,
	}, "|") + `)`)
)

// regressions finds those in the history of a commit, the newest fix first.
func (l *lab) regressions(dir, tip string) []regression {
	line := readMainline(l.git(dir, "rev-list", "--topo-order", "--parents", tip), tip)
	log := l.git(dir, "log", "-z", "--no-merges", "-i", "-E", "--grep="+blames, "--format=%H %B", tip)
	var found []regression
	for record := range strings.SplitSeq(log, "\x00") {
		fix, message, _ := strings.Cut(record, " ")
		r := regression{fix: fix, culprit: line.blamedIn(message)}
		if r.culprit == "" || !line.placeEnds(&r, l.rng.IntN(regressionRange)) {
			continue
		}
		r.file, r.title = firstAddedTest(l.git(dir, "diff-tree", "-p", "-U0", fix))
		if r.title != "" {
			found = append(found, r)
		}
	}
	return found
}

func firstAddedTest(patch string) (file, title string) {
	for line := range strings.Lines(patch) {
		if path, ok := strings.CutPrefix(line, "+++ b/"); ok {
			file = strings.TrimSpace(path)
		}
		if match := addedTest.FindStringSubmatch(line); match != nil && testPath.MatchString(file) {
			return file, strings.Join(match[1:], "")
		}
	}
	return "", ""
}

// A mainline is the path of first parents to a commit, oldest first.
type mainline struct {
	steps []string
	// total counts the commits up to each step, and stepOf says which step brought a
	// commit in.
	total  []int
	stepOf map[string]int
	// plain lists the commits that are no merges, sorted.
	plain []string
}

// readMainline takes the lines of git rev-list --parents, and the hash that they start from.
func readMainline(list, tip string) *mainline {
	m := &mainline{stepOf: map[string]int{}}
	parents := map[string][]string{}
	for line := range strings.Lines(list) {
		hashes := strings.Fields(line)
		parents[hashes[0]] = hashes[1:]
		if len(hashes) == 2 {
			m.plain = append(m.plain, hashes[0])
		}
	}
	slices.Sort(m.plain)
	for next := []string{tip}; len(next) > 0; next = parents[next[0]] {
		m.steps = append(m.steps, next[0])
	}
	slices.Reverse(m.steps)
	for i, step := range m.steps {
		for todo := []string{step}; len(todo) > 0; todo = todo[1:] {
			if _, seen := m.stepOf[todo[0]]; !seen {
				m.stepOf[todo[0]] = i
				todo = append(todo, parents[todo[0]]...)
			}
		}
		m.total = append(m.total, len(m.stepOf))
	}
	return m
}

// blamedIn returns the commit that a message blames, if it blames exactly one.
func (m *mainline) blamedIn(message string) string {
	var blamed []string
	for _, match := range blamedHash.FindAllStringSubmatch(message, -1) {
		i, _ := slices.BinarySearch(m.plain, match[1])
		if i < len(m.plain) && strings.HasPrefix(m.plain[i], match[1]) && !slices.Contains(blamed, m.plain[i]) {
			blamed = append(blamed, m.plain[i])
		}
	}
	if len(blamed) != 1 {
		return ""
	}
	return blamed[0]
}

// placeEnds puts the bad end some commits after the culprit, or else just before the
// fix. It reports whether the mainline ever had the bug.
func (m *mainline) placeEnds(r *regression, after int) bool {
	broken := m.stepOf[r.culprit]
	fixed := m.stepOf[r.fix]
	if broken == 0 || fixed <= broken {
		return false
	}
	bad, _ := slices.BinarySearch(m.total, m.total[broken]+after)
	bad = min(bad, fixed-1)
	good, _ := slices.BinarySearch(m.total, m.total[bad]-regressionRange)
	r.good = m.steps[min(good, broken-1)]
	r.bad = m.steps[bad]
	return true
}
