package mcpserver

import (
	"encoding/json"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/config"
)

func TestHintsAreCalls(t *testing.T) {
	const id = "3f9c2a71"
	anew := advice.Command{
		Verb: "run", Good: []string{"1a"}, Bad: "2b", Check: []string{"make", "a b"},
		Options: []advice.Option{advice.Switch("find-fix"), advice.Set("j", "2"), advice.Set("launcher", "ssh a")},
	}
	patches := advice.Resume(id, advice.Set("patch", "1a"), advice.Fill("patch", "<commit>"))
	for _, c := range []struct {
		command advice.Command
		want    string
	}{
		{advice.Resume(id, advice.Set("max-runs", "2000")), `run_bisect {"max_runs":2000,"session_id":"3f9c2a71"}`},
		{advice.Resume(id, advice.Switch("no-find-fix")), `run_bisect {"find_fix":false,"session_id":"3f9c2a71"}`},
		{advice.Resume(id, advice.Switch("no-no-setup")), `run_bisect {"no_setup":false,"session_id":"3f9c2a71"}`},
		{patches, `run_bisect {"patch":["1a","<commit>"],"session_id":"3f9c2a71"}`},
		{advice.At("", "output", "1a"), `probe_output {"ref":"1a","session_id":"3f9c2a71"}`},
		{advice.On("", "bad").WithBlank("<rev>"), `mark_commit {"ref":"<rev>","session_id":"3f9c2a71","verdict":"bad"}`},
		{advice.Command{Verb: "start", Bad: "3c", Good: []string{"1a", "2b"}}, `start_bisect {"bad_ref":"3c","good_ref":"1a","more_good_refs":["2b"],"repo_path":"app"}`},
		{anew, `start_bisect {"bad_ref":"2b","check_command":"make 'a b'","find_fix":true,"good_ref":"1a","jobs":2,"repo_path":"app"}`},
	} {
		lines, _ := subject{session: id, dir: "app"}.inToolTerms([]advice.Advice{advice.Try("then", c.command)})
		if lines[0] != "then: "+c.want {
			t.Errorf("%s became %s, want %s", c.command, lines[0], c.want)
		}
	}

	_, calls := subject{}.inToolTerms([]advice.Advice{
		advice.Try("probe here", advice.Resume(id, advice.Set("launcher", ""))),
		advice.Say("a file is named git culprit stop"),
	})
	if len(calls) > 0 {
		t.Errorf("no tool can do this: %v", calls)
	}
}

func TestRunTakesEveryOptionThatAHintMayName(t *testing.T) {
	var schema jsonschema.Schema
	if err := json.Unmarshal(new(service).runBisect().Tool.RawInputSchema, &schema); err != nil {
		t.Fatal(err)
	}
	for _, o := range config.Options {
		namesCheck := o.Name == "exec" || o.Name == "check"
		if o.Group == config.Search && !o.Personal && !namesCheck && schema.Properties[argumentName(o.Name)] == nil {
			t.Errorf("run_bisect does not take --%s", o.Name)
		}
	}
}
