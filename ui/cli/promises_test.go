package cli

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/tidwall/gjson"

	"tokbeat/fixtures"
	"tokbeat/probe"
)

func TestReportsFollowTheSchema(t *testing.T) {
	url, compiler := fakeServer(t).URL, jsonschema.NewCompiler()
	commandsBySchema := map[string][][]string{
		"report": {
			{"ask", "Hi", "--url", url},
			{"ask", "401", "--url", url},
			{"ask", "whole", "--url", url},
			{"replay", "testdata/format1/untimed.jsonl"},
		},
		"collection": {
			{"demo", "agent"}, {"replay", "testdata/format1"}, {"replay", "load", "--stream", "all"},
			{"replay", "testdata/vllm.json"},
		},
		"comparison": {{"compare", "two-rates", "cut"}, {"compare", url, url, "--prompt", "Hi", "--repeat", "3"}},
		"load": {
			{"demo", "load"},
			{"load", "--url", url, "--sweep-rate", "50,100", "--requests", "2"},
			{"load", "--url", url, "--prompt", "401", "--same-prompts"},
		},
		"waits":       {{"ttft", "--url", url, "--rounds", "1"}},
		"calibration": {{"calibrate"}},
	}
	for _, demo := range fixtures.Demos() {
		if !demo.IsLoad && demo.Name != "agent" {
			commandsBySchema["report"] = append(commandsBySchema["report"], []string{"demo", demo.Name})
		}
	}
	for name, commands := range commandsBySchema {
		schema, err := compiler.Compile("../../docs/report.schema.json#/$defs/" + name)
		if err != nil {
			t.Fatal(err)
		}
		for _, args := range commands {
			output, err := jsonschema.UnmarshalJSON(strings.NewReader(tokbeat(append(args, "--json")...).stdout))
			if err == nil {
				err = schema.Validate(output)
			}
			if err != nil {
				t.Errorf("%v: %v", args, err)
			}
		}
		if schema.Validate(map[string]any{"schema": 1}) == nil {
			t.Errorf("the schema of a %s accepts one with nothing in it", name)
		}
	}
}

func TestTheSchemaAndTheManualHaveEveryFinding(t *testing.T) {
	listed := gjson.Get(readFile(t, "../../docs/report.schema.json"), `$defs.finding.properties.id.enum`).Raw
	manual := readFile(t, "../../docs/diagnosing.md")
	for _, id := range probe.FindingIDs() {
		if !strings.Contains(listed, `"`+id+`"`) || !strings.Contains(manual, "`"+id+"`") {
			t.Errorf("%s is missing from one of them", id)
		}
	}
}

func TestTheSchemaHasEveryFindingOfACollection(t *testing.T) {
	listed := gjson.Get(readFile(t, "../../docs/report.schema.json"), `$defs.collection_finding.properties.id.enum`)
	if got := decode[[]string](t, listed.Raw); !slices.Equal(got, probe.CollectionFindingIDs()) {
		t.Errorf("the schema lists %v", got)
	}
}

// The files in testdata/format1 stay as they are for good. Each recording must
// open, and give every field of the report beside it, with the same numbers.
func TestFormat1StillOpens(t *testing.T) {
	reports, _ := filepath.Glob("testdata/format1/*.report.json")
	if len(reports) < 4 {
		t.Fatalf("only %d reports", len(reports))
	}
	for _, path := range reports {
		recordings, _ := filepath.Glob(strings.TrimSuffix(path, ".report.json") + "*")
		now := gjson.Parse(tokbeat("replay", recordings[0], "--json").expect(t, 0).stdout)
		checkKept(t, path, gjson.Parse(readFile(t, path)), now)
	}
}

// wording is the fields whose sentences may be improved.
const wording = " reason caveat detail evidence advice summary explanation why_rates_differ differs formula version "

func checkKept(t *testing.T, where string, then, now gjson.Result) {
	t.Helper()
	if then.Type != gjson.JSON {
		isSameNumber := then.Type == gjson.Number && now.Type == gjson.Number && math.Abs(then.Num-now.Num) <= 1e-6
		if then.Raw != now.Raw && !isSameNumber {
			t.Errorf("%s was %s and is %s", where, then.Raw, now.Raw)
		}
		return
	}
	then.ForEach(func(key, value gjson.Result) bool {
		if name := key.String(); !strings.Contains(wording, " "+name+" ") {
			checkKept(t, where+"."+name, value, now.Get(gjson.Escape(name)))
		} else if !now.Get(name).Exists() {
			t.Errorf("%s.%s is gone", where, name)
		}
		return true
	})
}
