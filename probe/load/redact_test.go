package load

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestARedactedResultQuotesNoServerAndLeavesTheOriginalAlone(t *testing.T) {
	whole := Result{
		Plan: Plan{URL: "http://host/path?secret", Note: "my note"},
		Stop: "no response: secret",
		Runs: []StepResult{
			{Failures: []Failure{{"HTTP 500", 2, "secret"}}, Outside: Outside{Server: unknownServer("secret")}},
			{Outside: Outside{Server: unknownServer(noMetricsURL)}},
		},
	}
	redacted, _ := json.Marshal(whole.Redacted())
	for _, kept := range []string{`"http://host/path"`, "my note", `"HTTP 500","count":2`, "no --metrics-url"} {
		if !strings.Contains(string(redacted), kept) || strings.Contains(string(redacted), "secret") {
			t.Errorf("want %s and no secret in %s", kept, redacted)
		}
	}
	// The URL, the stop, the example, and the server's four figures.
	if original, _ := json.Marshal(whole); strings.Count(string(original), "secret") != 7 {
		t.Errorf("the original has become %s", original)
	}
}
