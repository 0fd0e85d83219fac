package failure

import (
	"regexp"
	"strings"
)

// A ctestParser reads CMake's ctest.
type ctestParser struct {
	record *recorder

	active   bool
	finished bool                // the last test has ended
	outputs  map[string]*details // by the test's number, with --verbose
	details  *details
}

func newCTestParser(all *results) *ctestParser {
	return &ctestParser{record: all.recorder(ctestRunner)}
}

var (
	ctestResult = regexp.MustCompile(`^ *(?:(\d+)/(\d+) +)?Test +#(\d+): (.+?) \.*(?: {3}|\*\*\*)(\S.*?) +[\d.]+ sec$`)
	ctestStart  = regexp.MustCompile(`^ +Start +\d+: `)
	ctestOutput = regexp.MustCompile(`^(\d+): (.*)`)
)

func (p *ctestParser) read(line string) {
	switch {
	case strings.HasPrefix(line, "Test project "):
		*p = ctestParser{record: p.record, active: true, outputs: map[string]*details{}}
		p.record.run()
	case !p.active:
	case strings.HasSuffix(line, " sec") && p.readResult(line):
	case strings.HasPrefix(line, "No tests were found") || strings.Contains(line, "% tests passed"):
		p.record.endRun(afterList(!p.finished && !strings.HasPrefix(line, "No")))
		p.active = false
	case ctestStart.MatchString(line):
		p.details = nil
	default:
		p.readOutput(line)
	}
}

func (p *ctestParser) readOutput(line string) {
	match := ctestOutput.FindStringSubmatch(line)
	if match == nil {
		p.details.add(line)
		return
	}
	number := match[1]
	if strings.HasPrefix(match[2], "Test timeout computed") && len(p.outputs) < maxOpen {
		p.outputs[number] = &details{}
		p.details = nil
		return
	}
	p.outputs[number].add(match[2])
}

// readResult reads a line such as "2/6 Test #2: login .....***Failed    0.01 sec".
func (p *ctestParser) readResult(line string) bool {
	match := ctestResult.FindStringSubmatch(line)
	if match == nil {
		return false
	}
	number := match[3]
	name := match[4]
	result := match[5]
	p.finished = p.finished || match[1] != "" && match[1] == match[2]
	output := p.outputs[number]
	delete(p.outputs, number)
	p.details = nil
	switch {
	case result == "Passed":
		p.record.note("", name, Passed)
	case containsAny(result, "Disabled", "Skipped"):
		p.record.note("", name, Absent)
	case strings.HasPrefix(result, "Not Run"):
		p.record.note("", name, NotReached) // Its program is missing, or its fixture failed.
	case output != nil:
		p.record.failWith("", name, output)
	default:
		p.details = p.record.fail("", name)
		if result != "Failed" {
			p.details.add(result)
		}
	}
	return true
}

func (p *ctestParser) end() {}
