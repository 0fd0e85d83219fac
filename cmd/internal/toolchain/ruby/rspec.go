package ruby

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/scan"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/testlog"
	"github.com/git-culprit/git-culprit/state"
)

var rspec = toolchain.Runner{
	Name:   "rspec",
	Report: &toolchain.Report{Switch: switchRSpec, Refusal: "cannot load such file", Suffix: ".rspec.json", Read: readRSpec},
	Select: &toolchain.Select{
		Find: toolchain.Called("rspec"), Args: selectRSpec,
		Variable: "SPEC_OPTS", Value: rspecOption, Filters: "-e --example", Lacks: toolchain.LacksFile,
	},
}

// addFormatter has RSpec's JSON formatter listen beside the user's. A --format in SPEC_OPTS
// would replace theirs, where a --require adds to what they have.
const addFormatter = `require "rspec/core/formatters/json_formatter"
RSpec.configure do |config|
  config.before(:suite) do
    file = File.open(File.join(__dir__, "#{Process.pid}.rspec.json"), "w")
    file.sync = true
    config.reporter.register_listener(RSpec::Core::Formatters::JsonFormatter.new(file), :stop, :close)
  end
end
`

func switchRSpec(c toolchain.Switching) []string {
	script := c.Dir + "/add_formatter.rb"
	if os.WriteFile(script, []byte(addFormatter), 0o600) != nil {
		return nil
	}
	return c.Adding("SPEC_OPTS", "--require", script)
}

type rspecExample struct {
	Name      string `json:"full_description"`
	Status    string `json:"status"`
	File      string `json:"file_path"`
	Line      int    `json:"line_number"`
	Exception struct{ Class, Message string }
}

// readRSpec decodes one example at a time, as each failure comes with its whole stack.
func readRSpec(file toolchain.ReportFile, record *testlog.Recorder) error {
	decoder := json.NewDecoder(scan.Decoded(file))
	for token := json.Token(nil); token != json.Delim('['); {
		var err error
		if token, err = decoder.Token(); err != nil {
			return err
		}
	}
	var example rspecExample
	for decoder.More() {
		example = rspecExample{}
		if err := decoder.Decode(&example); err != nil {
			return err
		}
		noteExample(example, file, record)
	}
	// A list that was cut off says nothing of the examples that it lacks.
	if _, err := decoder.Token(); err != nil {
		return err
	}
	// With --fail-fast, a failure is the last one.
	record.Run().Others = testlog.AfterList(example.Status == "failed")
	return nil
}

func noteExample(example rspecExample, file toolchain.ReportFile, record *testlog.Recorder) {
	suite := path.Clean(file.Clean(example.File))
	name := file.Clean(example.Name)
	switch example.Status {
	case "passed":
		record.Note(suite, name, testlog.Passed)
	case "failed":
		d := record.Fail(suite, name)
		d.Locate(fmt.Sprintf("%s:%d", suite, example.Line))
		if !strings.HasPrefix(example.Exception.Class, "RSpec::") {
			d.Add(example.Exception.Class)
		}
		for line := range strings.SplitSeq(example.Exception.Message, "\n") {
			d.Add(file.Clean(line))
		}
	default:
		record.Note(suite, name, testlog.Absent)
	}
}

// selectRSpec names the tests' files unless the check names some, which saves loading the others.
func selectRSpec(args []string, tests []state.Test) []string {
	if !slices.ContainsFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") }) {
		args = append(args, toolchain.FilesOf(tests)...)
	}
	return append(args, rspecFilter(tests)...)
}

func rspecFilter(tests []state.Test) []string {
	return toolchain.Each(tests, func(t state.Test) string { return "--example=" + t.Name })
}

func rspecOption(tests []state.Test) string { return text.Quote(rspecFilter(tests)...) }
