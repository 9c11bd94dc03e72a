package telemetry

import (
	"strconv"
	"strings"
	"testing"

	"tokbeat/probe"
)

func TestProvidersAndPorts(t *testing.T) {
	for url, want := range map[string]string{
		"https://api.openai.com/v1":                    "openai api.openai.com 443",
		"https://api.groq.com/openai/v1":               "groq api.groq.com 443",
		"https://api.deepseek.com":                     "deepseek api.deepseek.com 443",
		"https://api.mistral.ai":                       "mistral_ai api.mistral.ai 443",
		"https://api.x.ai":                             "x_ai api.x.ai 443",
		"https://mine.openai.azure.com":                "azure.ai.openai mine.openai.azure.com 443",
		"https://us-east5-aiplatform.googleapis.com/x": "gcp.vertex_ai us-east5-aiplatform.googleapis.com 443",
		"http://api.groq.com.example":                  "openai api.groq.com.example 80",
		"":                                             "openai  ",
	} {
		labels := New().labels(probe.Inspect(probe.Trace{
			Header: probe.Header{Request: probe.Request{URL: url, Dialect: "openai-chat"}},
		}).Report())
		if got := strings.Join([]string{labels.provider, labels.host, labels.port}, " "); got != want {
			t.Errorf("%s: %q", url, got)
		}
	}
}

func TestOnlyFiftyModelsGetALabel(t *testing.T) {
	metrics := New()
	for i := 1; i <= 50; i++ {
		if name := strconv.Itoa(i); metrics.modelLabel(name) != name {
			t.Errorf("model %d has no label of its own", i)
		}
	}
	if next, known := metrics.modelLabel("51"), metrics.modelLabel("1"); next != "_OTHER" || known != "1" {
		t.Errorf("the 51st model is %q, and the first is %q", next, known)
	}
}

func TestAModelsNameIsCutTo128BytesOfWholeCharacters(t *testing.T) {
	start := strings.Repeat("m", 127)
	for name, want := range map[string]string{start + "ab": start + "a", start + "é": start} {
		if got := New().modelLabel(name); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestErrorTypes(t *testing.T) {
	for want, ending := range map[string]probe.Ending{
		"":           {Kind: probe.Complete, Status: 200},
		probe.Failed: {Kind: probe.Failed, Status: 299},
		"300":        {Kind: probe.Failed, Status: 300},
	} {
		if got := errorType(ending); got != want {
			t.Errorf("%+v: got %q, want %q", ending, got, want)
		}
	}
}
