package main

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
)

// A history describes a repository to generate. Its commits are numbered from 0, the
// good end, to last, the bad end. Each writes its number to the file "n".
type history struct {
	last int
	// parents gives the parents of a commit. If it is nil, the history is a line.
	parents func(n int) []int
	// message, if not nil, gives a commit's message.
	message func(n int) string
	// change, if not nil, writes a commit's other files.
	change func(n int, write func(path, content string))
}

// A repo is a repository in the lab, with the range to search.
type repo struct {
	dir, good, bad string
	// build, if set, brings the checkout up to date.
	build []string
}

// generate makes the repository, with its bad end checked out.
func (l *lab) generate(name string, h history) repo {
	r := repo{dir: l.path(name), good: "good", bad: "main"}
	l.git(l.dir, "init", "-q", "-b", r.bad, r.dir)
	cmd := l.command(r.dir, "git", "fast-import", "--quiet")
	cmd.Stdin = h.stream()
	l.succeed(cmd)
	l.git(r.dir, "reset", "-q", "--hard")
	return r
}

// stream gives the history in the format of git fast-import.
func (h history) stream() io.Reader {
	w := &bytes.Buffer{}
	file := func(path, content string) {
		fmt.Fprintf(w, "M 644 inline %s\ndata %d\n%s\n", path, len(content), content)
	}
	for n := range h.last + 1 {
		fmt.Fprintf(w, "commit refs/heads/main\nmark :%d\n", n+1)
		message := fmt.Sprint("c", n)
		if h.message != nil {
			message = h.message(n)
		}
		fmt.Fprintf(w, "committer Dev <dev@example.com> %d +0000\ndata <<END\n%s\nEND\n", 1_500_000_000+60*n, message)
		if h.parents != nil {
			word := "from"
			for _, parent := range h.parents(n) {
				fmt.Fprintf(w, "%s :%d\n", word, parent+1)
				word = "merge"
			}
		}
		file("n", fmt.Sprintln(n))
		if h.change != nil {
			h.change(n, file)
		}
	}
	fmt.Fprint(w, "reset refs/tags/good\nfrom :1\n")
	return w
}

// topicBranches is a history like that of the Git project: a quarter of it is
// mainline, mostly merges of short branches that forked a while before. Some
// branches merge the mainline on their way.
func topicBranches(last int, rng *rand.Rand) history {
	parents := [][]int{nil}
	add := func(p ...int) int {
		parents = append(parents, p)
		return len(parents) - 1
	}
	mainline := []int{0}
	for len(parents) <= last {
		tip := mainline[len(mainline)-1]
		length := 1 + int(3.2*rng.ExpFloat64())
		if rng.IntN(10) == 0 || len(parents)+length > last {
			mainline = append(mainline, add(tip))
			continue
		}
		fork := max(0, len(mainline)-1-rng.IntN(300))
		topic := add(mainline[fork])
		for range length - 1 {
			if later := len(mainline) - 1 - fork; later > 0 && rng.IntN(10) == 0 {
				fork += 1 + rng.IntN(later)
				topic = add(topic, mainline[fork])
			} else {
				topic = add(topic)
			}
		}
		mainline = append(mainline, add(tip, topic))
	}
	return history{last: last, parents: func(n int) []int { return parents[n] }}
}

// cProject is a line of commits in a tree of many files. A few of them are a C
// program, built by make, that prints the number of its commit. Each commit changes
// one source file and five other files.
func cProject(last, files int, rng *rand.Rand) history {
	const sources = 40
	source := func(i, n int) (string, string) {
		return fmt.Sprintf("src/f%d.c", i), fmt.Sprintf("#include <stdio.h>\nint f%d(void) { return puts(\"%d\"); }\n", i, n)
	}
	data := func(i, n int) (string, string) {
		return fmt.Sprintf("data/%d/%d.txt", i/100, i), strings.Repeat(fmt.Sprintln(i, n), 20)
	}
	return history{last: last, change: func(n int, write func(path, content string)) {
		if n > 0 {
			write(source(rng.IntN(sources), n))
			for range 5 {
				write(data(rng.IntN(files), n))
			}
			return
		}
		write(".gitignore", "*.o\n/program\n")
		write("Makefile", "program: $(patsubst %.c,%.o,$(wildcard src/*.c))\n\t$(CC) -o $@ $^\nsrc/main.o: n\n")
		write("src/main.c", "#include <stdio.h>\nint main(void) { printf(\"%d\\n\",\n#include \"../n\"\n); }\n")
		for i := range sources {
			write(source(i, n))
		}
		for i := range files {
			write(data(i, n))
		}
	}}
}

// slowProject is a line of commits that each change one of many sources. Its compiler only
// waits a tenth of a second, so that the times depend on what is built and not on the machine.
func slowProject(last, sources int, rng *rand.Rand) history {
	const makefile = "program: n $(patsubst %.src,%.out,$(wildcard src/*.src))\n\tcp n $@\n%.out: %.src\n\tsleep 0.1; cp $< $@\n"
	changed := rng.Perm(sources)
	return history{last: last, change: func(n int, write func(path, content string)) {
		if n > 0 {
			write(fmt.Sprintf("src/%d.src", changed[n%sources]), fmt.Sprintln(n))
			return
		}
		write(".gitignore", "*.out\n/program\n")
		write("Makefile", makefile)
		for i := range sources {
			write(fmt.Sprintf("src/%d.src", i), "0\n")
		}
	}}
}
