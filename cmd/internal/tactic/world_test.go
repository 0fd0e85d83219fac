package tactic_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// parts names the parts of the made-up project. Each is a function with at most one test.
var parts = [...]string{"Price", "Order", "Stock", "Label"}

// code is what a part does, and a test what is expected of it.
type (
	code struct {
		value int
		// version is in the function's name.
		version  int
		isBroken bool // It does not compile.
	}
	test struct {
		exists bool
		wants  int
		calls  int // the version of the function
		// title, suite and wording change how it is reported, and nothing else.
		title, suite, wording int
	}
	part struct {
		code code
		test test
		// An earlier test may spoil this one, or this one may need an earlier one.
		isSpoiled, needsOthers bool
	}
	files [len(parts)]part
)

// isWrong reports that the part's test fails, or would if it were there and could run.
func (p part) isWrong() bool { return p.code.value != p.test.wants || p.isSpoiled }

func (p part) fails() bool { return p.test.exists && p.isWrong() }

type commit struct {
	parents []int
	files   files
	what    string
}

// A world is a history, with a way to check it. Commits are numbered from the root, 0.
type world struct {
	commits []commit
	// good is the good end, or -1.
	good, head int
	// work, if set, is the checkout as it stands.
	work   *files
	rebase *moved

	style  style
	isSlow bool
	slots  int
}

// moved says how a branch with a new test was rebased.
type moved struct{ base, upstream, before, part int }

// A change is something that a commit does to a part. It reports false if it cannot.
type change func(random *rand.Rand, p *part) bool

var changes = map[string]change{
	"bug": func(random *rand.Rand, p *part) bool {
		wasRight := !p.isWrong()
		p.code.value += 1 + random.IntN(3)
		return wasRight
	},
	"fix": func(_ *rand.Rand, p *part) bool {
		wasWrong := p.isWrong()
		p.code.value = p.test.wants
		p.isSpoiled = false
		return wasWrong
	},
	"add": func(_ *rand.Rand, p *part) bool {
		wasMissing := !p.test.exists
		p.test.exists = true
		return wasMissing
	},
	"delete":  func(_ *rand.Rand, p *part) bool { p.test.exists = false; return true },
	"unbuild": func(_ *rand.Rand, p *part) bool { p.code.isBroken = true; return true },
	"retitle": func(_ *rand.Rand, p *part) bool { p.test.title++; return p.test.exists },
	"move":    func(_ *rand.Rand, p *part) bool { p.test.suite = 1 - p.test.suite; return p.test.exists },
	"reword":  func(_ *rand.Rand, p *part) bool { p.test.wording++; return p.test.exists },
	"rename": func(_ *rand.Rand, p *part) bool {
		p.code.version++
		p.test.calls++
		p.test.title++
		return p.test.exists
	},
	"redefine": func(_ *rand.Rand, p *part) bool {
		wasRight := !p.isWrong()
		p.code.value += 10
		p.test.wants = p.code.value
		return wasRight && p.test.exists
	},
	"expect": func(random *rand.Rand, p *part) bool {
		wasRight := !p.isWrong()
		p.test.wants += []int{-10, 5}[random.IntN(2)]
		return wasRight && p.test.exists
	},
	"spoil": func(_ *rand.Rand, p *part) bool {
		wasRight := !p.isWrong()
		p.isSpoiled = true
		return wasRight && p.test.exists
	},
}

// rarer lists the changes of which each world has only some.
var rarer = []string{"fix", "delete", "unbuild", "retitle", "move", "reword", "rename", "redefine", "expect", "spoil"}

// newWorld draws worlds until one has a failing check.
func newWorld(seed uint64) *world {
	random := rand.New(rand.NewPCG(seed, 23))
	for {
		w := &world{
			good:   -random.IntN(3) / 2,
			style:  style(random.IntN(int(styles))),
			isSlow: random.IntN(3) == 0,
			slots:  []int{1, 3}[random.IntN(2)],
		}
		w.grow(random)
		switch random.IntN(8) {
		case 0:
			w.edit(random)
		case 1:
			w.addRebasedBranch(random)
		}
		if today := w.today(); today.builds() && len(w.guilty()) > 0 {
			return w
		}
	}
}

// While a branch is open, it alone changes the parts from shared on, and its merge takes those.
const shared = 2

func (w *world) grow(random *rand.Rand) {
	kinds := []string{"bug", "bug", "add"}
	for _, i := range random.Perm(len(rarer))[:1+random.IntN(4)] {
		kinds = append(kinds, rarer[i])
	}
	var root files
	for i := range root {
		root[i].test = test{exists: random.IntN(4) > 0, suite: random.IntN(2)}
		root[i].needsOthers = random.IntN(12) == 0
	}
	w.commits = []commit{{files: root}}

	branch := -1
	for size := 12 + random.IntN(50); len(w.commits) < size || branch >= 0; {
		switch roll := random.IntN(10); {
		case branch >= 0 && roll < 2:
			merged := w.commits[w.head].files
			copy(merged[shared:], w.commits[branch].files[shared:])
			w.head = w.add(commit{parents: []int{w.head, branch}, files: merged, what: "merge"})
			branch = -1
		case branch >= 0 && roll < 7:
			branch = w.addChild(random, branch, kinds, shared, len(parts))
		case branch >= 0:
			w.head = w.addChild(random, w.head, kinds, 0, shared)
		case roll == 0:
			branch = w.addChild(random, w.head, kinds, shared, len(parts))
		default:
			w.head = w.addChild(random, w.head, kinds, 0, len(parts))
		}
	}
}

func (w *world) add(c commit) int {
	w.commits = append(w.commits, c)
	return len(w.commits) - 1
}

// addChild makes a commit that may change the parts from first up to end.
func (w *world) addChild(random *rand.Rand, parent int, kinds []string, first, end int) int {
	c := commit{parents: []int{parent}, files: w.commits[parent].files}
	for i := first; i < end; i++ {
		if c.files[i].code.isBroken && random.IntN(3) == 0 {
			c.files[i].code.isBroken = false
			c.what += fmt.Sprintf("repair %s ", parts[i])
		}
	}
	i, kind := first+random.IntN(end-first), kinds[random.IntN(len(kinds))]
	if changed := c.files[i]; random.IntN(3) == 0 && changes[kind](random, &changed) {
		c.files[i] = changed
		c.what += kind + " " + parts[i]
	}
	return w.add(c)
}

// edit gives the checkout a new test, or a bug.
func (w *world) edit(random *rand.Rand) {
	work := w.commits[w.head].files
	kind := []string{"add", "add", "bug"}[random.IntN(3)]
	if !slices.ContainsFunc(work[:], part.fails) && changes[kind](random, &work[random.IntN(len(parts))]) {
		w.work = &work
	}
}

// addRebasedBranch makes the good end a branch that adds a test, and the bad end its rebase.
func (w *world) addRebasedBranch(random *rand.Rand) {
	i := random.IntN(len(parts))
	upstream := w.commits[w.head].files
	if slices.ContainsFunc(w.commits, func(c commit) bool { return c.files[i].test.exists }) {
		return
	}
	withTest := func(f files) files {
		f[i].test.exists = true
		return f
	}
	w.good = w.add(commit{parents: []int{0}, files: withTest(w.commits[0].files), what: "before the rebase"})
	w.rebase = &moved{upstream: w.head, before: w.good, part: i}
	w.head = w.add(commit{parents: []int{w.head}, files: withTest(upstream), what: "after the rebase"})
}

func (w *world) today() files {
	if w.work != nil {
		return *w.work
	}
	return w.commits[w.head].files
}

func (f files) builds() bool {
	return !slices.ContainsFunc(f[:], func(p part) bool { return p.code.isBroken })
}

// theWork stands among the guilty for the user's own changes.
const theWork = -1

// guilty returns, for each failing test, the commits since which its part has been wrong.
func (w *world) guilty() (guilty [][]int) {
	for i, p := range w.today() {
		switch {
		case !p.fails():
		case w.commits[w.head].files[i].isWrong():
			guilty = append(guilty, w.breakers(i, w.head))
		default:
			guilty = append(guilty, []int{theWork})
		}
	}
	return guilty
}

// breakers follows a wrong part back from a commit. It finds two if a branch has mended the part and
// then put the same fault back, while the mainline had it all along: undoing either cures the merge.
func (w *world) breakers(i, at int) []int {
	c := w.commits[at]
	from := c.parents[:1]
	if len(c.parents) > 1 && i >= shared {
		from = slices.DeleteFunc(slices.Clone(c.parents), func(p int) bool { return w.commits[p].files[i] != c.files[i] })
	}
	if !w.commits[from[0]].files[i].isWrong() {
		return []int{at}
	}
	var breakers []int
	for _, parent := range from {
		breakers = append(breakers, w.breakers(i, parent)...)
	}
	return slices.Compact(slices.Sorted(slices.Values(breakers)))
}

func (w *world) isAncestor(older, newer int) bool {
	reaches := make([]bool, len(w.commits))
	reaches[newer] = true
	for at := newer; at > older; at-- {
		for _, parent := range w.commits[at].parents {
			reaches[parent] = reaches[parent] || reaches[at]
		}
	}
	return reaches[older]
}

// merged returns the files of one commit merged onto another, or false for a conflict.
func (w *world) merged(theirs, ours int) (files, bool) {
	base := min(theirs, ours)
	for !w.isAncestor(base, theirs) || !w.isAncestor(base, ours) {
		base--
	}
	result := w.commits[ours].files
	for i, was := range w.commits[base].files {
		switch their := w.commits[theirs].files[i]; {
		case their == was || their == result[i]:
		case result[i] == was:
			result[i] = their
		default:
			return result, false
		}
	}
	return result, true
}

func (w *world) String() string {
	story := fmt.Sprintf("good %d, head %d, style %d, slow %v, %d slots, work %v\n", w.good, w.head, w.style, w.isSlow, w.slots, w.work != nil)
	for i, c := range w.commits {
		if c.what != "" || i > 0 && c.parents[0] != i-1 {
			story += fmt.Sprintf("%d%v %s; ", i, c.parents, c.what)
		}
	}
	return story + fmt.Sprintf("\nroot %+v", w.commits[0].files)
}
