package telemetry

import (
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
		if got := strings.Join([]string{labels[1], labels[3], labels[4]}, " "); got != want {
			t.Errorf("%s: %q", url, got)
		}
	}
}
